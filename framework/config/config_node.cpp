#include <ballast/config/config_node.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ballast {
namespace {

template <class Converter>
auto convert_children(const ConfigNode& list, Converter convert) {
  if (!list.is_list() && !list.is_null()) list.throw_invalid_value("a list");
  std::vector<std::remove_cvref_t<decltype((list.*convert)())>> values;
  values.reserve(list.children.size());
  for (const ConfigNode& child : list.children) values.push_back((child.*convert)());
  return values;
}

}  // namespace

std::string SourceLocation::to_string() const {
  return line == 0 ? source : fmt::format("{}:{}:{}", source, line, column);
}

ConfigNode ConfigNode::from_scalar(std::string scalar, SourceLocation location) {
  return {.type = Type::scalar, .location = std::move(location), .scalar = std::move(scalar)};
}

const ConfigNode* ConfigNode::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &ConfigNode::key);
  return is_map() && found != children.end() ? &*found : nullptr;
}

ConfigNode* ConfigNode::find(std::string_view name) {
  return const_cast<ConfigNode*>(std::as_const(*this).find(name));
}

StringVector ConfigNode::get_keys() const {
  StringVector names;
  for (const ConfigNode& child : children) names.push_back(child.key);
  return names;
}

ConfigNode& ConfigNode::set(const std::string& name, ConfigNode value) {
  type = Type::map;
  value.key = name;
  if (ConfigNode* entry = find(name)) return *entry = std::move(value);
  return children.emplace_back(std::move(value));
}

void ConfigNode::erase(std::string_view name) {
  std::erase_if(children, [&](const ConfigNode& child) { return child.key == name; });
}

const ConfigNode& ConfigNode::operator[](std::string_view name) const {
  const ConfigNode* entry = find(name);
  if (entry == nullptr) throw std::logic_error(fmt::format("option '{}' is not declared", name));
  return *entry;
}

const std::string& ConfigNode::as_string() const {
  if (!is_scalar()) throw_invalid_value("string");
  return scalar;
}

double ConfigNode::as_double() const {
  // YAML spells infinity with a dot.
  if (to_lower(scalar) == ".inf") return infinity;
  if (to_lower(scalar) == "-.inf") return -infinity;
  const auto value = parse_double(scalar);
  if (!value || std::isnan(*value)) throw_invalid_value("number");
  return *value;
}

std::int64_t ConfigNode::as_int64() const {
  std::int64_t parsed = 0;
  const char* const last = scalar.data() + scalar.size();
  const auto [end, error] = std::from_chars(scalar.data(), last, parsed);
  if (error == std::errc() && end == last) return parsed;
  const auto value = parse_double(scalar);  // 1e6, 10.0
  if (!value || *value != std::trunc(*value) || std::abs(*value) > 0x1p53) {
    throw_invalid_value("integer");
  }
  return static_cast<std::int64_t>(*value);
}

size_t ConfigNode::as_size() const {
  if (as_int64() < 0) throw_invalid_value("integer >= 0");
  return static_cast<size_t>(as_int64());
}

bool ConfigNode::as_bool() const {
  const std::string lowered = to_lower(scalar);
  if (lowered == "true" || lowered == "yes" || lowered == "on") return true;
  if (lowered == "false" || lowered == "no" || lowered == "off") return false;
  throw_invalid_value("true or false");
}

StringVector ConfigNode::as_strings() const {
  return convert_children(*this, &ConfigNode::as_string);
}
DoubleVector ConfigNode::as_doubles() const {
  return convert_children(*this, &ConfigNode::as_double);
}
std::vector<size_t> ConfigNode::as_sizes() const {
  return convert_children(*this, &ConfigNode::as_size);
}

void ConfigNode::throw_error(std::string_view cause) const {
  throw InputError("{}: {}{}{}", location.to_string(), key, key.empty() ? "" : ": ", cause);
}

void ConfigNode::throw_invalid_value(std::string_view expected) const {
  const std::string actual = is_scalar() ? fmt::format("'{}'", scalar)
                             : is_list() ? "a list"
                             : is_map()  ? "a map"
                                         : "null";
  throw_error(fmt::format("expected {}, got {}", expected, actual));
}

}  // namespace ballast
