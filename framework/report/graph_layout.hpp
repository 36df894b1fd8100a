#pragma once

#include <ballast/measure/graph.hpp>

namespace ballast {

/// Returns 2D coordinates for each vertex of `graph`, such that Euclidean distances approximate
/// shortest-path distances. Time and memory are quadratic in the vertex count.
Measure compute_graph_layout(const Graph& graph);

}  // namespace ballast
