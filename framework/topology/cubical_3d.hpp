#pragma once

#include <ballast/topology/diagram.hpp>

namespace ballast {

/// Returns the H0 to H2 bars of the sublevel sets of a row-major volume with the given `shape`.
///
/// Each voxel matches the cells that enter the filtration with it, which gives a discrete gradient
/// (after Robins, Wood and Sheppard). Only the unmatched cells are sorted and paired.
std::vector<Bars> compute_cubical_bars_3d(std::span<const double> values,
                                          std::span<const size_t> shape);

}  // namespace ballast
