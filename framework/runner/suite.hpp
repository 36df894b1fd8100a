#pragma once

#include <ballast/core/data_tree.hpp>

#include <filesystem>

namespace ballast {

/// A config of a suite, whose output goes to the subdirectory `name`.
struct SuiteMember {
  std::string name;
  std::filesystem::path config_file;
  StringVector overrides;  ///< in the syntax of --set
};

/// Reads the members of a YAML `file` with the key `suite`. Returns an empty list for any other
/// config.
std::vector<SuiteMember> read_suite(const std::filesystem::path& file);

}  // namespace ballast
