#include <ballast/cluster/run_status.hpp>
#include <ballast/core/json.hpp>
#include <ballast/core/string_utils.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace ballast {
namespace {

using TaskState = RunDirectory::TaskState;

std::string format_indented_lines(const StringVector& lines) {
  constexpr size_t max_line_count = 20;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), max_line_count); ++i)
    text += "  " + lines[i] + '\n';
  return lines.size() > max_line_count
             ? fmt::format("{}  and {} more\n", text, lines.size() - max_line_count)
             : text;
}

std::string format_json_strings(const StringVector& strings) {
  StringVector quoted;
  for (const std::string& text : strings) quoted.push_back(quote_json(text));
  return "[" + join(quoted) + "]";
}

std::string format_json_job(const SubmittedJob& job) {
  StringVector counts;
  for (const auto& [state, count] : job.states.value_or(slurm::JobStates{}))
    counts.push_back(fmt::format("{}: {}", quote_json(state), count));
  return fmt::format(R"({{"id": {}, "cluster": {}, "role": "{}", "states": {}}})",
                     quote_json(job.id.number),
                     job.id.cluster.empty() ? "null" : quote_json(job.id.cluster),
                     to_string(job.role), job.states ? "{" + join(counts) + "}" : "null");
}

}  // namespace

// The workers' states are read before their output, so that a worker that finishes in between is
// not reported as failed.
RunStatus::RunStatus(std::filesystem::path directory, const Manifest& manifest)
    : path_(std::move(directory)), run_directory_(path_), manifest_(manifest) {
  read_jobs();
  for (const Lease::Holder& holder : Lease::list_holders(path_, results_lease_scope))
    processes_.push_back(holder.process);
  errors_ = run_directory_.read_errors();
  for (const Manifest::Entry& task : manifest.tasks) {
    if (const TaskState state = run_directory_.get_task_state(task.key);
        state != TaskState::complete)
      unfinished_tasks_[task.key] = state;
  }
  is_merged_ = run_directory_.read_merged_task_keys() == manifest_.list_task_keys();
}

void RunStatus::read_jobs() {
  submission_ = Submission::find_latest(path_);
  if (!submission_ || !submission_->has_tasks(manifest_.list_task_keys())) return;
  slurm::Queue queue;
  jobs_ = submission_->list_jobs(queue);
  const std::filesystem::path parent = path_ / "..";
  const bool has_merge = std::ranges::contains(jobs_, Job::Role::merge, &SubmittedJob::role);
  merge_submission_ = has_merge                    ? submission_
                      : is_suite_directory(parent) ? Submission::find_latest(parent)
                                                   : std::nullopt;
  if (!has_merge && merge_submission_) jobs_.append_range(merge_submission_->list_jobs(queue));
  if (const char* current_job_id = std::getenv("SLURM_JOB_ID"))
    std::erase_if(jobs_, [&](const SubmittedJob& job) { return job.id.number == current_job_id; });
}

std::string RunStatus::format_summary() const {
  return fmt::format("{}: {} of {} tasks are done", path_.string(),
                     manifest_.tasks.size() - unfinished_tasks_.size(), manifest_.tasks.size());
}

StringVector RunStatus::list_unfinished_tasks() const {
  StringVector lines;
  for (const Manifest::Entry& task : manifest_.tasks) {
    const auto entry = unfinished_tasks_.find(task.key);
    if (entry == unfinished_tasks_.end()) continue;
    const TaskState state = entry->second;
    std::string line = fmt::format("{}: {}",
                                   state == TaskState::corrupt   ? "corrupt"
                                   : state == TaskState::started ? "started"
                                                                 : "missing",
                                   manifest_.describe(task));
    if (manifest_.shard_count > 1 && task.shard_index < manifest_.shard_count)
      line += fmt::format(", of shard {}/{}", task.shard_index, manifest_.shard_count);
    if (state == TaskState::corrupt)
      line += ", in " + run_directory_.get_task_file(task.key).string();
    lines.insert(state == TaskState::corrupt ? lines.begin() : lines.end(), line);
  }
  return lines;
}

StringVector RunStatus::list_foreign_task_files() const {
  StringVector lines;
  for (const std::string& key : run_directory_.list_foreign_task_keys(manifest_.list_task_keys()))
    lines.push_back("from another config, dataset or build: " +
                    run_directory_.get_task_file(key).string());
  return lines;
}

std::string RunStatus::get_error(const std::string& worker_name) const {
  return errors_.contains(worker_name) ? errors_.at(worker_name) : "";
}

StringVector RunStatus::list_active_workers() const {
  StringVector lines;
  for (const SubmittedJob& job : jobs_) {
    if (!job.has_ended()) lines.push_back(job.format_status());
  }
  return lines;
}

