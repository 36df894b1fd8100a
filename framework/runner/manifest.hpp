#pragma once

#include <ballast/runner/plan.hpp>

namespace ballast {

/// The state of a run before its first task: the raw config, the dataset metadata, and the shard of
/// each task. From the manifest and the cache, other jobs rebuild the plan without reading the
/// config or the data.
struct Manifest {
  struct Entry {
    std::string key;
    size_t sweep_point_index = 0;
    size_t repeat = 0;
    size_t fold = 0;
    size_t shard_index = 0;  ///< `shard_count` if no shard runs the task
  };

  std::string build_digest;
  std::filesystem::path config_file;
  ConfigNode raw_config;
  RunOptions run_options;  ///< only the directories and `overwrite` are stored
  DatasetCache dataset_cache;
  StringVector sweep_point_titles;
  std::vector<Entry> tasks;  ///< the plan's distinct tasks
  size_t shard_count = 1;
  DataTree fingerprint;

  /// Assigns the tasks to shards by cost, except those in `completed_keys`.
  static Manifest from_plan(const Plan& plan, const RunOptions& run_options, size_t shard_count,
                            const std::set<std::string>& completed_keys = {});
  static Manifest read(const std::filesystem::path& directory);
  void write(const std::filesystem::path& directory) const;

  [[nodiscard]] std::set<std::string> list_task_keys() const;
  [[nodiscard]] std::set<std::string> list_shard_task_keys(size_t shard_index) const;
  /// Returns a description such as "case 2 (MUTAG): repeat 0, fold 3".
  [[nodiscard]] std::string describe(const Entry& task) const;

  /// Rebuilds the plan that the manifest was made from. If `reads_data`, reopens the data and
  /// throws if it has changed. Collective.
  [[nodiscard]] Plan rebuild_plan(const ExperimentTable& experiments,
                                  const RunOptions& current_options,
                                  const Communicator& communicator, bool reads_data = false) const;
};

}  // namespace ballast
