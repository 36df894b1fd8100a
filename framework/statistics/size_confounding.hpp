#pragma once

#include <ballast/statistics/splits.hpp>

#include <optional>

namespace ballast {

/// The granularity of an item's masses reveals its point count, even at total mass 1. If the point
/// count separates a stratum of `items` from the others, returns the maximum count to which
/// subsampling removes the difference. `point_counts` is indexed by item index.
std::optional<size_t> find_common_point_count(std::span<const LabelledItem> items,
                                              std::span<const size_t> point_counts);

/// Returns whether, within each stratum, the items with more points are clearly more spread out.
/// That is true of solid objects, such as molecules, whose point count measures their size. It is
/// false of samples from a distribution. `variances` holds the variance of each item's points.
bool does_spread_grow_with_point_count(std::span<const LabelledItem> items,
                                       std::span<const size_t> point_counts,
                                       std::span<const double> variances);

/// Returns whether the mean of `contrasts` clearly differs from 0 in some strata. A contrast
/// compares two parts of a series, and is symmetric about 0 for a stationary process.
bool is_mean_contrast_nonzero(std::span<const LabelledItem> items,
                              std::span<const double> contrasts);

}  // namespace ballast
