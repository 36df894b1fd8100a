#include <ballast/core/error.hpp>
#include <ballast/measure/edge_attributes.hpp>
#include <ballast/pipeline/stages/graph_attributes.hpp>
#include <ballast/pipeline/stages/stage_helpers.hpp>

#include <algorithm>
#include <cmath>

namespace ballast::stages {

AttributeSelection::AttributeSelection(const Channel& channel, const StringVector& requested_names,
                                       Owner owner)
    : owner_(owner) {
  const StringVector available =
      owner == Owner::vertex ? list_vertex_axes(channel.axes) : list_edge_axes(channel.axes);
  for (const std::string& name : requested_names) {
    const auto found = std::ranges::find(available, name);
    if (found == available.end()) continue;
    names.push_back(name);
    axes_.push_back(static_cast<size_t>(found - available.begin()));
  }
}

// Readers store NaN for an invalid or missing attribute instead of throwing, because the pipeline
// may not use it.
Measure AttributeSelection::extract(const Graph& graph) const {
  const bool is_edge = owner_ == Owner::edge;
  Measure values = project(is_edge ? graph.edge_attributes : graph.attributes, axes_);
  for (size_t i = 0; i < values.coordinates.size(); ++i) {
    if (std::isfinite(values.coordinates[i])) continue;
    const std::string& name = names[i % names.size()];
    if (is_edge) {
      const Edge edge = graph.get_edges()[i / names.size()];
      throw InputError(
          "the attribute '{}' is required, but is missing or not finite on the edge between the "
          "vertices {} and {}, counted from 0",
          name, edge.low, edge.high);
    }
    throw InputError(
        "the vertex attribute '{}' is required, but its file is invalid; the note on the dataset "
        "gives the line and the cause",
        name);
  }
  return values;
}

StringVector parse_attribute_names(const ConfigNode& option, const Channel& channel) {
  StringVector names;
  if (option.is_null()) return names;
  for (const size_t axis : find_axes(option, channel)) names.push_back(channel.axes[axis]);
  return names;
}

Channel drop_edge_axes(Channel channel) {
  channel.axes = list_vertex_axes(channel.axes);
  return channel;
}

DoubleVector compute_degrees(const Graph& graph) {
  const std::vector<size_t> degrees = graph.compute_degrees();
  return {degrees.begin(), degrees.end()};
}

}  // namespace ballast::stages
