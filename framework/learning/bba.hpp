#pragma once

#include <ballast/learning/adaboost_model.hpp>
#include <ballast/regions/centred_regions.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// The defaults are in the declaration of the model `bba`.
struct BbaOptions {
  CentredRegionOptions candidates;
  BinningOptions binning;
  size_t round_count = 0;
  size_t centres_per_round = 0;
  double subsample = 0;  ///< The fraction of the items that each round searches on.
  MulticlassStrategy multiclass{};
  size_t searched_region_count = 0;  ///< The maximum number of candidates from a supervised search.
  RegionSamplerOptions half_spaces;  ///< Further candidates, which every round searches.

  /// Returns the number of points per channel from which centres and radii are estimated.
  [[nodiscard]] size_t get_sample_size() const;
};

/// Fits the paper's "best balls aggregator": AdaBoost with Algorithm 1 as the weak learner.
/// Collective.
AdaBoostModel fit_bba(const TrainingSet& training_set, const BbaOptions& options);

}  // namespace ballast
