#include <ballast/learning/soft_rule_optimiser.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Indices into the gradient vector.
constexpr size_t threshold_index = 0;
constexpr size_t slope_index = 1;
constexpr size_t radius_index = 2;
constexpr size_t log_scale_index = 3;
constexpr size_t centre_offset = 4;

constexpr size_t mass_column = PackedSoftBall::mass_index;

// Adds `factor` times one item's `mass_derivatives` to `sum`, which has the layout of the gradient.
void add_scaled_derivatives(DoubleVector& sum, std::span<const double> mass_derivatives,
                            double factor) {
  for (size_t p = radius_index; p < sum.size(); ++p)
    sum[p] += factor * mass_derivatives[PackedSoftBall::radius_derivative_index + p - radius_index];
}

}  // namespace

DoubleVector compute_loss_gradient(const SoftRule& rule, const SoftMasses& masses,
                                   std::span<const int> labels) {
  DoubleVector gradient(centre_offset + rule.ball.centre.size());
  const double item_weight = divide_as_double(1, masses.row_count);
  for (size_t i = 0; i < masses.row_count; ++i) {
    const double margin = masses(i, mass_column) - rule.threshold;
    const double logit_gradient =
        -item_weight * labels[i] / (1 + std::exp(labels[i] * rule.slope * margin));
    gradient[threshold_index] -= logit_gradient * rule.slope;
    gradient[slope_index] += logit_gradient * margin;
    add_scaled_derivatives(gradient, masses.get_row(i), logit_gradient * rule.slope);
  }
  return gradient;
}

SoftRuleOptimiser::SoftRuleOptimiser(size_t channel_index, SoftBall ball, const SoftMasses& masses,
                                     std::span<const int> labels)
    : rule_{channel_index, std::move(ball)},
      first_moments_(centre_offset + rule_.ball.centre.size()),
      second_moments_(first_moments_.size()) {
  const double item_weight = divide_as_double(1, masses.row_count);
  for (size_t i = 0; i < masses.row_count; ++i)
    rule_.threshold += item_weight * masses(i, mass_column);
  double variance = 0;
  double covariance = 0;
  for (size_t i = 0; i < masses.row_count; ++i) {
    variance += item_weight * std::pow(masses(i, mass_column) - rule_.threshold, 2);
    covariance += item_weight * labels[i] * (masses(i, mass_column) - rule_.threshold);
  }
  if (variance > 1e-200) mass_stddev_ = std::sqrt(variance);
  initial_correlation_ = std::abs(covariance) / mass_stddev_;
  rule_.slope = std::copysign(0.2 + 2 * initial_correlation_, covariance) / mass_stddev_;
}

void SoftRuleOptimiser::step(const SoftMasses& masses, std::span<const int> labels,
                             double learning_rate) {
  // Enlarging the ball increases the mass of every item. The threshold is reparameterised relative
  // to the mean mass, so that the updates of the ball only affect the separation of the classes.
  DoubleVector mean_mass_gradient(first_moments_.size());
  for (size_t i = 0; i < masses.row_count; ++i)
    add_scaled_derivatives(mean_mass_gradient, masses.get_row(i),
                           divide_as_double(1, masses.row_count));
  DoubleVector gradient = compute_loss_gradient(rule_, masses, labels);
  for (size_t p = radius_index; p < gradient.size(); ++p)
    gradient[p] += gradient[threshold_index] * mean_mass_gradient[p];

  SoftBall& ball = rule_.ball;
  const double ball_size = ball.radius + ball.scale;
  DoubleVector updates(gradient.size(), ball_size / std::sqrt(ball.centre.size()));
  updates[threshold_index] = mass_stddev_;
  updates[slope_index] = std::abs(rule_.slope) + 1 / mass_stddev_;
  updates[radius_index] = ball_size;
  updates[log_scale_index] = 1;
  ++step_count_;
  // Adam's bias correction for moment estimates that are initialised to 0.
  const double first_bias_correction = 1 - std::pow(0.9, step_count_);
  const double second_bias_correction = 1 - std::pow(0.99, step_count_);
  for (size_t p = 0; p < updates.size(); ++p) {
    const double scaled_gradient = gradient[p] * updates[p];
    first_moments_[p] = std::lerp(scaled_gradient, first_moments_[p], 0.9);
    second_moments_[p] = std::lerp(scaled_gradient * scaled_gradient, second_moments_[p], 0.99);
    const double rms_gradient = std::sqrt(second_moments_[p] / second_bias_correction);
    updates[p] *=
        -learning_rate * first_moments_[p] / first_bias_correction / (rms_gradient + 1e-9);
  }
  updates[radius_index] = std::max(updates[radius_index], -ball.radius);

  rule_.slope += updates[slope_index];
  rule_.threshold += updates[threshold_index];
  for (size_t p = radius_index; p < updates.size(); ++p)
    rule_.threshold += mean_mass_gradient[p] * updates[p];
  ball.radius += updates[radius_index];
  ball.scale *= std::exp(updates[log_scale_index]);
  for (size_t a = 0; a < ball.centre.size(); ++a) ball.centre[a] += updates[centre_offset + a];
}

}  // namespace ballast
