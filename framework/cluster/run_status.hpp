#pragma once

#include <ballast/cluster/submission.hpp>
#include <ballast/runner/manifest.hpp>
#include <ballast/runner/run_directory.hpp>

namespace ballast {

/// The progress of the run in an output directory, and the state of the jobs that were submitted
/// for it.
class RunStatus {
 public:
  enum class State { complete, running, failed, unmerged, incomplete };

  /// `manifest` must outlive this object.
  RunStatus(std::filesystem::path directory, const Manifest& manifest);

  [[nodiscard]] State get_state() const;
  /// Returns a human-readable, multi-line status report.
  [[nodiscard]] std::string to_text() const;
  [[nodiscard]] std::string to_json() const;
  /// Throws an InputError that lists the task files that are missing, corrupt or, unless
  /// `overwrite` is true, from another run.
  void require_complete(bool overwrite) const;

 private:
  void read_jobs();
  [[nodiscard]] std::string format_summary() const;
  [[nodiscard]] StringVector list_unfinished_tasks() const;
  [[nodiscard]] StringVector list_foreign_task_files() const;
  [[nodiscard]] StringVector list_active_workers() const;
  [[nodiscard]] StringVector list_failures() const;
  [[nodiscard]] StringVector list_failed_elements(const Submission& submission,
                                                  const std::string& array_job_id) const;
  [[nodiscard]] std::string get_error(const std::string& worker_name) const;

  std::filesystem::path path_;
  RunDirectory run_directory_;
  const Manifest& manifest_;
  std::optional<Submission> submission_;
  std::optional<Submission>
      merge_submission_;  // for a suite member, the submission of the parent directory
  std::vector<SubmittedJob> jobs_;
  StringVector processes_;
  std::map<std::string, std::string> errors_;
  std::map<std::string, RunDirectory::TaskState> unfinished_tasks_;
  bool is_merged_ = false;
};

}  // namespace ballast
