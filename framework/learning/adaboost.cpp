#include <ballast/core/summation.hpp>
#include <ballast/learning/adaboost.hpp>

#include <array>
#include <cmath>

namespace ballast {

std::vector<WeightedStump> fit_adaboost(std::span<const int> labels, size_t round_count,
                                        const WeakLearner& weak_learner,
                                        DoubleVector initial_weights) {
  // Reweighting gives the previous stump an error of exactly 1/2; the tolerance absorbs rounding.
  constexpr double max_error = 0.5 - 1e-9;
  std::vector<WeightedStump> stumps;
  DoubleVector weights = std::move(initial_weights);
  weights.resize(labels.size(), 1);
  const double total_weight = sum_sequentially(weights);
  for (double& weight : weights) weight /= total_weight;
  double total_alpha = 0;
  for (size_t round_index = 0; round_index < round_count; ++round_index) {
    const auto classifier = weak_learner(weights, round_index);
    if (!classifier) continue;
    const auto is_misclassified = [&](size_t i) {
      return (classifier->is_above[i] != 0) != (labels[i] == classifier->rule.sign);
    };
    // Every rank repeats the loops over the items. They are branchless: errors are unpredictable.
    double incorrect_weight = 0;
    double correct_weight = 0;
    for (size_t i = 0; i < labels.size(); ++i) {
      const double incorrect_term = weights[i] * static_cast<double>(is_misclassified(i));
      incorrect_weight += incorrect_term;
      correct_weight += weights[i] - incorrect_term;
    }
    const double error = incorrect_weight / (incorrect_weight + correct_weight);
    if (error >= max_error) continue;
    if (error < 1e-300) {
      // Alpha would be infinite; use a finite value that exceeds the sum of all earlier alphas.
      stumps.push_back(
          {classifier->rule, round_index, 0, total_alpha + std::log(2 * labels.size()) / 2});
      break;
    }
    stumps.push_back(
        {classifier->rule, round_index, error, std::log(correct_weight / incorrect_weight) / 2});
    total_alpha += stumps.back().alpha;
    // Equivalent to multiplying by exp(-+alpha) and normalising: the misclassified and the
    // correctly classified items each get total weight 1/2.
    const std::array divisors{2 * correct_weight, 2 * incorrect_weight};
    for (size_t i = 0; i < labels.size(); ++i) weights[i] /= divisors[is_misclassified(i) ? 1 : 0];
  }
  return stumps;
}

}  // namespace ballast
