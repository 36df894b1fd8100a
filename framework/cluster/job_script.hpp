#pragma once

#include <ballast/cluster/site.hpp>

namespace ballast {

/// One job of a submission.
struct Job {
  enum class Role { diagrams, tasks, merge };

  Role role = Role::tasks;
  std::string study_name;  ///< the prefix of the SLURM job name
  StringVector arguments;  ///< the arguments of `ballast run` or `ballast merge`
  size_t array_size = 0;
};

std::string to_string(Job::Role role);

/// Returns a batch script: the #SBATCH options, setup lines and arguments of `job`, followed by one
/// of the scripts in slurm/. The script runs `executable` in the current working directory.
std::string make_job_script(const Job& job, const SiteSettings& site,
                            const std::filesystem::path& executable);

}  // namespace ballast
