#include <ballast/cluster/cache_reservation.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/cache_directory.hpp>
#include <ballast/runner/manifest.hpp>
#include <ballast/runner/memory.hpp>

#include "commands/study_arguments.hpp"

namespace ballast {
namespace {

namespace fs = std::filesystem;

fs::path find_cache_directory(const Arguments& arguments) {
  const bool has_local_cache = !fs::exists("results/cache") && fs::exists("cache");
  fs::path directory = arguments.get_string("DIR", has_local_cache ? "cache" : "results/cache");
  if (!fs::is_directory(directory)) {
    throw InputError(
        "{}: no such directory; expected a cache directory or the output directory of a run",
        directory.string());
  }
  for (const fs::path& run_directory : list_run_directories(directory)) {
    if (fs::exists(run_directory / manifest_file_name))
      return Manifest::read(run_directory).run_options.cache_directory;
  }
  return directory;
}

// Leases are listed before reservations, because `submit` writes its reservation before it releases
// its lease.
std::set<std::string> list_entries_in_use(const fs::path& directory, bool is_pruning) {
  std::set<std::string> names = list_leased_entries(directory);
  names.merge(list_reserved_entries(directory, is_pruning));
  return names;
}

size_t sum_entry_bytes(const std::vector<CacheEntry>& entries) {
  size_t bytes = 0;
  for (const CacheEntry& entry : entries) bytes += entry.bytes;
  return bytes;
}

size_t count_idle_days(const CacheEntry& entry) {
  const auto idle_time = fs::file_time_type::clock::now() - entry.last_used;
  return std::max<std::int64_t>(std::chrono::floor<std::chrono::days>(idle_time).count(), 0);
}

std::string format_entry_summary(size_t count, size_t bytes) {
  return fmt::format("{} in {} {}", format_bytes(bytes), count, count == 1 ? "entry" : "entries");
}

void prune_cache(const fs::path& directory, const Arguments& arguments) {
  const size_t max_bytes = arguments.has("--max-size")
                               ? parse_byte_size(ConfigNode::from_scalar(
                                     arguments.get_string("--max-size"), {"--max-size"}))
                               : 0;
  if (!fs::exists(directory)) return;
  const CachePruner pruner(directory);
  const std::set<std::string> entries_in_use = list_entries_in_use(directory, /*is_pruning=*/true);
  const std::vector<CacheEntry> entries = list_cache_entries(directory);
  const size_t total_bytes = sum_entry_bytes(entries);
  size_t removed_bytes = 0;
  size_t removed_count = 0;
  for (const CacheEntry& entry : entries) {
    if (max_bytes > 0 && total_bytes - removed_bytes <= max_bytes) break;
    if (entries_in_use.contains(entry.name) ||
        count_idle_days(entry) < arguments.get_integer("--older-than"))
      continue;
    pruner.remove_entry(entry);
    removed_bytes += entry.bytes;
    ++removed_count;
  }
  fmt::print("removed {}\n", format_entry_summary(removed_count, removed_bytes));
}

void print_cache(const fs::path& directory) {
  const std::vector<CacheEntry> entries = list_cache_entries(directory);
  fmt::print("{}: {}\n", directory.string(),
             format_entry_summary(entries.size(), sum_entry_bytes(entries)));
  if (entries.empty()) return;
  const std::set<std::string> entries_in_use = list_entries_in_use(directory, /*is_pruning=*/false);
  std::vector<StringVector> rows{{"entry", "size", "days since use"}};
  for (const CacheEntry& entry : entries) {
    rows.push_back(
        {entry.name, format_bytes(entry.bytes),
         entries_in_use.contains(entry.name) ? "in use" : std::to_string(count_idle_days(entry))});
  }
  fmt::print("{}", format_table(rows));
}

void manage_cache(const Arguments& arguments, const Communicator& /*communicator*/) {
  for (const char* option : {"--older-than", "--max-size"}) {
    if (arguments.has(option) && !arguments.has("--prune"))
      throw InputError("{}: requires --prune", option);
  }
  const fs::path directory = find_cache_directory(arguments);
  if (arguments.has("--prune")) prune_cache(directory, arguments);
  print_cache(directory);
}

}  // namespace

Command make_cache_command() {
  using Arity = Argument::Arity;
  return {
      "cache",
      "Shows the size of the diagram cache, or prunes it.",
      {{"DIR",
        "A cache directory, or the output directory of a run. Default: results/cache, else cache.",
        Arity::zero_or_one},
       {"--prune", "Remove the entries that no running or queued job uses.", Arity::zero},
       {"--older-than", "Prune only entries that have not been used for this many days.",
        Arity::one_integer},
       {"--max-size",
        "Prune least recently used entries only until the cache fits this size, such as 10G."}},
      manage_cache};
}

}  // namespace ballast
