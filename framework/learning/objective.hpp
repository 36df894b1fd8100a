#pragma once

#include <ballast/core/data_tree.hpp>

#include <span>

namespace ballast {

/// Maps raw scores (the sums of the trees' leaf values) to predictions. Regression has one output,
/// the value. Binary classification has one, the log-odds of class 1. Multiclass classification has
/// one per class, the logits of a softmax.
class Objective {
 public:
  /// A `class_count` of 0 means regression.
  explicit Objective(size_t class_count) : class_count_(class_count) {}

  [[nodiscard]] size_t get_class_count() const { return class_count_; }
  [[nodiscard]] size_t get_output_count() const { return class_count_ > 2 ? class_count_ : 1; }

  /// Returns the training target of output `output_index`: `target` in regression, and its one-hot
  /// encoding in classification.
  [[nodiscard]] double encode_target(double target, size_t output_index) const {
    return class_count_ == 0                                                     ? target
           : target == static_cast<double>(class_count_ == 2 ? 1 : output_index) ? 1
                                                                                 : 0;
  }

  /// Writes the expected encoded targets for `raw_scores` to `predictions`, using the identity,
  /// sigmoid or softmax.
  void apply_inverse_link(std::span<const double> raw_scores, std::span<double> predictions) const;
  /// Returns the raw scores that `apply_inverse_link` maps to `predictions`.
  [[nodiscard]] DoubleVector apply_link(DoubleVector predictions) const;
  [[nodiscard]] DoubleVector compute_probabilities(std::span<const double> raw_scores) const;
  /// Returns the regression value, or the index of the most probable class.
  [[nodiscard]] double predict_value(std::span<const double> raw_scores) const;
  /// Returns the cross-entropy, or half the squared error, of the output of `apply_inverse_link`.
  [[nodiscard]] double compute_loss(std::span<const double> predictions, double target) const;
  /// Returns what a raw score is: "value", "log-odds" or "logit".
  [[nodiscard]] const char* get_score_name() const {
    return class_count_ == 0 ? "value" : (class_count_ == 2 ? "log-odds" : "logit");
  }

 private:
  size_t class_count_;
};

/// Raw scores for items that the trees were not trained on.
struct HeldOutPredictions {
  DoubleVector raw_scores;  ///< Row-major, items x outputs.
  DoubleVector targets;
  DoubleVector weights;
};

struct Calibration {
  double scale = 1;  ///< The multiplier of the raw scores: the inverse temperature.
  double loss = infinity;
};

/// Temperature scaling: finds the scale that minimises the cross-entropy on `held_out`. As in Platt
/// scaling, the targets are smoothed with one pseudo-count per class, so the scale is finite even
/// if all predictions are correct. In regression the scale is 1 and the loss is the squared error.
Calibration fit_calibration(const Objective& objective, const HeldOutPredictions& held_out);

}  // namespace ballast
