#pragma once

#include <ballast/core/numeric.hpp>

#include <span>
#include <vector>

namespace ballast {

/// Counts of true class (row) against predicted class (column). A metric that the counts leave
/// undefined, such as the sensitivity for a class with no test item, is NaN.
class ConfusionMatrix {
 public:
  explicit ConfusionMatrix(size_t class_count)
      : class_count_(class_count), counts_(class_count * class_count) {}

  void add(size_t true_class, size_t predicted_class) {
    ++counts_.at(true_class * class_count_ + predicted_class);
  }

  [[nodiscard]] const std::vector<size_t>& get_counts() const { return counts_; }
  [[nodiscard]] double compute_accuracy() const;
  /// Returns the mean sensitivity (recall) over the classes that have test items.
  [[nodiscard]] double compute_balanced_accuracy() const;
  [[nodiscard]] double compute_sensitivity(size_t positive_class) const;
  [[nodiscard]] double compute_specificity(size_t positive_class) const;
  [[nodiscard]] double compute_f1(size_t positive_class) const;
  /// Returns the mean of the per-class F1 scores, weighted by support.
  [[nodiscard]] double compute_weighted_f1() const;

 private:
  [[nodiscard]] size_t count_true_positives(size_t k) const {
    return counts_[k * class_count_ + k];
  }
  [[nodiscard]] size_t count_actual(size_t k) const;
  [[nodiscard]] size_t count_predicted(size_t k) const;
  [[nodiscard]] size_t count_total() const;

  size_t class_count_;
  std::vector<size_t> counts_;
};

/// Returns the probability that a positive item scores above a negative one, with ties counted as
/// 1/2; NaN if either list is empty.
double compute_roc_auc(std::span<const double> positive_scores,
                       std::vector<double> negative_scores);

/// Returns the macro average of the one-versus-all ROC AUCs. `scores` is row-major, items x
/// classes.
double compute_macro_roc_auc(std::span<const size_t> y_true, std::span<const double> scores,
                             size_t class_count);

struct RegressionErrors {
  double root_mean_squared_error = 0;
  double mean_absolute_error = 0;
  double r_squared = 0;  ///< NaN if the true values are all equal
};

RegressionErrors compute_regression_errors(std::span<const double> y_true,
                                           std::span<const double> y_pred);

struct MeanAndStddev {
  double mean = not_a_number;
  double stddev = not_a_number;  ///< the sample standard deviation; NaN for a single value
  size_t count = 0;
};

/// NaN entries of `values` are ignored.
MeanAndStddev compute_mean_and_stddev(std::span<const double> values);

}  // namespace ballast
