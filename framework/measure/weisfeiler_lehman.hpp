#pragma once

#include <ballast/measure/graph.hpp>

namespace ballast {

/// Returns the counting measure of the Weisfeiler-Lehman colours at each depth from 1 to
/// `max_depth`. `vertex_labels` and `edge_labels` have one point per vertex and per edge, unless
/// their dimension is 0. A point is a vertex's labels, its degree, and a 24-bit hash of its colour.
/// The hash depends only on the labelled neighbourhood, so it is comparable across graphs, and
/// single precision represents it exactly. It is part of the model format.
std::vector<Measure> compute_colour_measures(const Graph& graph, const Measure& vertex_labels,
                                             const Measure& edge_labels, size_t max_depth);

}  // namespace ballast
