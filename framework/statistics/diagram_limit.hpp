#pragma once

#include <ballast/measure/measure.hpp>

// The paper's Theorem 3.7. The Cech diagram H_k of n points, sampled from a density f on a manifold
// of dimension d, is scaled by 1 / r and its mass divided by n^(k+2) r^(d(k+1)). If n r^d -> 0 and
// that divisor diverges, the mass in a rectangle converges to a constant times the integral of
// f^(k+2).

namespace ballast {

/// The interval [low, high).
struct HalfOpenInterval {
  double low = 0;
  double high = infinity;

  [[nodiscard]] bool contains(double value) const { return low <= value && value < high; }
};

struct DiagramLimit {
  size_t homology_dimension = 0;  ///< k
  size_t manifold_dimension = 0;  ///< d
  double rate = 0;                ///< r = n^-rate
  HalfOpenInterval births;        ///< in units of r
  HalfOpenInterval deaths;

  /// Returns the rate at which the theorem balances bias and variance.
  [[nodiscard]] double compute_optimal_rate() const;
  /// The mass converges for rates strictly between `compute_min_rate()` and `compute_max_rate()`.
  [[nodiscard]] double compute_min_rate() const;
  [[nodiscard]] double compute_max_rate() const;

  /// Returns the rescaled mass in `births` x `deaths`. `diagram` comes from a cloud of
  /// `point_count` points, and its filtration values are radii.
  [[nodiscard]] double compute_rescaled_mass(const Measure& diagram, double point_count) const;
  /// Returns the constant for k = 0: half the volume of the shell in which a neighbour causes a
  /// death in `deaths`.
  [[nodiscard]] double compute_h0_constant() const;
};

}  // namespace ballast
