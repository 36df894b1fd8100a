#pragma once

#include <ballast/topology/located_bar.hpp>

#include <optional>

namespace ballast {

/// Returns the Cech persistence diagrams of dimensions 0 to `max_dimension`, in radii. Weights are
/// ignored. Throws InputError if `cloud` has dimension above 3 and its triangulation would be too
/// large.
Diagrams compute_cech_diagrams(const Measure& cloud, size_t max_dimension);

/// Returns the individual bars of H0 and H1 with their birth and death simplices, or nullopt if
/// `cloud` is not planar.
std::optional<std::vector<LocatedBars>> compute_located_cech_bars(const Measure& cloud);

}  // namespace ballast
