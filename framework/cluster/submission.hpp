#pragma once

#include <ballast/cluster/job_script.hpp>
#include <ballast/cluster/slurm.hpp>

#include <set>

namespace ballast {

/// A submitted job and its state in the queue.
struct SubmittedJob {
  Job::Role role = Job::Role::tasks;
  slurm::JobId id;
  std::optional<slurm::JobStates> states;  ///< nullopt if squeue fails

  [[nodiscard]] bool is_queued() const { return states && !states->empty(); }
  [[nodiscard]] bool has_ended() const { return states && states->empty(); }
  /// Returns a line such as "job 12 (tasks): 3 pending, 1 running".
  [[nodiscard]] std::string format_status() const;
};

/// The subdirectory slurm/<n> of an output directory. It contains the scripts, ids and logs of the
/// jobs that one `submit` queued, and the manifest that they run from.
class Submission {
 public:
  static std::optional<Submission> find_latest(const std::filesystem::path& output_directory);
  static Submission make_next(const std::filesystem::path& output_directory);

  [[nodiscard]] const std::filesystem::path& get_directory() const { return directory_; }
  [[nodiscard]] std::filesystem::path get_script_path(Job::Role role) const;
  /// Returns the file name pattern for sbatch's --output.
  [[nodiscard]] std::string make_log_pattern(Job::Role role) const;
  void write_job_id(Job::Role role, const slurm::JobId& job) const;

  [[nodiscard]] std::vector<SubmittedJob> list_jobs(slurm::Queue& queue) const;
  /// Returns whether the jobs were queued for exactly the tasks with `keys`.
  [[nodiscard]] bool has_tasks(const std::set<std::string>& keys) const;

  /// Returns why a job exited and the path of its log, or an empty string if there is no log. The
  /// reason is `error` if that is not empty, else SLURM's cancellation notice, else the last line
  /// of the log.
  [[nodiscard]] std::string describe_job_exit(Job::Role role, size_t element_index,
                                              const std::string& error) const;

 private:
  explicit Submission(std::filesystem::path directory) : directory_(std::move(directory)) {}

  std::filesystem::path directory_;
};

/// Throws an InputError if jobs of the latest submission to `output_directory` are in the queue,
/// unless they were queued for the tasks with `allowed_keys`.
void require_no_queued_jobs(const std::filesystem::path& output_directory,
                            const std::set<std::string>& allowed_keys = {});

}  // namespace ballast
