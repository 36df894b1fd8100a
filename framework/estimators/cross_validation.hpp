#pragma once

#include <ballast/estimators/evaluation.hpp>
#include <ballast/estimators/fit_model.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

namespace ballast {

/// The outcome of one train/test split.
struct FoldResult {
  Split split;
  Model model;                  ///< has no predictor if `split.test` is empty
  FoldPredictions predictions;  ///< for `split.test`
  DoubleVector score_by_round;  ///< the accuracy or, in regression, the RMSE after each round
  DataTree evidence;            ///< for `combine_fold_evidence`; empty if `model` has no evidence
};

/// Evaluates hyperparameter candidates on the splits that their option `evaluation` defines.
class CrossValidation {
 public:
  /// `candidates` and `items` must outlive this object. Throws an InputError if `items` cannot be
  /// split.
  CrossValidation(const Candidates& candidates, Labels labels, std::span<const ItemMetadata> items);
  CrossValidation(const CrossValidation&) = delete;
  CrossValidation& operator=(const CrossValidation&) = delete;

  [[nodiscard]] const Labels& get_labels() const { return labels_; }
  [[nodiscard]] const Evaluation& get_evaluation() const { return evaluation_; }
  [[nodiscard]] const MetricOptions& get_metric_options() const { return metric_options_; }

  /// Fits a model to the training items of one split, and predicts its test items. Collective.
  [[nodiscard]] FoldResult run_fold(const Context& context, const ItemSource& source, size_t repeat,
                                    size_t fold, const FitSettings& settings) const;

 private:
  [[nodiscard]] double predict_baseline(const Split& split) const;

  const Candidates& candidates_;
  Labels labels_;
  Evaluation evaluation_;  // refers to `labels_`
  MetricOptions metric_options_;
};

}  // namespace ballast
