#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/lease.hpp>
#include <ballast/core/output_names.hpp>

#include <filesystem>
#include <set>

namespace ballast {

/// The scope of the leases of processes that write a directory's results.
inline constexpr std::string_view results_lease_scope = "results";

/// Returns the worker name under which the error of shard `index` is recorded.
std::string make_shard_worker_name(size_t index);

/// The output directory of a run: results.h5, summary.csv, the manifest, and under parts/ an
/// immutable file for each completed task, named by a digest of all its inputs.
class RunDirectory {
 public:
  enum class TaskState { missing, started, corrupt, complete };

  explicit RunDirectory(std::filesystem::path directory) : directory_(std::move(directory)) {}

  /// Creates the directory, and claims it for the tasks with these `keys` for the lifetime of the
  /// lease. Throws an InputError if a process is running other tasks in it.
  [[nodiscard]] std::unique_ptr<Lease> claim(const std::set<std::string>& keys) const;
  /// Unless `overwrite` is set, throws an InputError if the directory contains results of tasks
  /// that are not in `keys`. The error lists the differences from `fingerprint`, or gives
  /// `missing_data_message` if that is not empty.
  void require_no_foreign_results(const std::set<std::string>& keys, const DataTree& fingerprint,
                                  bool overwrite, const std::string& missing_data_message) const;
  /// Creates the directory, and removes the temporary files that killed processes left in it.
  void prepare() const;
  /// Returns whether results.h5 contains a task that is not in `keys`.
  [[nodiscard]] bool has_foreign_results(const std::set<std::string>& keys) const;
  /// Returns the keys of the task files that are not in `keys`.
  [[nodiscard]] StringVector list_foreign_task_keys(const std::set<std::string>& keys) const;
  /// Returns the keys of the tasks in results.h5, or one key that matches no task if the file is
  /// unreadable.
  [[nodiscard]] std::set<std::string> read_merged_task_keys() const;
  /// Removes the task files that are not in `keys`, and all checkpoints, claims and error files.
  /// Call it after the results are written.
  void remove_stale_files(const std::set<std::string>& keys) const;

  /// Stores the error that terminated `worker` (such as "merge"), for `ballast status`.
  void record_error(const std::string& worker, const std::string& message) const;
  /// Returns the recorded error messages by worker name.
  [[nodiscard]] std::map<std::string, std::string> read_errors() const;
  /// Removes the error file of `worker`, or all error files if `worker` is empty.
  void remove_errors(const std::string& worker = "") const;

  [[nodiscard]] TaskState get_task_state(const std::string& key) const;
  void write_task_result(const std::string& key, const DataTree& result) const;
  [[nodiscard]] DataTree read_task_result(const std::string& key) const;

  [[nodiscard]] std::filesystem::path get_task_file(const std::string& key) const;
  [[nodiscard]] std::filesystem::path get_checkpoint_file(const std::string& key) const;
  /// Returns the directory of a task's row files: the matrices that are too large for its task
  /// file.
  [[nodiscard]] std::filesystem::path get_task_directory(const std::string& key) const {
    return directory_ / "parts" / key;
  }
  /// Returns the directory of the TaskQueue of one launch. `launch_key` is a digest.
  [[nodiscard]] std::filesystem::path get_claim_directory(const std::string& launch_key) const {
    return directory_ / "parts" / (launch_key + ".claims");
  }
  [[nodiscard]] std::filesystem::path get_results_file() const {
    return directory_ / results_file_name;
  }
  [[nodiscard]] std::filesystem::path get_summary_file() const {
    return directory_ / "summary.csv";
  }
  [[nodiscard]] std::filesystem::path get_predictions_file() const {
    return directory_ / "predictions.csv";
  }

 private:
  [[nodiscard]] std::set<std::string> list_stored_keys(const char* extension) const;
  [[nodiscard]] std::vector<std::filesystem::path> list_error_files() const;

  std::filesystem::path directory_;
};

}  // namespace ballast
