#include <ballast/config/key_path.hpp>
#include <ballast/config/layers.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

#include <algorithm>
#include <array>
#include <functional>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr std::array sweep_keys{"sweep", "select"};
constexpr size_t max_extends_depth = 32;

void remove_overridden_axes(
    ConfigNode& config, const std::function<bool(const StringVector& segments)>& is_overridden) {
  const ConfigNode original_config = config;
  for (const char* sweep_key : sweep_keys) {
    if (ConfigNode* axes = config.find(sweep_key)) {
      std::erase_if(axes->children, [&](const ConfigNode& axis) {
        return is_overridden(parse_key_path(original_config, axis.key));
      });
    }
  }
}

bool can_merge(const ConfigNode& base, const ConfigNode& overlay) {
  if (!base.is_map() || !overlay.is_map()) return false;
  const ConfigNode* old_type = base.find("type");
  const ConfigNode* new_type = overlay.find("type");
  return old_type == nullptr || new_type == nullptr ||
         to_lower(old_type->scalar) == to_lower(new_type->scalar);
}

void merge(ConfigNode& base, const ConfigNode& overlay) {
  if (!can_merge(base, overlay)) {
    base = overlay;
    return;
  }
  base.location = overlay.location;
  for (const ConfigNode& entry : overlay.children) {
    if (ConfigNode* inherited = base.find(entry.key)) {
      merge(*inherited, entry);
    } else {
      base.set(entry.key, entry);
    }
  }
}

// Returns whether `overlay` sets the value at the path `segments`, or replaces one of its ancestors
// in `base`.
bool overrides_path(const ConfigNode& base, const ConfigNode& overlay,
                    const StringVector& segments) {
  for (StringVector prefix; const std::string& segment : segments) {
    prefix.push_back(segment);
    const ConfigNode* overlay_value = find_by_path(overlay, prefix);
    if (overlay_value == nullptr) return false;
    const ConfigNode* inherited = find_by_path(base, prefix);
    if (inherited != nullptr && !can_merge(*inherited, *overlay_value)) return true;
  }
  return true;
}

ConfigNode load_with_base_configs(const fs::path& file, size_t depth) {
  ConfigNode config = read_yaml(file);
  if (!config.is_map())
    config.throw_invalid_value("a map of options, such as 'dataset: {type: orbits}'");
  const ConfigNode* extends_node = config.find("extends");
  if (extends_node == nullptr) return config;
  const fs::path parent = file.parent_path() / extends_node->as_string();
  if (!fs::exists(parent))
    extends_node->throw_error(fmt::format("file '{}' does not exist", parent.string()));
  if (depth == max_extends_depth)
    extends_node->throw_error(
        fmt::format("the chain of config files is cyclic, or longer than {}", max_extends_depth));
  ConfigNode merged = load_with_base_configs(parent, depth + 1);
  config.erase("extends");
  const ConfigNode inherited = merged;
  remove_overridden_axes(merged, [&](const StringVector& segments) {
    return overrides_path(inherited, config, segments);
  });
  merge(merged, config);
  return merged;
}

void apply_override(ConfigNode& config, const std::string& assignment) {
  const SourceLocation location{"--set " + assignment};
  const size_t equals_offset = assignment.find('=');
  if (equals_offset == std::string::npos)
    throw InputError("{}: expected KEY=VALUE", location.to_string());
  const std::string path = assignment.substr(0, equals_offset);
  const ConfigNode value = parse_yaml_value(assignment.substr(equals_offset + 1), location);
  StringVector segments = parse_key_path(config, path);
  if (segments.size() > 1 && std::ranges::contains(sweep_keys, segments[0])) {
    set_by_path(config, {segments[0], path.substr(segments[0].size() + 1)}, value);
    return;
  }
  remove_overridden_axes(config, [&](const StringVector& axis_segments) {
    return starts_with(axis_segments, segments);
  });
  // If an ancestor of the key is a sweep axis, the override applies to every value of that axis.
  bool is_inside_axis = false;
  for (const char* sweep_key : sweep_keys) {
    ConfigNode* axes = config.find(sweep_key);
    if (axes == nullptr) continue;
    for (ConfigNode& axis : axes->children) {
      const StringVector axis_segments = parse_key_path(config, axis.key);
      if (!starts_with(segments, axis_segments)) continue;
      is_inside_axis = true;
      // The path is not normalised: a name may resolve to a different index in each axis value.
      const StringVector raw_segments = parse_key_path({}, path);
      const StringVector relative_segments(raw_segments.begin() + std::ssize(axis_segments),
                                           raw_segments.end());
      for (ConfigNode& axis_value : axis.children)
        set_by_path(axis_value, relative_segments, value);
    }
  }
  if (!is_inside_axis) set_by_path(config, segments, value);
}

}  // namespace

ConfigNode load_layered_config(const fs::path& file, const StringVector& overrides) {
  ConfigNode config = load_with_base_configs(file, 0);
  for (const std::string& assignment : overrides) apply_override(config, assignment);
  return config;
}

}  // namespace ballast
