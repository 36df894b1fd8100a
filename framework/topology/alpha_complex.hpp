#pragma once

#include <ballast/topology/diagram.hpp>

namespace ballast {

/// Returns the bars of dimensions 0 to `max_dimension`, in squared radii, of GUDHI's alpha complex.
/// `cloud` may have any dimension.
std::vector<Bars> compute_alpha_bars(const Measure& cloud, size_t max_dimension);

}  // namespace ballast
