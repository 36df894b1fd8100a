#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/graph.hpp>

// Functions on the vertices of a graph whose cost is linear in its edges. No bit of their results
// depends on the order of the vertices.
namespace ballast {

/// Returns, for each h in `hop_counts`, the finite `values` after h rounds of averaging over each
/// vertex and its neighbours.
std::vector<DoubleVector> propagate_values(const Graph& graph, std::span<const double> values,
                                           std::span<const size_t> hop_counts);

/// The degrees of each vertex's neighbours; all 0 at an isolated vertex.
struct NeighbourDegrees {
  DoubleVector minimum;
  DoubleVector maximum;
  DoubleVector stddev;
};

NeighbourDegrees compute_neighbour_degrees(const Graph& graph);

/// Returns, for each vertex, the largest k such that it is in a subgraph of minimum degree k.
DoubleVector compute_core_numbers(const Graph& graph);

/// Returns, for each vertex, the vertex count of its connected component.
DoubleVector compute_component_sizes(const Graph& graph);

}  // namespace ballast
