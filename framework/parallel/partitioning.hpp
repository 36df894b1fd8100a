#pragma once

#include <ballast/core/numeric.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace ballast {

/// The half-open index range [begin, end).
struct Range {
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] size_t size() const { return end - begin; }
  [[nodiscard]] Range clamp_to(Range bounds) const {
    return {std::clamp(begin, bounds.begin, bounds.end), std::clamp(end, bounds.begin, bounds.end)};
  }
};

/// Splits the indices of `costs` into `worker_count` contiguous ranges of about equal total cost,
/// and returns range `worker_index`.
Range compute_contiguous_partition(std::span<const double> costs, size_t worker_index,
                                   size_t worker_count);

/// Returns each job's worker index. Greedy list scheduling: jobs go, in decreasing priority, to the
/// least loaded worker. `priorities` defaults to `costs`.
std::vector<size_t> assign_jobs(std::span<const double> costs, size_t worker_count,
                                std::span<const double> priorities = {});

/// Returns the indices of the jobs that `assign_jobs` gives to `worker_index`, in increasing order.
std::vector<size_t> get_assigned_jobs(std::span<const double> costs, size_t worker_index,
                                      size_t worker_count, std::span<const double> priorities = {});

/// Returns the number of rank groups, at most `max_group_count`, that minimises the estimated
/// makespan of tasks with these `costs`.
size_t choose_group_count(std::span<const double> costs, size_t rank_count, size_t max_group_count);

}  // namespace ballast
