#pragma once

#include <ballast/measure/graph.hpp>

namespace ballast {

/// Returns, for each vertex, the mean of `values` over its neighbours. An isolated vertex keeps its
/// value.
std::vector<double> compute_neighbour_means(const Graph& graph, std::span<const double> values);

/// Returns, for each vertex, the fraction of pairs of its neighbours that are adjacent, or 0 if its
/// degree is below 2.
std::vector<double> compute_clustering_coefficients(const Graph& graph);

}  // namespace ballast
