#pragma once

#include <ballast/statistics/pairwise.hpp>
#include <ballast/statistics/splits.hpp>

namespace ballast {

/// Returns the mean of the rows of `matrix` that belong to `items`, or zeros if `items` is empty.
DoubleVector compute_mean_row(const Matrix& matrix, std::span<const LabelledItem> items);

/// Returns the `items` of each class.
std::vector<std::vector<LabelledItem>> group_by_class(std::span<const LabelledItem> items,
                                                      size_t class_count);

/// A simultaneous confidence band: at its confidence level, the true mean is within `half_width` of
/// `mean` in all coordinates.
struct ConfidenceBand {
  DoubleVector mean;
  double half_width = 0;
};

/// Returns, for each class, the bootstrap band of Chazal et al. for the mean of its rows. Whole
/// groups are resampled, and a single group gives an infinite band. The band is widened like a t
/// interval to correct for small group counts. Collective; the columns are partitioned among the
/// ranks.
std::vector<ConfidenceBand> compute_confidence_bands(
    const DistributedMatrix& matrix, std::span<const std::vector<LabelledItem>> items_by_class,
    double confidence, size_t resample_count, Seed seed, const ProgressCallback& on_progress = {});

}  // namespace ballast
