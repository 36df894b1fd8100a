#include <ballast/cluster/environment.hpp>
#include <ballast/cluster/slurm.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/exit_hook.hpp>
#include <ballast/core/string_utils.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

namespace ballast {
namespace {

struct CommandResult {
  bool is_success = false;
  std::string output;  // standard output and standard error
};

std::vector<char*> make_pointer_array(StringVector& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

CommandResult run_slurm_command(StringVector command) {
  std::array<int, 2> pipe_fds{};
  if (pipe2(pipe_fds.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), command.front());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_fds[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe_fds[1], STDERR_FILENO);
  StringVector environment = slurm::build_environment();
  pid_t child_pid = 0;
  const int error =
      posix_spawnp(&child_pid, command.front().c_str(), &actions, nullptr,
                   make_pointer_array(command).data(), make_pointer_array(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_fds[1]);
  if (error != 0) {
    close(pipe_fds[0]);
    return {false, fmt::format("{}: {}", command.front(), std::strerror(error))};
  }
  std::string output;
  {
    const ExitHook terminate_child([child_pid] { kill(child_pid, SIGTERM); });
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(pipe_fds[0], buffer.data(), buffer.size())) > 0;)
      output.append(buffer.data(), size);
  }
  close(pipe_fds[0]);
  int status = -1;
  waitpid(child_pid, &status, 0);
  output.erase(output.find_last_not_of('\n') + 1);
  return {status == 0, output};
}

StringVector add_cluster_option(StringVector command, const std::string& cluster) {
  if (!cluster.empty()) command.push_back("--clusters=" + cluster);
  return command;
}

std::optional<std::map<std::string, slurm::JobStates>> list_jobs(const std::string& cluster,
                                                                 size_t user_id) {
  const CommandResult result =
      run_slurm_command(add_cluster_option({"squeue", "--noheader", "--array", "--all",
                                            "--format=%F %T", "--user=" + std::to_string(user_id)},
                                           cluster));
  if (!result.is_success) return std::nullopt;
  std::map<std::string, slurm::JobStates> jobs;
  std::istringstream lines(result.output);
  for (std::string line, job, state; std::getline(lines, line);) {
    if (std::istringstream fields(line); fields >> job >> state) ++jobs[job][to_lower(state)];
  }
  return jobs;
}

}  // namespace

std::string quote_shell_argument(std::string_view text) {
  const auto is_shell_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./:=,+@").contains(static_cast<char>(c));
  };
  if (!text.empty() && std::ranges::all_of(text, is_shell_safe)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

std::string format_shell_command(const StringVector& arguments) {
  StringVector quoted;
  for (const std::string& argument : arguments) quoted.push_back(quote_shell_argument(argument));
  return join(quoted, " ");
}

namespace slurm {

JobId JobId::parse(const std::string& text) {
  const size_t separator = text.find(';');
  return {text.substr(0, separator),
          separator == std::string::npos ? "" : text.substr(separator + 1)};
}

std::string JobId::to_string() const { return cluster.empty() ? number : number + ';' + cluster; }

size_t query_max_array_size(size_t timeout_seconds, const std::string& cluster) {
  StringVector command =
      add_cluster_option({"timeout", std::to_string(timeout_seconds), "scontrol"}, cluster);
  command.insert(command.end(), {"show", "config"});
  const std::string config = run_slurm_command(command).output;
  const auto find_value = [&](const char* name, size_t default_value) -> size_t {
    const size_t position = config.find(name);
    return position == std::string::npos
               ? default_value
               : std::stoul(config.substr(config.find('=', position) + 1));
  };
  const size_t max_array_size = find_value("MaxArraySize", 1001);
  return std::min(max_array_size, find_value("max_array_tasks", max_array_size));
}

JobId submit_job(const StringVector& arguments) {
  StringVector command{"sbatch", "--parsable"};
  command.append_range(arguments);
  const CommandResult result = run_slurm_command(command);
  if (!result.is_success) throw InputError("{}: {}", arguments.back(), result.output);
  // The site's plugins may print notices before and after the id.
  JobId job;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    const JobId candidate = JobId::parse(line);
    if (!candidate.number.empty() &&
        candidate.number.find_first_not_of("0123456789") == std::string::npos) {
      job = candidate;
    }
  }
  if (job.number.empty())
    throw InputError("{}: sbatch printed no job id: {}", arguments.back(), result.output);
  return job;
}

void cancel_job(const JobId& job) {
  StringVector command = add_cluster_option({"scancel"}, job.cluster);
  command.push_back(job.number);
  run_slurm_command(command);
}

std::optional<JobStates> Queue::find_states(const JobId& job,
                                            const std::filesystem::path& job_file) {
  struct stat file_status{};
  const size_t user_id = stat(job_file.c_str(), &file_status) == 0 ? file_status.st_uid : getuid();
  const auto [entry, is_new] = jobs_by_cluster_and_user_.try_emplace({job.cluster, user_id});
  auto& jobs = entry->second;
  if (is_new) jobs = list_jobs(job.cluster, user_id);
  if (!jobs) return std::nullopt;
  return (*jobs)[job.number];
}

bool Queue::is_reachable(const std::string& cluster) {
  return list_jobs(cluster, getuid()).has_value();
}

}  // namespace slurm
}  // namespace ballast
