#pragma once

#include <ballast/measure/item.hpp>

// Conversions of a series or an image to a measure.

namespace ballast {

/// The coordinates that are appended to the values of each time step, in this order.
struct SeriesLiftOptions {
  std::vector<size_t> difference_lags;  ///< x(t) - x(t - lag), with x(t) = x(0) for t < 0
  std::vector<size_t> delay_lags;       ///< x(t - lag); steps with t < lag are dropped
  bool include_time = false;            ///< 0 at the first step, 1 at the last
};

Measure lift_series(const Measure& series, const SeriesLiftOptions& options);

/// Returns a measure with a point at the indices of each non-zero pixel, weighted by the pixel
/// value.
Measure make_pixel_measure(const Image& image);

}  // namespace ballast
