#pragma once

#include <ballast/learning/boosting_problem.hpp>
#include <ballast/learning/scored_ensemble.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

struct ScoredForest : ScoredEnsemble {
  /// The rows that at least one tree held out. The others have the scores of a tree without splits.
  std::vector<RowIndex> scored_rows;
};

/// Returns the number of columns that a rank holds at a time for all `row_count` rows.
size_t compute_pool_size(size_t row_count, size_t column_count, double feature_fraction);

/// Fits `tree_count` extremely randomised trees to `rows.training_rows`, and scores the validation
/// rows or, if there are none, the out-of-bag rows. Collective: the ranks grow different trees.
ScoredForest build_forest(const BinnedFeatureMatrix& matrix, const BoostingProblem& problem,
                          const EnsembleOptions& options, const RowSplit& rows, size_t tree_count,
                          Seed seed, const ProgressCallback& on_progress);

}  // namespace ballast
