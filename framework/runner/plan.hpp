#pragma once

#include <ballast/runner/experiment.hpp>

namespace ballast {

struct PlannedTask {
  size_t sweep_point_index = 0;
  Task task;
  std::string key;  ///< the base name of the task's result file
};

struct PlannedSweepPoint {
  /// Message prefix with the index and swept values; empty without a sweep
  std::string title;
  std::unique_ptr<const SweepPoint> sweep_point;  ///< null if its data is missing
  std::unique_ptr<const Experiment> experiment;
  std::string missing_data_message;  ///< set if `sweep_point` is null
  std::vector<PlannedTask> tasks;
};

/// The sweep points and tasks of a study. The plan is identical on every rank.
struct Plan {
  Study study;
  std::vector<PlannedSweepPoint> sweep_points;
  DatasetCache dataset_cache;
  DataTree fingerprint;  ///< see fingerprint.hpp

  /// Opens and validates every sweep point. Collective.
  static Plan make(Study study, const ExperimentTable& experiments, const RunOptions& run_options,
                   const Communicator& communicator, DatasetCache known_datasets = {});

  /// Returns the tasks in sweep point order. A task that several sweep points share is listed once.
  [[nodiscard]] std::vector<PlannedTask> list_distinct_tasks() const;

  [[nodiscard]] std::set<std::string> list_task_keys() const;
  /// Returns the keys of the item caches of all sweep points.
  [[nodiscard]] std::set<std::string> list_cache_keys() const;

  /// Returns the maximum over `tasks` of the ranks that a task requires to fit in memory; see
  /// memory.hpp.
  [[nodiscard]] size_t compute_required_ranks(std::span<const PlannedTask> tasks, size_t rank_count,
                                              size_t available_bytes) const;

  /// Returns the distinct missing-data messages, one per line; empty if no data is missing.
  [[nodiscard]] std::string describe_missing_data() const;
};

/// Throws a collective MissingDataError with `missing_data_message`, unless that is empty.
void throw_if_data_missing(const std::string& missing_data_message);

}  // namespace ballast
