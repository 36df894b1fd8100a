#include <ballast/config/grid_expander.hpp>
#include <ballast/config/yaml.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ballast {
namespace {

size_t estimate_node_bytes(const ConfigNode& node) {
  size_t bytes =
      sizeof(ConfigNode) + node.key.size() + node.scalar.size() + node.location.source.size();
  for (const ConfigNode& child : node.children) bytes += estimate_node_bytes(child);
  return bytes;
}

}  // namespace

std::vector<Combination> GridExpander::expand(const ConfigNode& axes, const ConfigNode& config) {
  constexpr double max_megabytes = 500;
  double combination_count = 1;
  size_t bytes_per_combination = estimate_node_bytes(config);
  for (const ConfigNode& axis : axes.children) {
    size_t max_value_bytes = 0;
    for (const ConfigNode& value : axis.children)
      max_value_bytes = std::max(max_value_bytes, estimate_node_bytes(value) + axis.key.size());
    combination_count *= static_cast<double>(axis.children.size());
    bytes_per_combination += 2 * max_value_bytes;
  }
  // `make_combinations` reports too many combinations, with a more specific message.
  if (combination_count > 1 && combination_count <= max_combination_count)
    total_bytes_ += combination_count * static_cast<double>(bytes_per_combination);
  if (total_bytes_ <= max_megabytes * 1e6) return make_combinations(axes);
  axes.throw_error(fmt::format("the expanded config would exceed {} MB; split it", max_megabytes));
}

std::string format_config_value(const ConfigNode& value) {
  return value.is_scalar() ? value.scalar : to_flow_yaml(value);
}

}  // namespace ballast
