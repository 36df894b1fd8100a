#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/tree_model.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// The number of points per channel from which candidate regions are proposed.
inline constexpr size_t tree_sample_size = 20'000;

/// Each tree samples a small fraction of the features, so the most informative ones are duplicated.
inline constexpr size_t feature_copy_count = 64;

/// The defaults are in the declaration of the model `trees`.
struct TreeOptions {
  RegionSamplerOptions candidates;
  BinningOptions binning;
  /// The calibrated raw scores of the ensembles are averaged. Regions are refined for the first
  /// one.
  std::vector<EnsembleOptions> ensembles;
  size_t max_round_count = 0;
  /// Boosting first runs with a validation set, to select the round count and calibrate the raw
  /// scores, and then refits on all training items.
  bool use_early_stopping = false;
  /// The number of passes that add finer regions around those with high gain in a pilot fit.
  size_t refinement_count = 0;
  DoubleVector class_weights;  ///< If empty, every class has weight 1.
  /// Replaces `class_weights` by those that give every class the same total weight.
  bool balances_classes = false;
  /// The maximum number of candidates from a supervised search, which each validation fold repeats.
  size_t searched_region_count = 0;
};

/// Returns the number of validation folds of `fit_trees` on `item_count` ungrouped items.
size_t count_validation_folds(size_t item_count);

/// Fits gradient-boosted trees or a forest whose features are the masses in regions. Collective.
TreeModel fit_trees(const TrainingSet& training_set, const TreeOptions& options);

/// Fits the ensembles of `fit_trees` to arbitrary features in `matrix`, without region refinement.
Ensemble fit_ensemble(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                      const TreeOptions& options);

}  // namespace ballast
