#include <ballast/config/option.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

ConfigNode replace_scalar(ConfigNode node, std::string scalar) {
  node.scalar = std::move(scalar);
  return node;
}

template <class Entry>
StringVector get_names(const std::vector<Entry>& entries) {
  StringVector names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

ValueType make_bounded_number_type(const std::string& description, double min_value,
                                   double max_value) {
  return {description, [=](const ConfigNode& node) {
            const auto value = parse_double(node.scalar);
            if (!value || !std::isfinite(*value) || *value < min_value || *value > max_value) {
              node.throw_invalid_value(description);
            }
            return replace_scalar(node, fmt::format("{}", *value));
          }};
}

// Returns the entry of `choices` that matches `node` case-insensitively, or throws an InputError.
std::string match_choice(const ConfigNode& node, const StringVector& choices,
                         std::string_view role) {
  if (!node.is_scalar()) node.throw_invalid_value("one of " + join(choices));
  const auto found = std::ranges::find(choices, to_lower(node.scalar), to_lower);
  if (found != choices.end()) return *found;
  node.throw_error(
      fmt::format("unknown {} '{}'; {}", role, node.scalar, suggest_name(node.scalar, choices)));
}

}  // namespace

ConfigNode resolve(const ConfigNode& config, const Options& options, std::string_view context) {
  if (!config.is_map() && !config.is_null()) config.throw_invalid_value("a map of options");
  const StringVector names = get_names(options);
  for (const ConfigNode& entry : config.children) {
    if (std::ranges::contains(names, entry.key)) continue;
    throw InputError("{}: unknown key '{}' in {}; {}", entry.location.to_string(), entry.key,
                     context, suggest_name(entry.key, names));
  }
  ConfigNode resolved{
      .type = ConfigNode::Type::map, .location = config.location, .key = config.key};
  for (const Option& option : options) {
    const ConfigNode* provided = config.find(option.name);
    if (provided == nullptr && option.default_value.empty()) {
      throw InputError("{}: {} requires '{}' ({}): {}", config.location.to_string(), context,
                       option.name, option.type.description, option.help);
    }
    ConfigNode value =
        provided != nullptr ? *provided : parse_yaml_value(option.default_value, config.location);
    value.key = option.name;
    resolved.set(option.name, option.type.resolve(value));
  }
  return resolved;
}

ConfigNode resolve_choice(const ConfigNode& config,
                          const std::vector<ComponentDeclaration>& choices, std::string_view role) {
  ConfigNode map = replace_scalar(config, "");
  if (config.is_scalar()) map.set("type", config);
  if (!map.is_map())
    config.throw_invalid_value(
        fmt::format("a {}, such as {{type: {}}}", role, choices.front().name));
  const StringVector names = get_names(choices);
  const ConfigNode* type = map.find("type");
  if (type == nullptr)
    config.throw_error(fmt::format("a {} requires 'type', one of {}", role, join(names)));
  const std::string name = match_choice(*type, names, role);
  Options options = std::ranges::find(choices, name, &ComponentDeclaration::name)->options;
  options.insert(options.begin(), {"type", accepts::one_of({name}), required, ""});
  return resolve(map, options, fmt::format("{} '{}'", role, name));
}

