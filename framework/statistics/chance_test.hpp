#pragma once

#include <ballast/statistics/pooled_metrics.hpp>

namespace ballast {

/// A one-sided test of the null hypothesis that held-out predictions are no better than chance.
struct ChanceTest {
  size_t item_count = 0;        ///< the number of predictions; 0 if there was no test
  double score = not_a_number;  ///< see `compute_baseline_relative_score`
  double chance_score = not_a_number;
  double p_value = not_a_number;

  [[nodiscard]] bool is_significant() const { return p_value <= 0.05; }
};

/// Returns the balanced accuracy or, if `class_count` is 0, the fraction of the squared error of
/// `y_baseline` that `y_pred` removes.
double compute_baseline_relative_score(const FoldPredictions& predictions, size_t class_count);

/// Tests that score with a self-normalised sum, in which the predictions with equal `groups` form
/// one term. `is_cross_validated` doubles the variance: if two items each train the model that
/// predicts the other, their errors are correlated.
ChanceTest run_chance_test(const FoldPredictions& predictions, std::span<const size_t> groups,
                           size_t class_count, bool is_cross_validated);

}  // namespace ballast
