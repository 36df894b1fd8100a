#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>

namespace ballast {

/// Bins `values` by the thresholds of `compute_bin_thresholds`. Small counts
/// and the zeros of sparse columns are not sorted.
BinnedFeatureMatrix::Column bin_values(std::span<const float> values,
                                       const BinningOptions& binning);

}  // namespace ballast
