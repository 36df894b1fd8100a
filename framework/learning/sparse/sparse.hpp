#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/sparse/sparse_model.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// Of more random candidates than this, `fit_sparse` keeps so many by screening.
inline constexpr size_t max_sparse_candidate_count = 4500;

/// From so many items, refining a box costs more than the rest of a step, and is left to the end.
inline constexpr size_t large_sparse_item_count = 1000;

struct SparseOptions {
  RegionSamplerOptions candidates;
  size_t max_region_count;
  /// Whether validation chooses the number of regions and calibrates the probabilities.
  bool use_early_stopping;
  bool balances_classes;
};

/// Fits a linear or logistic model on the masses of a few regions, found by search. Collective.
SparseModel fit_sparse(const TrainingSet& training_set, const SparseOptions& options);

struct SparseSelectionOptions {
  size_t max_region_count = 10;
  /// The maximum number of axes that a searched box bounds. If 0, there is no search and no
  /// refinement of bounds, and the regions are columns of the matrix.
  size_t searched_axis_count = 0;
  bool use_early_stopping = true;
  bool balances_classes = false;
};

struct SparseFit {
  SparseModel model;
  /// Cross-validated raw scores on the scale of `model`: row-major, rows x outputs. Empty without
  /// early stopping.
  DoubleVector held_out_scores;
  InternalValidation validation;
};

/// Like `fit_sparse`, but the candidates are `regions`, whose masses are the first columns of
/// `matrix`. To bound the cost, each fold screens the columns and subsamples the rows of a large
/// matrix. It does not call `training_set.on_validation`. Collective.
SparseFit fit_sparse_on_matrix(const BinnedFeatureMatrix& matrix, const RegionSpace& space,
                               std::span<const Region> regions, const TrainingSet& training_set,
                               const SparseSelectionOptions& options);

}  // namespace ballast
