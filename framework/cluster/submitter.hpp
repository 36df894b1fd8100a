#pragma once

#include <ballast/cluster/submission.hpp>
#include <ballast/core/lease.hpp>
#include <ballast/runner/manifest.hpp>

namespace ballast {

/// Collects the jobs that a set of studies still needs, then queues them atomically: all or none.
class Submitter {
 public:
  /// If `is_dry_run` is true, `submit` prints the scripts and has no other effect.
  Submitter(SiteSettings site, bool is_dry_run);

  /// Adds a job for the diagrams that are missing from the cache, and a job array for the
  /// unfinished tasks. Throws InputError if the study exceeds the site's memory or already has jobs
  /// in the queue.
  void add_run(const Plan& plan, const RunOptions& run_options);
  /// Adds a job that merges the output directory of `run_options`. It depends on the runs that were
  /// added since the previous merge.
  void add_merge(const RunOptions& run_options);

  void submit() const;

 private:
  struct PlannedJob {
    Job job;
    Submission submission;
    std::vector<size_t> afterok_dependencies;  // indices into `planned_jobs_`
    std::vector<size_t> afterany_dependencies;
  };
  struct PlannedRun {
    Manifest manifest;
    Submission submission;
  };

  [[nodiscard]] std::vector<std::unique_ptr<Lease>> claim_directories() const;
  [[nodiscard]] std::vector<slurm::JobId> queue_jobs() const;
  [[nodiscard]] StringVector make_sbatch_arguments(const PlannedJob& planned_job,
                                                   const std::vector<slurm::JobId>& job_ids) const;
  void write_files() const;

  SiteSettings site_;
  bool is_dry_run_;
  size_t max_array_size_;
  std::filesystem::path executable_;
  std::map<std::filesystem::path, std::set<std::string>> cache_entries_;  // by cache directory
  std::vector<PlannedRun> runs_;
  std::vector<PlannedJob> planned_jobs_;
  std::map<std::string, size_t>
      cache_producers_;  // by cache key, the last job that fills the cache
  std::vector<size_t> unmerged_arrays_;
  bool needs_merge_ = false;
};

}  // namespace ballast
