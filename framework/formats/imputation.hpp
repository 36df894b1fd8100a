#pragma once

#include <ballast/measure/measure.hpp>

namespace ballast {

/// Fills the NaN values of one `axis` of `series` by linear interpolation in the sorted `times`, or
/// in the step index if `times` is empty. Leading and trailing NaNs take the nearest value. Returns
/// false if all values are NaN.
bool interpolate_axis(Measure& series, size_t axis, std::span<const long double> times);

/// Returns the points of `series` that have no NaN coordinate, each with weight 1.
Measure drop_incomplete_points(const Measure& series);

}  // namespace ballast
