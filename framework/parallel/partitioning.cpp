#include <ballast/core/summation.hpp>
#include <ballast/parallel/partitioning.hpp>

#include <algorithm>
#include <cmath>
#include <queue>

namespace ballast {
namespace {

struct JobSchedule {
  std::vector<size_t> worker_by_job;
  double makespan = 0;
};

JobSchedule make_schedule(std::span<const double> costs, size_t worker_count,
                          std::span<const double> priorities = {}) {
  if (priorities.empty()) priorities = costs;
  std::vector<size_t> order = make_iota(costs.size());
  std::ranges::stable_sort(order, std::greater(), [&](size_t job) { return priorities[job]; });
  using Load = std::pair<double, size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (size_t worker_index = 0; worker_index < worker_count; ++worker_index)
    loads.emplace(0, worker_index);
  JobSchedule schedule{std::vector<size_t>(costs.size())};
  for (const size_t job : order) {
    const auto [load, worker_index] = loads.top();
    loads.pop();
    loads.emplace(load + costs[job], worker_index);
    schedule.worker_by_job[job] = worker_index;
    schedule.makespan = std::max(schedule.makespan, load + costs[job]);
  }
  return schedule;
}

}  // namespace

Range compute_contiguous_partition(std::span<const double> costs, size_t worker_index,
                                   size_t worker_count) {
  const double total_cost = sum_sequentially(costs);
  Range range;
  double cumulative_cost = 0;
  for (const double cost : costs) {
    // An index goes to the worker whose interval of the total cost contains its midpoint.
    const double midpoint = total_cost > 0 ? (cumulative_cost + cost / 2) / total_cost : 0;
    const size_t assigned_worker = std::min(
        worker_count - 1, static_cast<size_t>(midpoint * static_cast<double>(worker_count)));
    range.begin += assigned_worker < worker_index ? 1 : 0;
    range.end += assigned_worker <= worker_index ? 1 : 0;
    cumulative_cost += cost;
  }
  return range;
}

std::vector<size_t> assign_jobs(std::span<const double> costs, size_t worker_count,
                                std::span<const double> priorities) {
  return make_schedule(costs, worker_count, priorities).worker_by_job;
}

std::vector<size_t> get_assigned_jobs(std::span<const double> costs, size_t worker_index,
                                      size_t worker_count, std::span<const double> priorities) {
  const JobSchedule schedule = make_schedule(costs, worker_count, priorities);
  std::vector<size_t> jobs;
  for (size_t job = 0; job < costs.size(); ++job) {
    if (schedule.worker_by_job[job] == worker_index) jobs.push_back(job);
  }
  return jobs;
}

size_t choose_group_count(std::span<const double> costs, size_t rank_count,
                          size_t max_group_count) {
  // Ranks that share a task synchronise, so their speed-up is sublinear.
  constexpr double speedup_exponent = 0.8;
  size_t best_group_count = 1;
  double min_time = infinity;
  for (size_t group_count = std::min({max_group_count, rank_count, costs.size()});
       group_count > 0;) {
    const size_t ranks_per_group = rank_count / group_count;
    const double time =
        make_schedule(costs, group_count).makespan / std::pow(ranks_per_group, speedup_exponent);
    if (time < min_time) {
      min_time = time;
      best_group_count = group_count;
    }
    group_count = rank_count / (ranks_per_group + 1);
  }
  return best_group_count;
}

}  // namespace ballast
