#pragma once

#include <ballast/topology/diagram.hpp>

namespace ballast {

/// Returns the H0 and H1 bars of the sublevel sets of a row-major 2D image.
///
/// Comparison with its eight neighbours classifies each pixel as a minimum, a maximum, a saddle or,
/// in most cases, a regular point. Only the saddles are sorted. In increasing order they merge
/// sublevel components, which gives H0; in decreasing order they merge superlevel components, which
/// gives H1 by duality.
std::vector<Bars> compute_cubical_bars_2d(std::span<const double> values, size_t width);

}  // namespace ballast
