#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/topology/diagram.hpp>

namespace ballast {

/// Returns the Vietoris-Rips persistence diagrams of dimensions 0 to `max_dimension`, in diameters.
/// Edges longer than `threshold` are excluded, so bars alive at `threshold` are infinite. Weights
/// are ignored. Throws InputError, before building the complex, if it would be too large.
Diagrams compute_rips_diagrams(const Measure& cloud, size_t max_dimension,
                               double threshold = infinity);
Diagrams compute_rips_diagrams(const DistanceMatrix& distances, size_t max_dimension,
                               double threshold = infinity);

}  // namespace ballast
