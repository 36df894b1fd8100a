#pragma once

#include <ballast/config/config_node.hpp>

#include <filesystem>

namespace ballast {

/// Parses one YAML document. `source` names it in error messages. Duplicate keys are errors.
ConfigNode parse_yaml(const std::string& text, const std::string& source);

/// Parses YAML `text` that is not from a file, such as a default or a command-line argument. Every
/// node gets `location`.
ConfigNode parse_yaml_value(const std::string& text, const SourceLocation& location);

ConfigNode read_yaml(const std::filesystem::path& file);

std::string to_yaml(const ConfigNode& node);
/// Serialises `node` in YAML flow style, on one line.
std::string to_flow_yaml(const ConfigNode& node);

}  // namespace ballast
