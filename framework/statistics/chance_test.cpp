#include <ballast/statistics/chance_test.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The terms are the doubly centred indicators of a correct prediction, divided by the class size.
// Their sum is proportional to the balanced accuracy minus its value under independence.
DoubleVector compute_agreement_terms(const FoldPredictions& predictions, size_t class_count) {
  const size_t item_count = predictions.y_true.size();
  DoubleVector terms(item_count);
  for (size_t k = 0; k < class_count; ++k) {
    const auto label = static_cast<double>(k);
    const double true_fraction =
        divide_as_double(std::ranges::count(predictions.y_true, label), item_count);
    const double predicted_fraction =
        divide_as_double(std::ranges::count(predictions.y_pred, label), item_count);
    for (size_t i = 0; i < item_count && true_fraction > 0; ++i) {
      terms[i] += ((predictions.y_true[i] == label ? 1 / true_fraction : 0) - 1) *
                  ((predictions.y_pred[i] == label ? 1 : 0) - predicted_fraction);
    }
  }
  return terms;
}

DoubleVector compute_error_reductions(const FoldPredictions& predictions) {
  DoubleVector terms(predictions.y_true.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    terms[i] = std::pow(predictions.y_true[i] - predictions.y_baseline[i], 2) -
               std::pow(predictions.y_true[i] - predictions.y_pred[i], 2);
  }
  return terms;
}

}  // namespace

double compute_baseline_relative_score(const FoldPredictions& predictions, size_t class_count) {
  if (class_count == 0) {
    const auto compute_error = [&](const DoubleVector& values) {
      return compute_regression_errors(predictions.y_true, values).root_mean_squared_error;
    };
    const double baseline_error = compute_error(predictions.y_baseline);
    return baseline_error > 0 ? 1 - std::pow(compute_error(predictions.y_pred) / baseline_error, 2)
                              : not_a_number;
  }
  ConfusionMatrix confusion(class_count);
  for (size_t i = 0; i < predictions.y_true.size(); ++i) {
    confusion.add(static_cast<size_t>(predictions.y_true[i]),
                  static_cast<size_t>(predictions.y_pred[i]));
  }
  return confusion.compute_balanced_accuracy();
}

ChanceTest run_chance_test(const FoldPredictions& predictions, std::span<const size_t> groups,
                           size_t class_count, bool is_cross_validated) {
  if (groups.empty()) return {};
  const DoubleVector terms = class_count == 0 ? compute_error_reductions(predictions)
                                              : compute_agreement_terms(predictions, class_count);
  std::map<size_t, double> group_sums;
  for (size_t i = 0; i < terms.size(); ++i) group_sums[groups[i]] += terms[i];
  double sum = 0;
  double variance = 0;
  for (const auto& [group, group_sum] : group_sums) {
    sum += group_sum;
    variance += (is_cross_validated ? 2 : 1) * group_sum * group_sum;
  }
  const auto tested_class_count = std::ranges::count_if(make_iota(class_count), [&](size_t k) {
    return std::ranges::contains(predictions.y_true, static_cast<double>(k));
  });
  return {groups.size(), compute_baseline_relative_score(predictions, class_count),
          class_count == 0 ? 0 : divide_as_double(1, tested_class_count),
          variance > 0 ? std::erfc(sum / std::sqrt(2 * variance)) / 2 : 1};
}

}  // namespace ballast
