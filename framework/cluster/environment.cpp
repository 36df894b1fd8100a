#include <ballast/cluster/environment.hpp>
#include <ballast/core/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace ballast::slurm {
namespace {

bool has_any_prefix(std::string_view entry, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return entry.starts_with(prefix); });
}

// A prefix that ends in '=' matches a complete variable name.
bool is_inherited(std::string_view entry) {
  // The controller's connection settings, and the user's MPI settings.
  if (has_any_prefix(entry, {"SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_JWT=", "SLURM_SACK_",
                             "PMIX_MCA_", "OMPI_ALLOW_"})) {
    return true;
  }
  // A login profile may set these, but so do srun and mpirun, whose values must not be inherited.
  if (entry.starts_with("SLURM_MPI_TYPE=")) return std::getenv("SLURM_JOB_ID") == nullptr;
  if (has_any_prefix(entry, {"OMPI_MCA_orte_", "OMPI_MCA_ess", "OMPI_MCA_pmix"}))
    return std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr;
  if (entry.starts_with("OMPI_MCA_")) return true;
  return !has_any_prefix(
      entry, {"SBATCH_", "SQUEUE_", "SCANCEL_", "SCONTROL_", "SRUN_", "SLURM_", "SLURMD_", "PMI_",
              "PMIX_", "OMPI_", "MPI_LOCAL", "OMP_NUM_THREADS=", "BALLAST_SHARDS="});
}

}  // namespace

StringVector build_environment() {
  StringVector entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (is_inherited(*entry)) entries.emplace_back(*entry);
  }
  return entries;
}

StringVector read_default_options() {
  StringVector options;
  for (const auto& [variable, option] :
       {std::pair("SBATCH_ACCOUNT", "account"), std::pair("SBATCH_PARTITION", "partition"),
        std::pair("SBATCH_TIMELIMIT", "time"), std::pair("SBATCH_QOS", "qos"),
        std::pair("SBATCH_RESERVATION", "reservation"), std::pair("SBATCH_WCKEY", "wckey"),
        std::pair("SBATCH_CONSTRAINT", "constraint"), std::pair("SLURM_CLUSTERS", "clusters"),
        std::pair("SBATCH_CLUSTERS", "clusters")}) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    if (std::string_view(value).find_first_of(" \t\r\n'\"#\\") != std::string_view::npos) {
      throw InputError("${}: expected a value without spaces, quotes, '#' or '\\', got '{}'",
                       variable, value);
    }
    options.push_back(fmt::format("--{}={}", option, value));
  }
  return options;
}

}  // namespace ballast::slurm
