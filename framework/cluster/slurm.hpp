#pragma once

// A wrapper around SLURM's command-line tools.

#include <ballast/core/data_tree.hpp>

#include <filesystem>
#include <optional>

namespace ballast {

/// Quotes `text`, if necessary, so that a shell parses it as one literal argument.
std::string quote_shell_argument(std::string_view text);
std::string format_shell_command(const StringVector& arguments);

namespace slurm {

struct JobId {
  std::string number;
  std::string cluster;  ///< empty for the local cluster

  /// Parses the output format of `sbatch --parsable`, NUMBER or NUMBER;CLUSTER, which `to_string`
  /// also returns.
  static JobId parse(const std::string& text);
  [[nodiscard]] std::string to_string() const;
};

/// Returns the maximum number of elements of a job array, or SLURM's default if scontrol does not
/// respond within `timeout_seconds`. `cluster` is empty for the local cluster.
size_t query_max_array_size(size_t timeout_seconds, const std::string& cluster);

/// Runs sbatch with `arguments`. Throws InputError if sbatch rejects the job.
JobId submit_job(const StringVector& arguments);
void cancel_job(const JobId& job);

/// The number of a job's array elements in each state, such as "pending". Empty once the job has
/// ended.
using JobStates = std::map<std::string, size_t>;

/// A snapshot of the queue: it runs squeue at most once for each cluster and user.
class Queue {
 public:
  /// Returns the states of `job`, whose user is the owner of `job_file`, or nullopt if squeue
  /// fails.
  std::optional<JobStates> find_states(const JobId& job, const std::filesystem::path& job_file);

  static bool is_reachable(const std::string& cluster);

 private:
  std::map<std::pair<std::string, size_t>, std::optional<std::map<std::string, JobStates>>>
      jobs_by_cluster_and_user_;
};

}  // namespace slurm
}  // namespace ballast
