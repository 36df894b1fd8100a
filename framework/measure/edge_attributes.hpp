#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/graph.hpp>

// The axes of a graph's channel name both its vertex attributes and its edge attributes. The names
// of the latter start with `edge_axis_prefix`.
namespace ballast {

inline constexpr std::string_view edge_axis_prefix = "edge.";

StringVector list_vertex_axes(const StringVector& axes);
StringVector list_edge_axes(const StringVector& axes);
/// Returns `edge.attribute1`, `edge.attribute2`, ...
StringVector make_default_edge_axes(size_t dimension);

/// Whether `axis` holds categories by default: `label`, `label2`, ..., `edge.label`, ...
bool is_label_axis(std::string_view axis);

/// Sets the edge attributes of `graph`, which was constructed from `edges`. Point i of `values`
/// belongs to `edges[i]`. An edge that is listed several times gets the lexicographically smallest
/// of its points, which does not depend on the order of the edges or vertices.
void set_edge_attributes(Graph& graph, std::span<const Edge> edges, const Measure& values);

/// Rearranges the edge attributes of `graph` from the axes `actual` to the axes `expected`. An
/// attribute that the graph lacks becomes NaN, which is an error only in a stage that reads it.
void conform_edge_attributes(Graph& graph, const StringVector& actual,
                             const StringVector& expected);

/// Returns the counting measure of the edges. A point is the `vertex_values` of the two endpoints,
/// in lexicographic order, and then the `edge_values` of the edge. Either dimension may be 0.
Measure compute_edge_measure(const Graph& graph, const Measure& vertex_values,
                             const Measure& edge_values);

}  // namespace ballast
