#pragma once

#include <ballast/learning/objective.hpp>
#include <ballast/regions/region.hpp>
#include <ballast/statistics/chance_test.hpp>

namespace ballast {

/// The outcome of the validation folds with which a learner chose the size of its model.
struct InternalValidation {
  ChanceTest chance_test;
  /// The regions that each fold selected; empty if the learner does not repeat its search.
  std::vector<std::vector<Region>> fold_regions;
};

/// `groups` has an entry for each row of `held_out`, which pools `fold_count` folds.
ChanceTest test_held_out_predictions(const Objective& objective, const HeldOutPredictions& held_out,
                                     std::span<const size_t> groups, size_t fold_count);

/// Flattens `fold_regions` into numbers, for a ReplayLog.
DoubleVector pack_fold_regions(std::span<const std::vector<Region>> fold_regions);
std::vector<std::vector<Region>> unpack_fold_regions(std::span<const double> values,
                                                     const Channels& channels);

}  // namespace ballast
