#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/ensemble.hpp>

namespace ballast {

struct TrainingSet;

/// An uncalibrated ensemble whose features are the columns of a matrix.
struct ScoredEnsemble {
  Ensemble ensemble;
  /// Row-major, rows x outputs: the raw scores of the trees that saw neither a row nor its group.
  DoubleVector out_of_sample_scores;
};

/// The defaults of the model `trees`.
EnsembleOptions get_default_forest_options();
EnsembleOptions get_default_boosting_options();

/// Fits extremely randomised trees, with out-of-bag scores. A raw score is a class frequency, the
/// frequency of class 1 minus 0.5, or the regression value. Collective.
ScoredEnsemble fit_forest(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                          const EnsembleOptions& options, size_t tree_count);

/// Boosts `fold_count` >= 2 folds until their pooled validation loss is flat, and returns the mean
/// of their models. Collective.
ScoredEnsemble fit_boosted_trees(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                                 const EnsembleOptions& options, size_t max_round_count,
                                 size_t fold_count);

}  // namespace ballast
