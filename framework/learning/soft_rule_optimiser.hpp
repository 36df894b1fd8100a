#pragma once

// Algorithm 2 of the paper: fits a soft ball and a threshold by stochastic gradient descent.

#include <ballast/regions/shapes/soft_ball.hpp>
#include <ballast/statistics/matrix.hpp>

namespace ballast {

/// The probability of the positive class is sigmoid(slope * (mass - threshold)). The sign of
/// `slope` is the sign of the rule, and its magnitude adapts the sigmoid to the scale of the
/// masses.
struct SoftRule {
  size_t channel_index = 0;
  SoftBall ball;
  double threshold = 0;
  double slope = 1;
};

/// One row per item, in the layout of `PackedSoftBall::compute_mass_and_gradient`.
using SoftMasses = Matrix;

/// Returns the gradient of the mean cross-entropy for `labels` of +1 or -1. The parameter order is
/// threshold, slope, radius, log(scale), centre.
DoubleVector compute_loss_gradient(const SoftRule& rule, const SoftMasses& masses,
                                   std::span<const int> labels);

/// Optimises a `SoftRule` with Adam. The step sizes are relative to the size of the ball and the
/// standard deviation of its masses, so they are invariant to the scale of the data.
class SoftRuleOptimiser {
 public:
  /// Initialises the threshold to the mean of `masses`, and the slope from their covariance with
  /// `labels`.
  SoftRuleOptimiser(size_t channel_index, SoftBall ball, const SoftMasses& masses,
                    std::span<const int> labels);

  [[nodiscard]] const SoftRule& get_rule() const { return rule_; }
  /// Returns the absolute correlation of the initial masses with the labels, in [0, 1].
  [[nodiscard]] double get_initial_correlation() const { return initial_correlation_; }

  void step(const SoftMasses& masses, std::span<const int> labels, double learning_rate);

 private:
  SoftRule rule_;
  double initial_correlation_ = 0;
  double mass_stddev_ = 1;
  DoubleVector first_moments_;  // Exponential moving average of the gradient.
  DoubleVector second_moments_;
  double step_count_ = 0;
};

}  // namespace ballast
