#pragma once

#include <ballast/core/numeric.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

/// Accumulates the Lp norm of a piecewise function, for p in [1, infinity].
class NormAccumulator {
 public:
  explicit NormAccumulator(double p) : p_(p) {}

  /// Adds a piece that equals `value` on a set of size `measure`.
  void add(double value, double measure = 1) {
    const double magnitude = std::abs(value);
    total_ =
        p_ == infinity ? std::max(total_, magnitude) : total_ + measure * compute_power(magnitude);
  }

  /// Adds a piece that is linear from `start_value` to `end_value` on an interval of length
  /// `width`.
  void add_segment(double start_value, double end_value, double width) {
    if (p_ == 2) {
      total_ += width *
                (start_value * start_value + start_value * end_value + end_value * end_value) *
                (1.0 / 3);
      return;
    }
    const double low = std::min(std::abs(start_value), std::abs(end_value));
    const double high = std::max(std::abs(start_value), std::abs(end_value));
    if (p_ == infinity || high == 0) return add(high);
    if (start_value * end_value < 0) {
      total_ += width * (compute_power(low) * low + compute_power(high) * high) /
                ((p_ + 1) * (low + high));
    } else if (p_ == 1 || high - low < 1e-5 * high) {
      // The closed form below suffers cancellation on a nearly constant segment, where the midpoint
      // rule is equally accurate.
      add((low + high) / 2, width);
    } else {
      total_ += width * (compute_power(high) * high - compute_power(low) * low) /
                ((p_ + 1) * (high - low));
    }
  }

  [[nodiscard]] double get_value() const {
    return p_ == infinity ? total_ : p_ == 2 ? std::sqrt(total_) : std::pow(total_, 1 / p_);
  }

 private:
  [[nodiscard]] double compute_power(double x) const {
    return p_ == 1 ? x : p_ == 2 ? x * x : std::pow(x, p_);
  }

  double p_;
  double total_ = 0;
};

/// Returns the mean of f g over a segment, for linear f and g with endpoint values `f0`, `f1` and
/// `g0`, `g1`.
inline double compute_mean_product(double f0, double f1, double g0, double g1) {
  return ((f0 + f1) * (g0 + g1) + (f0 * g0 + f1 * g1)) * (1.0 / 6);
}

}  // namespace ballast
