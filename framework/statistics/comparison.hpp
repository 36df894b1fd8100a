#pragma once

#include <ballast/core/data_tree.hpp>

#include <span>

namespace ballast {

/// The result of a two-sided t test that paired differences have mean 0. `half_width` and `p_value`
/// are NaN if the differences are constant, except that `p_value` is 1 if they are all 0.
struct PairedTestResult {
  double difference = not_a_number;
  double half_width = not_a_number;  ///< The half-width of the 95% confidence interval.
  double p_value = not_a_number;
};

/// Nadeau and Bengio's corrected resampled t test on the score `differences` of J splits. Training
/// sets overlap, so the variance of the mean is estimated as (1/J + test_train_ratio) s^2.
PairedTestResult run_corrected_resampled_t_test(std::span<const double> differences,
                                                double test_train_ratio);

/// The paired t test on the per-item `differences` of one split. It uses the cluster-robust
/// variance, so items with the same id in `groups` may be dependent.
PairedTestResult run_paired_t_test(std::span<const double> differences,
                                   std::span<const size_t> groups);

/// Returns the ratio of the Student's t quantile to the normal quantile for a two-sided interval.
double compute_t_inflation(size_t degrees_of_freedom, double confidence);

/// Returns `p_values` adjusted for multiple testing by Holm's method. NaN entries are skipped.
DoubleVector apply_holm_correction(const DoubleVector& p_values);

}  // namespace ballast
