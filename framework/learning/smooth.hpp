#pragma once

#include <ballast/learning/adaboost_model.hpp>

namespace ballast {

/// The number of points per channel from which the initial balls are chosen.
inline constexpr size_t smooth_sample_size = 5000;

/// The defaults are in the declaration of the model `smooth`.
struct SmoothOptions {
  size_t round_count = 0;  ///< AdaBoost rounds; 1 runs Algorithm 2 without boosting.
  size_t restart_count = 0;
  size_t step_count = 0;
  size_t batch_size = 0;  ///< Items per step, sampled by their boosting weights.
  double learning_rate = 0;
  MulticlassStrategy multiclass{};
};

/// Fits AdaBoost with Algorithm 2 as the weak learner. Collective.
AdaBoostModel fit_smooth(const TrainingSet& training_set, const SmoothOptions& options);

}  // namespace ballast
