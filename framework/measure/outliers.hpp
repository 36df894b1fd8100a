#pragma once

#include <ballast/measure/measure.hpp>

// Outliers are a small fraction of values, separated from the rest by a wide gap. A heavy tail
// without such a gap has no outliers, so statistics of its inliers equal those of all values.
// Inputs must be finite; weights are ignored.
namespace ballast {

/// A gap is wide if the deviation after it exceeds the one before it by this factor.
inline constexpr double outlier_gap_ratio = 4;

struct ValueRange {
  double low = infinity;
  double high = -infinity;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
};

/// Returns the minimum and maximum of the inliers, which are at least about 90% of `values`.
ValueRange find_inlier_range(std::span<const double> values);

/// Partitions points at the wide gaps in their distances to the median, in the maximum norm. The
/// first shell holds the inliers, and is the whole sample if there are no outliers.
std::vector<Measure> split_into_shells(const Measure& sample);

}  // namespace ballast
