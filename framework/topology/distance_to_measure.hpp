#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/measure/transforms.hpp>

namespace ballast {

/// Returns, for each k in `neighbour_counts` and each query, the root mean square distance to the k
/// nearest points of `cloud`, or to all points if it has fewer than k. `cloud` must not be empty.
/// Weights are ignored.
std::vector<std::vector<double>> compute_distance_to_measure(
    const Measure& cloud, const Measure& queries, std::span<const size_t> neighbour_counts);

/// Evaluates the distance to measure on a grid with `nodes_per_axis` nodes on each axis, including
/// both ends of `bounding_box`. An empty `cloud` gives empty images.
std::vector<Image> compute_distance_to_measure(const Measure& cloud,
                                               const BoundingBox& bounding_box,
                                               size_t nodes_per_axis,
                                               std::span<const size_t> neighbour_counts);

}  // namespace ballast
