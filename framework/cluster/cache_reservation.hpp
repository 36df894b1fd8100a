#pragma once

#include <ballast/cluster/slurm.hpp>

#include <set>

// A pending job holds no lease, so `submit` writes a reservation file to the cache directory that
// lists the entries its jobs need.
namespace ballast {

void reserve_cache_entries(const std::filesystem::path& directory,
                           const std::set<std::string>& entry_names,
                           const std::vector<slurm::JobId>& jobs);

/// Returns the entries that are reserved for queued jobs or, if squeue fails, for any job. If
/// `remove_expired` is true, deletes the reservation files whose jobs have all ended.
std::set<std::string> list_reserved_entries(const std::filesystem::path& directory,
                                            bool remove_expired);

}  // namespace ballast
