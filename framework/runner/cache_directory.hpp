#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/lease.hpp>

#include <set>

// Manages the cache directory. Its entries are the directories KEY, one per ItemCache, and
// programs/BUILD, which contains the copy of the executable that queued jobs run.
namespace ballast {

struct CacheEntry {
  std::string name;                          ///< relative to the cache directory
  std::vector<std::filesystem::path> files;  ///< only those that Ballast wrote
  size_t bytes = 0;
  std::filesystem::file_time_type last_used;
};

/// Returns the cache entries in `directory`, least recently used first.
std::vector<CacheEntry> list_cache_entries(const std::filesystem::path& directory);

/// Creates the cache directory, and protects the entries with these `names` from pruning for the
/// lifetime of the lease. Blocks while the cache is being pruned. Returns null if `directory` is
/// read-only.
std::unique_ptr<Lease> lease_cache_entries(const std::filesystem::path& directory,
                                           const std::set<std::string>& names);

/// Blocks other processes from starting to use the cache while this object exists.
class CachePruner {
 public:
  explicit CachePruner(std::filesystem::path directory);

  /// Removes the entry's files, and its directory if that is then empty.
  void remove_entry(const CacheEntry& entry) const;

 private:
  std::filesystem::path directory_;
  Lease lease_;
};

/// Returns the names of the entries that running processes have leased.
std::set<std::string> list_leased_entries(const std::filesystem::path& directory);

}  // namespace ballast
