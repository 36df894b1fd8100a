#pragma once

#include <ballast/config/option.hpp>

#include <filesystem>

namespace ballast {

/// The resources that a job requests from the scheduler. An empty string or 0 selects the cluster's
/// default.
struct Resources {
  std::string partition;
  std::string time;
  size_t node_count = 0;
  size_t rank_count = 1;
  size_t threads_per_rank = 1;
  size_t bytes_per_rank = 0;
};

/// The job settings of one cluster.
struct SiteSettings {
  Resources tasks;
  Resources diagrams;
  std::string account;
  StringVector sbatch_options;
  StringVector setup_commands;  ///< shell command lines
  std::string launcher;
  std::string custom_script;  ///< replaces the contents of slurm/run.sbatch unless empty
  size_t warning_seconds = 0;
  size_t min_tasks_per_element = 0;
  size_t max_array_size = 0;
  size_t throttle = 0;
  StringVector default_options;  ///< sbatch options from the environment

  /// Returns the first cluster in --clusters, or an empty string for the local cluster.
  [[nodiscard]] std::string get_cluster() const;

  /// Reads the site file `file`, which may be an empty path. The options in `overrides` take
  /// precedence over the file's.
  static SiteSettings read(const std::filesystem::path& file, const ConfigNode& overrides);
};

const Options& get_site_options();
/// Returns whether the site option `option` takes a list.
bool is_list_option(const Option& option);

}  // namespace ballast
