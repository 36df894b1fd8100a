#include <ballast/cluster/submission.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/runner/manifest.hpp>

#include <fmt/core.h>

#include <fstream>

namespace ballast {

namespace fs = std::filesystem;

namespace {

size_t find_latest_submission_index(const fs::path& output_directory) {
  size_t latest_index = 0;
  std::error_code ignored_error;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(output_directory / "slurm", ignored_error)) {
    const std::string name = entry.path().filename();
    const size_t submission_index = std::strtoul(name.c_str(), nullptr, 10);
    if (name == std::to_string(submission_index))
      latest_index = std::max(latest_index, submission_index);
  }
  return latest_index;
}

std::string make_log_name(Job::Role role, const std::string& element_index) {
  return to_string(role) + (role == Job::Role::tasks ? "-" + element_index : "") + ".log";
}

}  // namespace

std::optional<Submission> Submission::find_latest(const fs::path& output_directory) {
  const size_t submission_index = find_latest_submission_index(output_directory);
  if (submission_index == 0) return std::nullopt;
  return Submission(output_directory / "slurm" / std::to_string(submission_index));
}

Submission Submission::make_next(const fs::path& output_directory) {
  return Submission(fs::absolute(output_directory) / "slurm" /
                    std::to_string(find_latest_submission_index(output_directory) + 1));
}

fs::path Submission::get_script_path(Job::Role role) const {
  return directory_ / (to_string(role) + ".sbatch");
}

std::string Submission::make_log_pattern(Job::Role role) const {
  std::string pattern;
  for (const char c : directory_.native()) {
    if (c == '\\')
      throw InputError("{}: SLURM cannot write logs to a path that contains a backslash",
                       directory_.string());
    pattern.append(c == '%' ? 2 : 1, c);
  }
  return pattern + '/' + make_log_name(role, "%a");
}

void Submission::write_job_id(Job::Role role, const slurm::JobId& job) const {
  write_text_atomically(directory_ / (to_string(role) + ".job"), job.to_string() + '\n');
}

std::string SubmittedJob::format_status() const {
  StringVector counts;
  for (const auto& [state, count] : states.value_or(slurm::JobStates{}))
    counts.push_back(role == Job::Role::tasks ? fmt::format("{} {}", count, state) : state);
  if (counts.empty()) counts.emplace_back(states ? "ended" : "unknown, since `squeue` fails");
  return fmt::format("job {}{} ({}): {}", id.number, id.cluster.empty() ? "" : " on " + id.cluster,
                     to_string(role), join(counts));
}

std::vector<SubmittedJob> Submission::list_jobs(slurm::Queue& queue) const {
  std::vector<SubmittedJob> jobs;
  for (const Job::Role role : {Job::Role::diagrams, Job::Role::tasks, Job::Role::merge}) {
    const fs::path job_file = directory_ / (to_string(role) + ".job");
    std::string text;
    if (std::ifstream in(job_file); !(in >> text)) continue;
    const auto id = slurm::JobId::parse(text);
    jobs.push_back({role, id, queue.find_states(id, job_file)});
  }
  return jobs;
}

bool Submission::has_tasks(const std::set<std::string>& keys) const {
  return fs::exists(directory_ / manifest_file_name) &&
         Manifest::read(directory_).list_task_keys() == keys;
}

std::string Submission::describe_job_exit(Job::Role role, size_t element_index,
                                          const std::string& error) const {
  const fs::path log_path = directory_ / make_log_name(role, std::to_string(element_index));
  std::ifstream in(log_path);
  if (!in) return "";
  std::string last_line;
  std::string cancellation_notice;
  for (std::string line; std::getline(in, line);) {
    if (line.contains("*** JOB ")) cancellation_notice = line;
    if (!line.empty()) last_line = line;
  }
  const std::string& cause = !error.empty()                 ? error
                             : !cancellation_notice.empty() ? cancellation_notice
                                                            : last_line;
  if (cause.empty()) return fmt::format("an empty log ({})", log_path.string());
  return fmt::format("\"{}\" ({})", cause, log_path.string());
}

void require_no_queued_jobs(const fs::path& output_directory,
                            const std::set<std::string>& allowed_keys) {
  const auto submission = Submission::find_latest(output_directory);
  if (!submission || (!allowed_keys.empty() && submission->has_tasks(allowed_keys))) return;
  slurm::Queue queue;
  StringVector lines;
  for (const SubmittedJob& job : submission->list_jobs(queue)) {
    if (job.is_queued()) lines.push_back(job.format_status());
  }
  if (lines.empty()) return;
  throw InputError("{}: has jobs in the queue; wait for them, or scancel them: {}",
                   output_directory.string(), join(lines, "; "));
}

}  // namespace ballast
