#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/outliers.hpp>

namespace ballast {

/// Returns grid lines: half at quantiles, for the dense part, and half evenly spaced over
/// `inliers`, for the tails. Outliers get additional lines. Each line is the midpoint of two
/// consecutive values, so that rounding moves no point across it.
DoubleVector make_grid_lines(const DoubleVector& sorted_values, ValueRange inliers, size_t count);

}  // namespace ballast
