#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/measure.hpp>
#include <ballast/statistics/pairwise.hpp>

// The empirical Rademacher complexity of the functions "mass in a ball" on N measures:
//
//     R = E max over balls B of |sum of sign_i measure_i(B)| / N

namespace ballast {

/// Returns a matrix with `item_count` rows whose columns are all 2^item_count sign vectors.
Matrix enumerate_signs(size_t item_count);
/// Returns a matrix with `item_count` rows whose columns are `draw_count` random sign vectors.
Matrix sample_signs(size_t item_count, size_t draw_count, Seed seed);

/// Returns random points of `sample` with Gaussian noise added. The noise scales range from far
/// below the width of the sample to far above it, where a ball approximates a half-space.
Measure sample_perturbed_centres(const Measure& sample, size_t centre_count, Seed seed);

/// Returns, for each column of `signs`, the maximum in R over the closed balls of every radius
/// around `centres`. A point at infinity lies in no ball. Collective; `measures` must be replicated
/// on all ranks.
DoubleVector compute_max_ball_correlations(const Communicator& communicator,
                                           std::span<const Measure> measures,
                                           const Measure& centres, const Matrix& signs,
                                           const ProgressCallback& on_progress = {});

}  // namespace ballast
