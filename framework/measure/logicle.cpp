#include <ballast/core/error.hpp>
#include <ballast/measure/logicle.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

// Returns the root d in (0, b] of 2 ln(d / b) + w (b + d), which is increasing in d.
double solve_logicle_decay_rate(double b, double w) {
  double low = 0;
  double high = b;
  while (true) {
    const double middle = (low + high) / 2;
    if (middle <= low || middle >= high) return high;
    (2 * std::log(middle / b) + w * (b + middle) < 0 ? low : high) = middle;
  }
}

}  // namespace

Logicle::Logicle(const Parameters& parameters) : parameters_(parameters) {
  const auto [top, width, decades, negative_decades] = parameters;
  if (2 * width > decades)
    throw InputError("'width' is {}, expected at most 'decades' / 2 = {}", width, decades / 2);
  if (negative_decades < -width || negative_decades > decades - 2 * width) {
    throw InputError("'negative_decades' is {}, expected a value in [{}, {}]", negative_decades,
                     0 - width, decades - 2 * width);
  }
  const double total_decades = decades + negative_decades;
  origin_ = (width + negative_decades) / total_decades;
  growth_rate_ = total_decades * std::numbers::ln10;
  decay_rate_ = solve_logicle_decay_rate(growth_rate_, width / total_decades);
  decay_weight_ = (growth_rate_ / decay_rate_) * (growth_rate_ / decay_rate_);
  amplitude_ = top / invert(1);
}

double Logicle::invert(double scaled_value) const {
  const double t = std::abs(scaled_value - origin_);
  const double magnitude =
      amplitude_ * (std::expm1(growth_rate_ * t) - decay_weight_ * std::expm1(-decay_rate_ * t));
  return scaled_value < origin_ ? -magnitude : magnitude;
}

double Logicle::apply(double value) const {
  const double target = std::abs(value) / amplitude_;
  if (!std::isfinite(target)) return value * target;
  // The inverse is convex for t >= 0, so both its tangent at 0 and its growing term give upper
  // bounds of t. Halley's method converges cubically from the lower of them.
  double t = std::min(target / (growth_rate_ + decay_weight_ * decay_rate_),
                      std::log1p(target) / growth_rate_);
  constexpr int max_iteration_count = 50;
  for (int iteration = 0; iteration < max_iteration_count; ++iteration) {
    const double growth = std::expm1(growth_rate_ * t);
    const double decay = std::expm1(-decay_rate_ * t);
    const double slope = growth_rate_ * (growth + 1) + decay_weight_ * decay_rate_ * (decay + 1);
    const double newton_step = (growth - decay_weight_ * decay - target) / slope;
    const double relative_curvature = growth_rate_ * growth_rate_ * ((growth - decay) / slope);
    const double step = newton_step / (1 - newton_step * relative_curvature / 2);
    t -= step;
    if (std::abs(step) * growth_rate_ <= 1e-5) break;
  }
  return value < 0 ? origin_ - t : origin_ + t;
}

}  // namespace ballast
