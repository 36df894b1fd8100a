#pragma once

#include <ballast/representations/barcode.hpp>
#include <ballast/representations/sampled_function.hpp>

#include <optional>

namespace ballast {

/// For a persistence image, use Ordinate::persistence and a `weight_function` that vanishes on the
/// diagonal. For the weighted Gaussian form, use such a function with Ordinate::death. For the
/// scale-space form, set `is_mirrored`.
struct HeatMapOptions {
  Grid x;  ///< The pixel grid of the birth axis.
  Grid y;  ///< The pixel grid of the ordinate axis.
  Ordinate ordinate = Ordinate::death;
  double bandwidth = 1;  ///< The standard deviation of the Gaussian density.
  /// The truncation radius of the Gaussian, in pixels from the pixel that contains the point.
  std::optional<size_t> kernel_size;
  /// If not empty, replaces the Gaussian: a square matrix of odd size, with one row per y, centred
  /// on the pixel that contains the point.
  DoubleVector filter;
  WeightFunction weight_function = make_length_weight(0);
  bool is_mirrored = false;  ///< Each bar (b, d) also adds the negated weight at (d, b).
  bool erase_below_diagonal = false;
};

/// Returns the sum of one kernel per finite bar, evaluated at the pixel centres.
SampledFunction compute_heat_map(const Barcode& barcode, const HeatMapOptions& options);

}  // namespace ballast
