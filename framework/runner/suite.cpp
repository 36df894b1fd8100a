#include <ballast/config/option.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/runner/suite.hpp>

#include <algorithm>

namespace ballast {
namespace {

ConfigNode resolve_member(const ConfigNode& member_node) {
  const auto is_name_character = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  if (member_node.key.empty() || !std::ranges::all_of(member_node.key, is_name_character) ||
      member_node.key == "slurm")
    member_node.throw_error(
        "a member's name is used as a directory name: it must consist of letters, digits, - and _, "
        "and must not be 'slurm'");
  ConfigNode expanded{.location = member_node.location, .key = member_node.key};
  if (member_node.is_scalar()) expanded.set("config", member_node);
  return resolve(member_node.is_scalar() ? expanded : member_node,
                 {{"config", accepts::string(), required,
                   "The path of the config, relative to the suite file."},
                  {"set", accepts::optional(accepts::list_of(accepts::string())), "~", ""}},
                 "a member of a suite");
}

}  // namespace

std::vector<SuiteMember> read_suite(const std::filesystem::path& file) {
  const ConfigNode raw_config = read_yaml(file);
  const ConfigNode* suite_node = raw_config.find("suite");
  if (suite_node == nullptr) return {};
  for (const ConfigNode& entry : raw_config.children) {
    if (entry.key != "suite" && entry.key != "tables")
      entry.throw_error("a suite has only the keys 'suite' and 'tables'");
  }
  if (!suite_node->is_map() || suite_node->children.empty())
    suite_node->throw_invalid_value("a map from names to configs");
  std::vector<SuiteMember> members;
  for (const ConfigNode& member_node : suite_node->children) {
    const ConfigNode member = resolve_member(member_node);
    members.push_back({member_node.key, file.parent_path() / member["config"].as_string(),
                       member["set"].as_strings()});
  }
  return members;
}

}  // namespace ballast
