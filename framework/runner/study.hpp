#pragma once

#include <ballast/estimators/candidate.hpp>

#include <filesystem>

namespace ballast {

/// A config with one combination of the values under `sweep`.
struct SweepPointConfig {
  Combination swept_values;
  Candidates candidates;  ///< exactly one if the config has no `select`

  [[nodiscard]] const ConfigNode& get_config() const { return candidates.front().config; }
};

/// A validated and expanded config file. Creating it reads no data.
struct Study {
  std::filesystem::path file;
  ConfigNode raw_config;  ///< the merged `extends` layers and --set overrides
  ConfigNode config;      ///< with defaults filled in; sufficient to reproduce the run
  std::vector<SweepPointConfig> sweep_points;
};

/// Returns the top-level options that every experiment has.
Options make_common_options(const std::vector<ComponentDeclaration>& experiments);

/// Reads and expands `file`. The first of `experiments` is the default; `overrides` are the values
/// of --set.
Study read_study(const std::filesystem::path& file, const StringVector& overrides,
                 const std::vector<ComponentDeclaration>& experiments);

/// Like `read_study`, for a `raw_config` that has already been read from `file`.
Study expand_study(const std::filesystem::path& file, const ConfigNode& raw_config,
                   const std::vector<ComponentDeclaration>& experiments);

}  // namespace ballast
