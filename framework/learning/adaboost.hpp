#pragma once

#include <ballast/core/numeric.hpp>
#include <ballast/regions/region.hpp>

#include <functional>
#include <optional>

namespace ballast {

/// A decision stump on the mass in `region`. With `sign` +1 it predicts the positive class if the
/// mass exceeds `threshold`; with -1, if it does not.
struct MassRule {
  Region region;
  double threshold = 0;
  int sign = 1;
};

/// A decision stump and, for each item, whether its mass exceeds the threshold.
struct WeakClassifier {
  MassRule rule;
  std::vector<std::uint8_t> is_above;
};

/// Fits a decision stump to the sample `weights`, which sum to 1.
using WeakLearner = std::function<std::optional<WeakClassifier>(std::span<const double> weights,
                                                                size_t round_index)>;

struct WeightedStump {
  MassRule rule;
  size_t round_index = 0;
  double error = 0;  ///< The weighted training error in the round that selected the stump.
  double alpha = 0;  ///< AdaBoost coefficient: alpha = 0.5 ln((1 - error) / error).

  [[nodiscard]] double predict(double mass) const {
    return alpha * (mass > rule.threshold ? rule.sign : -rule.sign);
  }
};

/// Runs AdaBoost on `labels` of +1 and -1. A round whose weighted error is at least 1/2 adds no
/// stump, and a stump with zero error ends the fit. `initial_weights` are uniform if empty.
std::vector<WeightedStump> fit_adaboost(std::span<const int> labels, size_t round_count,
                                        const WeakLearner& weak_learner,
                                        DoubleVector initial_weights = {});

}  // namespace ballast
