#include <ballast/cluster/job_script.hpp>
#include <ballast/cluster/slurm.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace ballast {
namespace {

#include "shipped_scripts.inc"

Resources get_resources(Job::Role role, const SiteSettings& site) {
  if (role == Job::Role::diagrams) return site.diagrams;
  Resources resources = site.tasks;
  if (role == Job::Role::merge)
    resources.node_count = resources.rank_count = resources.threads_per_rank = 1;
  return resources;
}

StringVector make_sbatch_options(const Job& job, const SiteSettings& site) {
  std::string name_prefix = job.study_name;
  std::ranges::replace_if(name_prefix, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  const Resources resources = get_resources(job.role, site);
  const bool is_array = job.role == Job::Role::tasks;
  StringVector options{fmt::format("--job-name={}-{}", name_prefix, to_string(job.role)),
                       fmt::format("--ntasks={}", resources.rank_count),
                       fmt::format("--cpus-per-task={}", resources.threads_per_rank)};
  const auto add_option_if = [&](bool condition, const char* name, const auto& value) {
    if (condition) options.push_back(fmt::format("--{}={}", name, value));
  };
  add_option_if(is_array, "array", fmt::format("0-{}%{}", job.array_size - 1, site.throttle));
  add_option_if(resources.node_count > 0, "nodes", resources.node_count);
  add_option_if(
      resources.bytes_per_rank > 0, "mem-per-cpu",
      fmt::format("{}M", ceil_div(resources.bytes_per_rank, resources.threads_per_rank << 20)));
  add_option_if(!resources.time.empty(), "time", resources.time);
  add_option_if(!resources.partition.empty(), "partition", resources.partition);
  add_option_if(!site.account.empty(), "account", site.account);
  add_option_if(job.role != Job::Role::merge, "signal",
                fmt::format("B:USR1@{}", site.warning_seconds));
  options.append_range(site.sbatch_options);
  return options;
}

}  // namespace

std::string to_string(Job::Role role) {
  return std::array{"diagrams", "tasks", "merge"}[static_cast<size_t>(role)];
}

std::string make_job_script(const Job& job, const SiteSettings& site,
                            const std::filesystem::path& executable) {
  const bool is_merge = job.role == Job::Role::merge;
  std::istringstream script_template(is_merge                     ? merge_script
                                     : site.custom_script.empty() ? run_script
                                                                  : site.custom_script);
  const StringVector options = make_sbatch_options(job, site);
  std::string script = "#!/usr/bin/env bash\n";
  // Defaults come first, because sbatch uses the last value of an option.
  for (const std::string& option : site.default_options) {
    const auto has_same_name = [&](const std::string& other) {
      return other.starts_with(option.substr(0, option.find('=') + 1));
    };
    if (std::ranges::none_of(options, has_same_name)) script += "#SBATCH " + option + '\n';
  }
  // Of the template's leading comment block, only the #SBATCH options that `options` does not
  // override are kept.
  for (std::string line; (script_template.peek() == '#' || script_template.peek() == '\n') &&
                         std::getline(script_template, line);) {
    const auto is_overridden_by = [&](const std::string& option) {
      return line.starts_with("#SBATCH " + option.substr(0, option.find('=')) + "=");
    };
    if (line.starts_with("#SBATCH") && std::ranges::none_of(options, is_overridden_by))
      script += line + '\n';
    if (line.empty()) break;
  }
  for (const std::string& option : options) script += "#SBATCH " + option + '\n';
  script += fmt::format("\ncd {} || exit\n",
                        quote_shell_argument(std::filesystem::current_path().native()));
  for (const std::string& line : site.setup_commands) script += "{ " + line + "\n} || exit\n";
  script += fmt::format("BALLAST={}\n", quote_shell_argument(executable.native()));
  if (!is_merge && !site.launcher.empty())
    script += fmt::format("BALLAST_LAUNCHER={}\n", quote_shell_argument(site.launcher));
  if (job.role == Job::Role::tasks) script += fmt::format("BALLAST_SHARDS={}\n", job.array_size);
  script += fmt::format("set -- {}\n\n", format_shell_command(job.arguments));
  return script.append(std::istreambuf_iterator<char>(script_template), {});
}

}  // namespace ballast