namespace accepts {

ValueType integer(std::int64_t min_value, std::int64_t max_value) {
  const std::string description = max_value == std::numeric_limits<std::int64_t>::max()
                                      ? fmt::format("integer >= {}", min_value)
                                      : fmt::format("integer in [{}, {}]", min_value, max_value);
  return {description, [=](const ConfigNode& node) {
            const std::int64_t value = node.as_int64();
            if (value < min_value || value > max_value) node.throw_invalid_value(description);
            return replace_scalar(node, std::to_string(value));
          }};
}

ValueType number(double min_value, double max_value) {
  const std::string description = min_value > -infinity && max_value < infinity
                                      ? fmt::format("number in [{}, {}]", min_value, max_value)
                                  : min_value > -infinity ? fmt::format("number >= {}", min_value)
                                  : max_value < infinity  ? fmt::format("number <= {}", max_value)
                                                          : "number";
  return make_bounded_number_type(description, min_value, max_value);
}

ValueType positive_number(double max_value) {
  return make_bounded_number_type(
      max_value < infinity ? fmt::format("number in (0, {}]", max_value) : "number > 0",
      std::numeric_limits<double>::denorm_min(), max_value);
}

ValueType boolean() {
  return {"boolean", [](const ConfigNode& node) {
            return replace_scalar(node, node.as_bool() ? "true" : "false");
          }};
}

ValueType string() {
  return {"string", [](const ConfigNode& node) { return replace_scalar(node, node.as_string()); }};
}

ValueType one_of(StringVector choices) {
  std::string description = join(choices, " or ");
  return {std::move(description), [choices = std::move(choices)](const ConfigNode& node) {
            return replace_scalar(node, match_choice(node, choices, "value"));
          }};
}

ValueType list_of(ValueType element_type) {
  std::string description = "list of " + element_type.description;
  return {std::move(description), [element_type = std::move(element_type)](const ConfigNode& node) {
            ConfigNode list{
                .type = ConfigNode::Type::list, .location = node.location, .key = node.key};
            list.children = node.is_list() ? node.children : std::vector{node};
            if (list.children.empty()) node.throw_error("the list is empty");
            for (ConfigNode& child : list.children) {
              child.key = node.key;
              child = element_type.resolve(child);
            }
            return list;
          }};
}

ValueType set_of(ValueType element_type) {
  const ValueType list_type = list_of(std::move(element_type));
  return {list_type.description, [list_type](const ConfigNode& node) {
            ConfigNode resolved = list_type.resolve(node);
            std::set<std::string> seen;
            for (const ConfigNode& child : resolved.children) {
              const std::string value = to_flow_yaml(child);
              if (!seen.insert(value).second)
                child.throw_error(fmt::format("duplicate value '{}'", value));
            }
            return resolved;
          }};
}

ValueType map_of(ValueType value_type) {
  std::string description = "map of " + value_type.description;
  return {std::move(description), [value_type = std::move(value_type)](const ConfigNode& node) {
            if (!node.is_map() && !node.is_null()) node.throw_invalid_value("a map");
            ConfigNode map{
                .type = ConfigNode::Type::map, .location = node.location, .key = node.key};
            for (const ConfigNode& child : node.children)
              map.set(child.key, value_type.resolve(child));
            return map;
          }};
}

ValueType object(Options options) {
  std::string description = "map with keys " + join(get_names(options));
  return {std::move(description), [options = std::move(options)](const ConfigNode& node) {
            return resolve(node, options, fmt::format("'{}'", node.key));
          }};
}

ValueType optional(ValueType type) {
  return {std::move(type.description),
          [resolve_value = std::move(type.resolve)](const ConfigNode& node) {
            return node.is_null() ? node : resolve_value(node);
          }};
}

ValueType or_keyword(ValueType type, std::string keyword) {
  std::string description = fmt::format("{}, or {}", type.description, keyword);
  return {std::move(description), [resolve_value = std::move(type.resolve),
                                   keyword = std::move(keyword)](const ConfigNode& node) {
            return to_lower(node.scalar) == keyword ? replace_scalar(node, keyword)
                                                    : resolve_value(node);
          }};
}

ValueType single_or_list(ValueType single_type, ValueType list_type) {
  std::string description =
      fmt::format("{}; or {}", single_type.description, list_type.description);
  return {std::move(description), [single_type = std::move(single_type),
                                   list_type = std::move(list_type)](const ConfigNode& node) {
            return (node.is_list() ? list_type : single_type).resolve(node);
          }};
}

}  // namespace accepts
}  // namespace ballast
