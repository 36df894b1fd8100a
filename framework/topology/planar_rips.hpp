#pragma once

#include <ballast/topology/diagram.hpp>

#include <optional>

namespace ballast {

/// Returns the Rips bars of dimensions 0 and 1 of `cloud`, which has one or two axes, and whose
/// points are distinct, sorted, and scaled by `normalise_scale`. Returns nullopt if a hole has so
/// many boundary points that a method for general metrics is faster.
std::optional<std::vector<Bars>> compute_planar_rips_bars(const Measure& cloud);

}  // namespace ballast
