#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/graph.hpp>

namespace ballast::stages {

/// Some of the vertex attributes, or of the edge attributes, of a graph's channel.
struct AttributeSelection {
  enum class Owner { vertex, edge };

  /// Selects the attributes of `owner` among `requested_names`, which are axes of `channel`.
  AttributeSelection(const Channel& channel, const StringVector& requested_names, Owner owner);

  /// Returns the selected attributes of each vertex or edge. Throws an InputError if one is missing
  /// or not finite.
  [[nodiscard]] Measure extract(const Graph& graph) const;

  StringVector names;

 private:
  Owner owner_;
  std::vector<size_t> axes_;
};

/// Returns the axes of `channel` that `option` names: none if it is null, and all if it is a
/// keyword.
StringVector parse_attribute_names(const ConfigNode& option, const Channel& channel);

/// Returns `channel` without the axes of its edge attributes.
Channel drop_edge_axes(Channel channel);

DoubleVector compute_degrees(const Graph& graph);

}  // namespace ballast::stages
