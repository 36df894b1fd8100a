#pragma once

#include <ballast/core/random.hpp>
#include <ballast/learning/objective.hpp>
#include <ballast/learning/replay_log.hpp>
#include <ballast/learning/split_search.hpp>

namespace ballast {

struct TrainingSet;

/// The objective and the per-row training data that accompany a feature matrix.
struct BoostingProblem {
  Objective objective;
  std::span<const double> targets;
  DoubleVector weights;        ///< Their mean is 1.
  std::vector<size_t> groups;  ///< The rows of one group are subsampled together.
  ReplayLog replay_log;

  /// Returns whether `row` is in the subsample of `seed`, which has `fraction` of the groups.
  [[nodiscard]] bool is_in_bag(size_t row, Seed seed, double fraction) const {
    return Random(Seed(seed.get_value() + groups[row])).uniform() < fraction;
  }
  /// Returns the weighted mean of the encoded targets of `rows`.
  [[nodiscard]] DoubleVector compute_mean_targets(std::span<const RowIndex> rows) const;
  /// Appends `row` and its `raw_scores` to `held_out`.
  void append_prediction(size_t row, std::span<const double> raw_scores,
                         HeldOutPredictions& held_out) const;
};

/// `class_weights` may be empty. The result refers to the targets of `training_set`.
BoostingProblem make_boosting_problem(const TrainingSet& training_set,
                                      std::span<const double> class_weights = {});

/// Disjoint lists of rows, each in increasing order.
struct RowSplit {
  std::vector<RowIndex> training_rows;
  std::vector<RowIndex> validation_rows;
};

/// Returns up to `fold_count` stratified folds that keep groups intact and have rows on both sides.
std::vector<RowSplit> make_row_folds(const BoostingProblem& problem, size_t fold_count, Seed seed);

}  // namespace ballast
