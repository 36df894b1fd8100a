#include <ballast/cluster/cache_reservation.hpp>
#include <ballast/cluster/submitter.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/core/version.hpp>
#include <ballast/runner/cache_directory.hpp>
#include <ballast/runner/run_directory.hpp>
#include <ballast/runner/runner.hpp>

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <random>
#include <ranges>

namespace ballast {

namespace fs = std::filesystem;

namespace {

std::string get_study_name(const fs::path& output_directory) {
  return (fs::absolute(output_directory) / "").lexically_normal().parent_path().filename();
}

StringVector make_run_arguments(const RunOptions& run_options) {
  StringVector arguments;
  if (run_options.ranks_per_task > 0)
    arguments = {"--ranks-per-task", std::to_string(run_options.ranks_per_task)};
  arguments.insert(arguments.end(),
                   {"--checkpoint", std::to_string(run_options.checkpoint_interval_seconds)});
  return arguments;
}

}  // namespace

Submitter::Submitter(SiteSettings site, bool is_dry_run)
    : site_(std::move(site)),
      is_dry_run_(is_dry_run),
      max_array_size_(slurm::query_max_array_size(is_dry_run ? 2 : 120, site_.get_cluster())) {
  if (!is_dry_run && !slurm::Queue::is_reachable(site_.get_cluster()))
    throw InputError(
        "SLURM is not reachable (`squeue` failed); --dry-run prints the scripts without it");
  if (max_array_size_ == 0)
    throw InputError("job arrays are disabled on this cluster; submit slurm/run.sbatch manually");
}

void Submitter::add_run(const Plan& plan, const RunOptions& run_options) {
  if (!is_dry_run_) require_no_queued_jobs(run_options.output_directory);
  require_writable_outputs(plan, run_options);
  cache_entries_[run_options.cache_directory].insert_range(plan.list_cache_keys());
  const RunDirectory run_directory(run_options.output_directory);
  std::set<std::string> finished_keys;
  std::vector<PlannedTask> pending_tasks;
  for (const PlannedTask& task : plan.list_distinct_tasks()) {
    if (run_directory.get_task_state(task.key) == RunDirectory::TaskState::complete) {
      finished_keys.insert(task.key);
    } else {
      pending_tasks.push_back(task);
    }
  }
  if (site_.tasks.bytes_per_rank > 0) {
    const size_t rank_count =
        run_options.ranks_per_task > 0 ? run_options.ranks_per_task : site_.tasks.rank_count;
    std::ignore =
        plan.compute_required_ranks(pending_tasks, rank_count, site_.tasks.bytes_per_rank);
  }
  const size_t array_size = std::clamp<size_t>(pending_tasks.size() / site_.min_tasks_per_element,
                                               1, std::min(site_.max_array_size, max_array_size_));
  const Submission submission = Submission::make_next(run_options.output_directory);
  runs_.push_back({Manifest::from_plan(plan, run_options, array_size, finished_keys), submission});
  needs_merge_ |=
      !pending_tasks.empty() || run_directory.read_merged_task_keys() != plan.list_task_keys();
  run_options.log_line(fmt::format("{}: {} of {} tasks are to run",
                                   run_options.output_directory.string(), pending_tasks.size(),
                                   pending_tasks.size() + finished_keys.size()));
  if (pending_tasks.empty()) return;

  const std::string name = get_study_name(run_options.output_directory);
  const std::string manifest_path = submission.get_directory() / manifest_file_name;
  PlannedJob diagram_job{{Job::Role::diagrams, name, {manifest_path, "--cache-only"}}, submission};
  PlannedJob task_job{{Job::Role::tasks, name, {manifest_path}, array_size}, submission};
  task_job.job.arguments.append_range(make_run_arguments(run_options));
  for (const PlannedSweepPoint& planned_point : plan.sweep_points) {
    if (!planned_point.sweep_point) continue;
    for (const ItemCache* cache : planned_point.sweep_point->list_caches()) {
      const auto producer = cache_producers_.find(cache->get_key());
      if ((producer != cache_producers_.end() && producer->second == planned_jobs_.size()) ||
          cache->is_filled())
        continue;
      // Diagram jobs that share a cache run sequentially, so that each diagram is computed once.
      if (producer != cache_producers_.end())
        diagram_job.afterany_dependencies.push_back(producer->second);
      cache_producers_[cache->get_key()] = planned_jobs_.size();
      task_job.afterok_dependencies = {planned_jobs_.size()};
    }
  }
  if (!task_job.afterok_dependencies.empty()) planned_jobs_.push_back(diagram_job);
  unmerged_arrays_.push_back(planned_jobs_.size());
  planned_jobs_.push_back(task_job);
}

void Submitter::add_merge(const RunOptions& run_options) {
  // Queued jobs run a copy of the executable, so that a later build or upgrade cannot affect them.
  if (executable_.empty()) {
    const fs::path entry = fs::path("programs") / get_build_id();
    executable_ = fs::absolute(run_options.cache_directory) / entry / "ballast";
    cache_entries_[run_options.cache_directory].insert(entry);
  }
  if (!std::exchange(needs_merge_, false)) return;
  if (!is_dry_run_) require_no_queued_jobs(run_options.output_directory);
  StringVector arguments{fs::absolute(run_options.output_directory)};
  if (run_options.overwrite) arguments.emplace_back("--overwrite");
  planned_jobs_.push_back(
      {{Job::Role::merge, get_study_name(run_options.output_directory), arguments},
       Submission::make_next(run_options.output_directory),
       {},
       std::exchange(unmerged_arrays_, {})});
}

StringVector Submitter::make_sbatch_arguments(const PlannedJob& planned_job,
                                              const std::vector<slurm::JobId>& job_ids) const {
  StringVector conditions;
  for (const size_t dependency_index : planned_job.afterok_dependencies)
    conditions.push_back("afterok:" + job_ids[dependency_index].number);
  for (const size_t dependency_index :
       std::set(planned_job.afterany_dependencies.begin(), planned_job.afterany_dependencies.end()))
    conditions.push_back("afterany:" + job_ids[dependency_index].number);
  StringVector arguments{"--output=" +
                         planned_job.submission.make_log_pattern(planned_job.job.role)};
  if (!conditions.empty())
    arguments.insert(arguments.end(),
                     {"--dependency=" + join(conditions, ","), "--kill-on-invalid-dep=yes"});
  // Given several clusters, sbatch chooses one for each job, but dependencies hold only within one.
  if (!job_ids.empty() && !job_ids.front().cluster.empty())
    arguments.push_back("--clusters=" + job_ids.front().cluster);
  arguments.push_back(planned_job.submission.get_script_path(planned_job.job.role));
  return arguments;
}

// The checks that ran before the leases were acquired are repeated while holding them.
std::vector<std::unique_ptr<Lease>> Submitter::claim_directories() const {
  std::vector<std::unique_ptr<Lease>> leases;
  std::map<fs::path, fs::path> submissions;  // by output directory
  for (const auto& [manifest, submission] : runs_) {
    const RunOptions& run_options = manifest.run_options;
    const RunDirectory directory(run_options.output_directory);
    leases.push_back(directory.claim(manifest.list_task_keys()));
    directory.require_no_foreign_results(manifest.list_task_keys(), manifest.fingerprint,
                                         run_options.overwrite, "");
  }
  // Unlike shards, two submissions of one study do not share a directory.
  const std::string identity = std::to_string(std::random_device()());
  for (const PlannedJob& planned_job : planned_jobs_) {
    const fs::path& submission = planned_job.submission.get_directory();
    submissions[submission.parent_path().parent_path()] = submission;
  }
  for (const auto& [directory, submission] : submissions) {
    leases.push_back(claim_directory(directory, "submission", identity));
    require_no_queued_jobs(directory);
    if (fs::exists(submission)) {
      throw InputError("{}: was created by a concurrent `submit`; submit again",
                       submission.string());
    }
  }
  return leases;
}

// Cancels the jobs already queued if a submission fails or a stop signal arrives.
std::vector<slurm::JobId> Submitter::queue_jobs() const {
  std::vector<slurm::JobId> job_ids;
  std::mutex ids_mutex;
  const auto cancel_jobs = [&] {
    std::unique_lock lock(ids_mutex);
    const std::vector<slurm::JobId> newest_first(job_ids.rbegin(), job_ids.rend());
    lock.unlock();
    std::ranges::for_each(newest_first, slurm::cancel_job);
  };
  const ExitHook rollback(cancel_jobs);
  try {
    for (const PlannedJob& planned_job : planned_jobs_) {
      throw_if_stop_requested();
      const slurm::JobId id = slurm::submit_job(make_sbatch_arguments(planned_job, job_ids));
      {
        const std::scoped_lock lock(ids_mutex);
        job_ids.push_back(id);
      }
      planned_job.submission.write_job_id(planned_job.job.role, id);
    }
    for (const auto& [directory, entry_names] : cache_entries_) {
      if (access(directory.c_str(), W_OK) == 0)
        reserve_cache_entries(directory, entry_names, job_ids);
    }
    throw_if_stop_requested();
  } catch (const std::exception&) {
    cancel_jobs();
    throw;
  }
  return std::vector(job_ids.begin(),
                     job_ids.end());  // a copy, since `rollback` may still read `job_ids`
}

void Submitter::write_files() const {
  if (!fs::exists(executable_)) {
    ensure_directory(executable_.parent_path());
    write_file_atomically(executable_, [](const fs::path& temporary_file) {
      fs::copy_file("/proc/self/exe", temporary_file, fs::copy_options::overwrite_existing);
    });
  }
  for (const auto& [manifest, submission] : runs_) {
    RunDirectory(manifest.run_options.output_directory).prepare();
    RunDirectory(manifest.run_options.output_directory).remove_errors();
    ensure_directory(submission.get_directory());
    manifest.write(submission.get_directory());
    manifest.write(manifest.run_options.output_directory);
  }
  for (const PlannedJob& planned_job : planned_jobs_) {
    ensure_directory(planned_job.submission.get_directory());
    write_text_atomically(planned_job.submission.get_script_path(planned_job.job.role),
                          make_job_script(planned_job.job, site_, executable_));
  }
}

void Submitter::submit() const {
  if (planned_jobs_.empty()) {
    fmt::print("nothing is left to do\n");
    return;
  }
  std::vector<slurm::JobId> job_ids;
  if (is_dry_run_) {
    for (const PlannedJob& planned_job : planned_jobs_) {
      const slurm::JobId id{fmt::format("JOB{}", job_ids.size() + 1)};
      fmt::print("# ---- {}: sbatch {}\n{}\n", id.number,
                 format_shell_command(make_sbatch_arguments(planned_job, job_ids)),
                 make_job_script(planned_job.job, site_, executable_));
      job_ids.push_back(id);
    }
    return;
  }
  auto leases = claim_directories();
  for (const auto& [directory, entry_names] : cache_entries_)
    leases.push_back(lease_cache_entries(directory, entry_names));
  write_files();
  job_ids = queue_jobs();
  for (size_t i = 0; i < planned_jobs_.size(); ++i) {
    const Job& job = planned_jobs_[i].job;
    fmt::print("{} {}: {}{}{}\n", job_ids[i].number, job.study_name, to_string(job.role),
               job.array_size > 0 ? fmt::format(", an array of {}", job.array_size) : "",
               job_ids[i].cluster.empty() ? "" : ", on " + job_ids[i].cluster);
  }
}

}  // namespace ballast
