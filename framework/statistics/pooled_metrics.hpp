#pragma once

#include <ballast/core/data_tree.hpp>

#include <optional>
#include <span>

namespace ballast {

using MetricValues = std::map<std::string, double>;

/// The predictions for the test items of one fold. Classes are represented by their index.
struct FoldPredictions {
  DoubleVector y_true;
  DoubleVector y_pred;
  DoubleVector y_baseline;  ///< The predictions of a constant model.
  DoubleVector scores;      ///< Row-major, items x classes; empty in regression.
};

struct MetricOptions {
  size_t class_count = 0;  ///< 0 in regression
  std::optional<size_t> positive_class;
};

/// A metric that the predictions leave undefined is NaN.
MetricValues compute_metrics(const FoldPredictions& predictions, const MetricOptions& options);

struct PooledMetrics {
  MetricValues values;
  /// For each fold, the delete-one-fold jackknife pseudo-values, shifted so that their mean is the
  /// pooled value. For a metric that is a mean over items, and folds of equal size, they equal the
  /// per-fold values.
  std::vector<MetricValues> pseudovalues;
};

/// Computes the metrics of the concatenated predictions of one repeat. `roc_auc` is the mean over
/// the folds if it is defined in each, since the scores of different models are not on a common
/// scale.
PooledMetrics pool_folds(std::span<const FoldPredictions> folds, const MetricOptions& options);

/// Whether the metric changes with the choice of the positive class.
bool depends_on_positive_class(const std::string& metric);

}  // namespace ballast