StringVector RunStatus::list_failed_elements(const Submission& submission,
                                             const std::string& array_job_id) const {
  const Manifest submitted_manifest = Manifest::read(submission.get_directory());
  std::set<size_t> failed_elements;
  for (const Manifest::Entry& task : submitted_manifest.tasks) {
    if (task.shard_index < submitted_manifest.shard_count && unfinished_tasks_.contains(task.key))
      failed_elements.insert(task.shard_index);
  }
  StringVector lines;
  size_t unstarted_count = 0;
  for (const size_t element : failed_elements) {
    const std::string exit_description = submission.describe_job_exit(
        Job::Role::tasks, element, get_error(make_shard_worker_name(element)));
    unstarted_count += exit_description.empty() ? 1 : 0;
    lines.push_back(
        fmt::format("job {}_{} {}", array_job_id, element,
                    exit_description.empty() ? "never started" : "ended with " + exit_description));
  }
  const std::string exit_description =
      submission.describe_job_exit(Job::Role::diagrams, 0, get_error("diagrams"));
  if (unstarted_count < submitted_manifest.shard_count || exit_description.empty()) return lines;
  return {fmt::format("job {} never started; the diagram job ended with {}", array_job_id,
                      exit_description)};
}

StringVector RunStatus::list_failures() const {
  StringVector lines;
  if (is_merged_) return lines;
  for (const SubmittedJob& job : jobs_) {
    if (!job.has_ended()) continue;
    if (job.role == Job::Role::tasks && submission_)
      lines = list_failed_elements(*submission_, job.id.number);
    if (job.role != Job::Role::merge || !lines.empty() || !merge_submission_) continue;
    const std::string exit_description =
        merge_submission_->describe_job_exit(job.role, 0, get_error("merge"));
    lines.push_back(
        fmt::format("job {} (merge) {}", job.id.number,
                    exit_description.empty() ? "never started" : "ended with " + exit_description));
  }
  for (const auto& [worker_name, message] : errors_) {
    const auto contains_message = [&](const std::string& line) { return line.contains(message); };
    if (std::ranges::none_of(lines, contains_message))
      lines.push_back(fmt::format("{} failed: {}", worker_name, message));
  }
  return lines;
}

RunStatus::State RunStatus::get_state() const {
  if (is_merged_) return State::complete;
  if (!processes_.empty() || std::ranges::any_of(jobs_, &SubmittedJob::is_queued))
    return State::running;
  if (!list_failures().empty()) return State::failed;
  return unfinished_tasks_.empty() ? State::unmerged : State::incomplete;
}

std::string RunStatus::to_text() const {
  const bool is_outdated = run_directory_.has_foreign_results(manifest_.list_task_keys());
  const bool has_results = exists(run_directory_.get_results_file());
  StringVector workers = list_active_workers();
  if (workers.empty()) {
    for (const std::string& process : processes_) workers.push_back(process + " is running");
  }
  return fmt::format("{}; {}\n{}{}{}{}", format_summary(),
                     is_merged_                  ? "results.h5 contains all of them"
                     : unfinished_tasks_.empty() ? "`ballast merge` merges them"
                     : is_outdated               ? "results.h5 is from an earlier run"
                     : has_results               ? "results.h5 contains only some"
                                                 : "there are no results yet",
                     format_indented_lines(list_unfinished_tasks()),
                     format_indented_lines(list_foreign_task_files()),
                     format_indented_lines(workers), format_indented_lines(list_failures()));
}

std::string RunStatus::to_json() const {
  constexpr std::array state_names{"complete", "running", "failed", "unmerged", "incomplete"};
  StringVector jobs;
  for (const SubmittedJob& job : jobs_) jobs.push_back(format_json_job(job));
  return fmt::format(R"({{"directory": {}, "state": "{}", "task_count": {}, "done_count": {}, )"
                     R"("has_outdated_results": {}, "jobs": [{}], "errors": {}}})",
                     quote_json(path_.native()), state_names.at(std::to_underlying(get_state())),
                     manifest_.tasks.size(), manifest_.tasks.size() - unfinished_tasks_.size(),
                     !is_merged_ && exists(run_directory_.get_results_file()), join(jobs),
                     format_json_strings(list_failures()));
}

void RunStatus::require_complete(bool overwrite) const {
  const StringVector foreign_files = overwrite ? StringVector{} : list_foreign_task_files();
  if (unfinished_tasks_.empty() && foreign_files.empty()) {
    run_directory_.require_no_foreign_results(manifest_.list_task_keys(), manifest_.fingerprint,
                                              overwrite, "");
    return;
  }
  throw InputError(
      "{}, and nothing was merged\n{}{}{}{}{}", format_summary(),
      format_indented_lines(list_unfinished_tasks()), format_indented_lines(foreign_files),
      format_indented_lines(list_active_workers()), format_indented_lines(list_failures()),
      unfinished_tasks_.empty()
          ? "move the other task files away, or delete them with --overwrite"
          : "repeat the `run` or `submit` command to compute only the missing tasks");
}

}  // namespace ballast
