#pragma once

#include <ballast/learning/objective.hpp>

// A generalised linear model whose few features are whole matrices of raw scores.
namespace ballast {

struct BlendProblem {
  Objective objective;
  DoubleVector targets;
  DoubleVector weights;  ///< in units of one independent observation
  /// The raw scores of a constant predictor, one per output. They get a coefficient of any sign,
  /// which corrects the class frequencies that the features imply. All 0 in regression.
  DoubleVector baseline_scores;
  /// The probability that the labels are smoothed by, so that separable scores stay finite.
  double smoothing = 0;
  double noise_variance = 1;  ///< of the regression targets
};

struct BlendFeature {
  DoubleVector scores;  ///< row-major, rows x outputs
  /// The coefficient has a gamma prior with this mode, and this shape minus 1.
  double prior_mode = 1;
  double prior_strength = 1;
};

struct Blend {
  DoubleVector coefficients;  ///< one per feature; positive
  double baseline_coefficient = 0;
};

/// Returns the maximum a posteriori coefficients. The problem is convex.
Blend fit_blend(const BlendProblem& problem, std::span<const BlendFeature> features);

}  // namespace ballast
