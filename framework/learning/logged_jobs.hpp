#pragma once

#include <ballast/learning/replay_log.hpp>
#include <ballast/statistics/pairwise.hpp>

namespace ballast {

/// Independent jobs that are partitioned among the ranks, and whose results are the checkpoint of a
/// fit. A result must not depend on the rank or on the batch that computes it.
struct LoggedJobs {
  size_t job_count = 0;
  Range local_jobs;
  /// Returns the maximum size of a batch that starts at `first_job`.
  std::function<size_t(size_t first_job)> get_max_batch_size;
  /// Returns the result of each of `jobs`. Collective; the range is empty on a finished rank.
  std::function<std::vector<DoubleVector>(Range jobs, const ProgressCallback&)> compute_batch;
  /// Called once for each job, on every rank.
  std::function<void(size_t job, std::span<const double> result)> store_result;

  /// Computes one batch per rank and records the results in `replay_log`, until no job is left.
  /// Jobs that the log already has are not computed, at any rank count. Collective.
  void run(const Communicator& communicator, const ReplayLog& replay_log,
           const ProgressCallback& on_progress) const;
};

/// Every rank holds the log, so a matrix of more rows than this is not recorded in it.
inline constexpr size_t max_logged_matrix_size = 8192;

/// Like `computation.compute_matrix`, but records finished rows in `replay_log`. The matrix must be
/// symmetric. Collective.
DistributedMatrix compute_logged_matrix(const PairwiseComputation& computation,
                                        const Communicator& communicator,
                                        const ReplayLog& replay_log,
                                        const ProgressCallback& on_progress);

}  // namespace ballast
