#pragma once

#include <ballast/config/key_path.hpp>

namespace ballast {

/// Expands the grids of one config within a memory limit: each combination copies the config, so a
/// short file can require much memory.
class GridExpander {
 public:
  /// Returns the combinations of `axes`, each of which will be applied to a copy of `config`.
  std::vector<Combination> expand(const ConfigNode& axes, const ConfigNode& config);

 private:
  double total_bytes_ = 0;
};

/// Formats a swept or selected `value` for a table cell.
std::string format_config_value(const ConfigNode& value);

}  // namespace ballast
