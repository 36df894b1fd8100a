#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/distributed_items.hpp>
#include <ballast/parallel/progress.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// Returns an empty feature matrix with one row per item. Its binning does not separate masses that
/// differ only by rounding, such as the total masses of normalised measures.
BinnedFeatureMatrix make_mass_feature_matrix(const DistributedItems& items, BinningOptions binning);

/// Appends one column per region to `matrix`: each item's mass in that region. Masses do not depend
/// on the boosting weights, so they are computed once per fit.
void append_mass_features(BinnedFeatureMatrix& matrix, const DistributedItems& items,
                          const RegionSpace& space, std::span<const Region> regions,
                          const ProgressCallback& on_progress = {});

}  // namespace ballast
