#pragma once

#include <ballast/core/numeric.hpp>

#include <span>
#include <vector>

namespace ballast {

/// A bin index is one byte: the number of the column's thresholds that lie below the value.
inline constexpr size_t max_threshold_count = 255;

/// Options for choosing the bin thresholds of a feature.
struct BinningOptions {
  size_t max_count = max_threshold_count;  ///< Ignored unless `explicit_thresholds` is empty.
  std::vector<float> explicit_thresholds;
  /// Values with a smaller relative gap differ only by rounding, and share a bin.
  float min_relative_gap = 0;
};

/// Returns increasing bin thresholds for `values`. Unless they are explicit, they are midpoints of
/// adjacent distinct values: of every gap if `binning.max_count` allows, otherwise of the widest
/// gap in each of `max_count` equal ranges of gaps.
std::vector<float> compute_bin_thresholds(std::span<const float> values,
                                          const BinningOptions& binning);

}  // namespace ballast
