#include <ballast/config/key_path.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

#include <algorithm>
#include <optional>

namespace ballast {
namespace {

constexpr size_t max_segment_count = 16;

std::string get_field(const ConfigNode& entry, std::string_view field) {
  if (entry.is_scalar() && field == "type") return entry.scalar;
  const ConfigNode* value = entry.find(field);
  return value != nullptr ? value->scalar : "";
}

std::optional<size_t> find_entry_index(const ConfigNode& list, const std::string& segment) {
  for (size_t i = 0; i < list.children.size(); ++i) {
    if (segment == std::to_string(i)) return i;
  }
  for (const char* field : {"name", "type"}) {
    const auto is_match = [&](const ConfigNode& entry) {
      return get_field(entry, field) == segment;
    };
    if (std::ranges::count_if(list.children, is_match) != 1) continue;
    return std::ranges::find_if(list.children, is_match) - list.children.begin();
  }
  return std::nullopt;
}

const ConfigNode* find_child(const ConfigNode& node, const std::string& segment) {
  if (!node.is_list()) return node.find(segment);
  const auto index = find_entry_index(node, segment);
  return index ? &node.children[*index] : nullptr;
}

[[noreturn]] void throw_unknown_entry(const ConfigNode& list, const std::string& segment,
                                      const ConfigNode& value) {
  StringVector valid_names;
  for (size_t i = 0; i < list.children.size(); ++i) {
    valid_names.push_back(std::to_string(i));
    std::string name = get_field(list.children[i], "name");
    if (name.empty()) name = get_field(list.children[i], "type");
    if (find_entry_index(list, name) == i) valid_names.push_back(name);
  }
  throw InputError("{}: '{}' does not identify exactly one entry of '{}'; {}",
                   value.location.to_string(), segment, list.key,
                   suggest_name(segment, valid_names));
}

}  // namespace

StringVector parse_key_path(const ConfigNode& root, std::string_view path) {
  StringVector segments;
  const ConfigNode* node = &root;
  for (size_t begin = 0; begin <= path.size();) {
    const size_t end = std::min(path.find('.', begin), path.size());
    std::string segment(path.substr(begin, end - begin));
    if (node != nullptr && node->is_list()) {
      if (const auto index = find_entry_index(*node, segment)) segment = std::to_string(*index);
    }
    if (node != nullptr) node = find_child(*node, segment);
    segments.push_back(std::move(segment));
    begin = end + 1;
  }
  return segments;
}

bool starts_with(const StringVector& segments, const StringVector& prefix) {
  return std::ranges::mismatch(segments, prefix).in2 == prefix.end();
}

const ConfigNode* find_by_path(const ConfigNode& root, const StringVector& segments) {
  const ConfigNode* node = &root;
  for (const std::string& segment : segments)
    node = node != nullptr ? find_child(*node, segment) : nullptr;
  return node;
}

void set_by_path(ConfigNode& root, const StringVector& segments, ConfigNode value) {
  if (segments.size() > max_segment_count)
    value.throw_error("the key path has too many segments to name an option");
  ConfigNode* node = &root;
  for (const std::string& segment : segments) {
    if (node->is_list()) {
      const auto index = find_entry_index(*node, segment);
      if (!index) throw_unknown_entry(*node, segment, value);
      node = &node->children[*index];
      continue;
    }
    if (node->is_scalar()) {  // a scalar is shorthand for {type: name}
      node->set("type", ConfigNode::from_scalar(std::exchange(node->scalar, {}), node->location));
    }
    ConfigNode* child = node->find(segment);
    node = child != nullptr ? child : &node->set(segment, {.location = value.location});
  }
  value.key = node->key;
  *node = std::move(value);
}

std::vector<Combination> make_combinations(const ConfigNode& axes) {
  std::vector<Combination> combinations(1);
  if (!axes.is_map() && !axes.is_null()) axes.throw_invalid_value("a map from key paths to lists");
  for (size_t combination_count = 1; const ConfigNode& axis : axes.children) {
    if (!axis.is_list() || axis.children.empty()) {
      axis.throw_invalid_value("a list of values under a key path, as in {model.rounds: [10, 20]}");
    }
    combination_count *= axis.children.size();
    if (combination_count > max_combination_count) {
      axes.throw_error(fmt::format("expands to more than {} combinations; split the config",
                                   max_combination_count));
    }
  }
  for (const ConfigNode& axis : axes.children) {
    std::vector<Combination> extended;
    for (const Combination& prefix : combinations) {
      for (const ConfigNode& value : axis.children)
        extended.emplace_back(prefix).emplace_back(value).key = axis.key;
    }
    combinations = std::move(extended);
  }
  return combinations;
}

ConfigNode apply_combination(ConfigNode config, Combination values) {
  // Shorter paths are applied first, so that replacing a map does not overwrite the keys set inside
  // it.
  std::ranges::stable_sort(
      values, {}, [](const ConfigNode& value) { return std::ranges::count(value.key, '.'); });
  for (const ConfigNode& value : values)
    set_by_path(config, parse_key_path(config, value.key), value);
  return config;
}

}  // namespace ballast
