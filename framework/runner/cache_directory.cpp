#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/runner/cache_directory.hpp>

#include <unistd.h>

#include <algorithm>

namespace ballast {

namespace fs = std::filesystem;

namespace {

// A client publishes its lease and then checks for a pruner's lease; a pruner does the reverse. So
// either the client waits, or the pruner sees the client's entries.
constexpr std::string_view cache_use_scope = "use";
constexpr std::string_view cache_prune_scope = "prune";

bool is_hex_digest(const std::string& text) {
  return text.size() == compute_digest("").size() &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_cached_items_file(const fs::path& file) {
  // FIRST-LAST.h5 or index.h5, ending in a checksum.
  const std::string stem = file.stem();
  return (stem == "index" || stem.find_first_not_of("0123456789-") == std::string::npos) &&
         file.extension() == ".h5" &&
         is_hex_digest(read_file_tail(file, compute_digest("").size()));
}

bool is_program_copy(const fs::path& file) { return file.filename() == "ballast"; }

// Symbolic links are not followed. Other processes may remove files during the scan.
void collect_cache_entries(const fs::path& directory, const fs::path& subdirectory,
                           OutputFilePredicate is_ballast_file, std::vector<CacheEntry>& entries) {
  std::error_code error;
  for (const auto& child : fs::directory_iterator(directory / subdirectory, error)) {
    if (!is_hex_digest(child.path().filename()) || !fs::is_directory(child.symlink_status(error)))
      continue;
    CacheEntry entry{.name = subdirectory / child.path().filename(),
                     .last_used = child.last_write_time(error)};
    bool has_other_files = false;
    for (const auto& file : fs::directory_iterator(child, error)) {
      const size_t bytes = file.file_size(error);
      if (error || file.is_symlink(error) ||
          !(is_temporary_file(file.path()) || is_ballast_file(file.path()))) {
        has_other_files = true;
        continue;
      }
      entry.files.push_back(file.path());
      entry.bytes += bytes;
    }
    if (!entry.files.empty() || !has_other_files) entries.push_back(std::move(entry));
  }
}

}  // namespace

std::vector<CacheEntry> list_cache_entries(const fs::path& directory) {
  std::vector<CacheEntry> entries;
  collect_cache_entries(directory, "", is_cached_items_file, entries);
  collect_cache_entries(directory, "programs", is_program_copy, entries);
  std::ranges::sort(entries, {}, &CacheEntry::last_used);
  return entries;
}

std::unique_ptr<Lease> lease_cache_entries(const fs::path& directory,
                                           const std::set<std::string>& names) {
  ensure_directory(directory);
  if (access(directory.c_str(), W_OK) != 0) return nullptr;
  create_output_directory(directory);
  auto lease =
      std::make_unique<Lease>(directory, cache_use_scope, StringVector(std::from_range, names));
  while (!Lease::list_holders(directory, cache_prune_scope).empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  for (const std::string& name : names) {
    std::error_code ignored_error;
    fs::last_write_time(directory / name, fs::file_time_type::clock::now(), ignored_error);
  }
  return lease;
}

CachePruner::CachePruner(fs::path directory)
    : directory_(std::move(directory)), lease_(directory_, cache_prune_scope, {}) {}

void CachePruner::remove_entry(const CacheEntry& entry) const {
  for (const fs::path& file : entry.files) fs::remove(file);
  std::error_code ignored_error;
  fs::remove(directory_ / entry.name, ignored_error);
}

std::set<std::string> list_leased_entries(const fs::path& directory) {
  std::set<std::string> names;
  for (const Lease::Holder& holder : Lease::list_holders(directory, cache_use_scope))
    names.insert_range(holder.values);
  return names;
}

}  // namespace ballast
