#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/topology/diagram.hpp>

// Reference implementations, which call GUDHI and Eigen directly.

namespace ballast::oracle {

/// Returns the bars of Ord0, Rel1, Ext0 and Ext1, in that order.
std::vector<Bars> compute_extended_bars(const Graph& graph, std::span<const double> values);

std::vector<double> compute_heat_kernel_signature(const Graph& graph, double time);

std::vector<double> compute_eigenvalues(const Graph& graph);

std::vector<Bars> compute_rips_bars(const DistanceMatrix& distances, size_t max_dimension,
                                    double threshold);

std::vector<Bars> compute_cubical_bars(const Image& image);

}  // namespace ballast::oracle
