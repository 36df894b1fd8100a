#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

double compute_fold_roc_auc(const FoldPredictions& predictions, size_t class_count) {
  if (predictions.scores.empty()) return not_a_number;
  std::vector<size_t> y_true;
  for (const double value : predictions.y_true) y_true.push_back(static_cast<size_t>(value));
  return compute_macro_roc_auc(y_true, predictions.scores, class_count);
}

MetricValues compute_regression_metrics(const FoldPredictions& predictions) {
  const RegressionErrors errors = compute_regression_errors(predictions.y_true, predictions.y_pred);
  return {{"mae", errors.mean_absolute_error},
          {"r2", errors.r_squared},
          {"rmse", errors.root_mean_squared_error},
          {"rmse_of_mean", compute_regression_errors(predictions.y_true, predictions.y_baseline)
                               .root_mean_squared_error}};
}

// Returns the ROC AUC of each fold, or an empty vector if it is undefined in a non-empty fold.
DoubleVector compute_fold_roc_aucs(std::span<const FoldPredictions> folds, size_t class_count) {
  DoubleVector aucs;
  for (const FoldPredictions& fold : folds) {
    aucs.push_back(compute_fold_roc_auc(fold, class_count));
    if (std::isnan(aucs.back()) && !fold.y_true.empty()) return {};
  }
  return aucs;
}

}  // namespace

MetricValues compute_metrics(const FoldPredictions& predictions, const MetricOptions& options) {
  if (options.class_count == 0) return compute_regression_metrics(predictions);
  ConfusionMatrix confusion(options.class_count);
  size_t baseline_correct_count = 0;
  for (size_t i = 0; i < predictions.y_true.size(); ++i) {
    confusion.add(static_cast<size_t>(predictions.y_true[i]),
                  static_cast<size_t>(predictions.y_pred[i]));
    baseline_correct_count += predictions.y_baseline[i] == predictions.y_true[i] ? 1 : 0;
  }
  MetricValues metrics{
      {"accuracy", confusion.compute_accuracy()},
      {"balanced_accuracy", confusion.compute_balanced_accuracy()},
      {"f1_weighted", confusion.compute_weighted_f1()},
      {"roc_auc", compute_fold_roc_auc(predictions, options.class_count)},
      {"majority_accuracy", divide_as_double(baseline_correct_count, predictions.y_true.size())}};
  if (const auto positive_class = options.positive_class) {
    metrics.insert({{"f1", confusion.compute_f1(*positive_class)},
                    {"sensitivity", confusion.compute_sensitivity(*positive_class)},
                    {"specificity", confusion.compute_specificity(*positive_class)}});
  }
  return metrics;
}

PooledMetrics pool_folds(std::span<const FoldPredictions> folds, const MetricOptions& options) {
  const DoubleVector fold_aucs = compute_fold_roc_aucs(folds, options.class_count);
  const auto compute_metrics_excluding = [&](const FoldPredictions* excluded_fold) {
    FoldPredictions concatenated;
    for (const FoldPredictions& fold : folds) {
      if (&fold == excluded_fold) continue;
      concatenated.y_true.append_range(fold.y_true);
      concatenated.y_pred.append_range(fold.y_pred);
      concatenated.y_baseline.append_range(fold.y_baseline);
      if (fold_aucs.empty()) concatenated.scores.append_range(fold.scores);
    }
    return compute_metrics(concatenated, options);
  };
  PooledMetrics pooled{compute_metrics_excluding(nullptr), std::vector<MetricValues>(folds.size())};
  if (folds.size() == 1) pooled.pseudovalues = {pooled.values};

  std::map<std::string, DoubleVector> replicates;
  for (const FoldPredictions& fold : folds.first(folds.size() > 1 ? folds.size() : 0)) {
    for (const auto& [name, value] :
         fold.y_true.empty() ? pooled.values : compute_metrics_excluding(&fold))
      replicates[name].push_back(fold.y_true.empty() ? not_a_number : value);
  }
  for (const auto& [name, values] : replicates) {
    const MeanAndStddev summary = compute_mean_and_stddev(values);
    for (size_t f = 0; f < folds.size(); ++f) {
      pooled.pseudovalues[f][name] =
          pooled.values[name] +
          (static_cast<double>(summary.count) - 1) * (summary.mean - values[f]);
    }
  }
  if (!fold_aucs.empty()) pooled.values["roc_auc"] = compute_mean_and_stddev(fold_aucs).mean;
  for (size_t f = 0; f < fold_aucs.size(); ++f) pooled.pseudovalues[f]["roc_auc"] = fold_aucs[f];
  return pooled;
}

bool depends_on_positive_class(const std::string& metric) {
  return metric == "f1" || metric == "sensitivity" || metric == "specificity";
}

}  // namespace ballast
