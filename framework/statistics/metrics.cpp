#include <ballast/core/summation.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

double divide_or_nan(size_t numerator, size_t denominator) {
  return denominator == 0 ? not_a_number : divide_as_double(numerator, denominator);
}

}  // namespace

size_t ConfusionMatrix::count_actual(size_t k) const {
  return std::reduce(counts_.data() + k * class_count_, counts_.data() + (k + 1) * class_count_);
}

size_t ConfusionMatrix::count_predicted(size_t k) const {
  size_t count = 0;
  for (size_t true_class = 0; true_class < class_count_; ++true_class)
    count += counts_[true_class * class_count_ + k];
  return count;
}

size_t ConfusionMatrix::count_total() const { return std::reduce(counts_.begin(), counts_.end()); }

double ConfusionMatrix::compute_accuracy() const {
  size_t correct_count = 0;
  for (size_t k = 0; k < class_count_; ++k) correct_count += count_true_positives(k);
  return divide_or_nan(correct_count, count_total());
}

double ConfusionMatrix::compute_balanced_accuracy() const {
  std::vector<double> sensitivities(class_count_);
  for (size_t k = 0; k < class_count_; ++k) sensitivities[k] = compute_sensitivity(k);
  return compute_mean_and_stddev(sensitivities).mean;
}

double ConfusionMatrix::compute_sensitivity(size_t positive_class) const {
  return divide_or_nan(count_true_positives(positive_class), count_actual(positive_class));
}

double ConfusionMatrix::compute_specificity(size_t positive_class) const {
  const size_t negative_count = count_total() - count_actual(positive_class);
  return divide_or_nan(
      negative_count - (count_predicted(positive_class) - count_true_positives(positive_class)),
      negative_count);
}

double ConfusionMatrix::compute_f1(size_t positive_class) const {
  return divide_or_nan(2 * count_true_positives(positive_class),
                       count_actual(positive_class) + count_predicted(positive_class));
}

double ConfusionMatrix::compute_weighted_f1() const {
  double sum = 0;
  for (size_t k = 0; k < class_count_; ++k) {
    if (count_actual(k) > 0) sum += compute_f1(k) * static_cast<double>(count_actual(k));
  }
  return sum / static_cast<double>(count_total());
}

double compute_roc_auc(std::span<const double> positive_scores,
                       std::vector<double> negative_scores) {
  std::ranges::sort(negative_scores);
  size_t doubled_u_statistic = 0;
  for (const double score : positive_scores) {
    const auto [first, last] = std::ranges::equal_range(negative_scores, score);
    doubled_u_statistic += (first - negative_scores.begin()) + (last - negative_scores.begin());
  }
  return divide_or_nan(doubled_u_statistic, 2 * positive_scores.size() * negative_scores.size());
}

double compute_macro_roc_auc(std::span<const size_t> y_true, std::span<const double> scores,
                             size_t class_count) {
  std::vector<double> aucs;
  for (size_t k = 0; k < class_count; ++k) {
    std::vector<double> positive_scores;
    std::vector<double> negative_scores;
    for (size_t i = 0; i < y_true.size(); ++i) {
      (y_true[i] == k ? positive_scores : negative_scores).push_back(scores[i * class_count + k]);
    }
    aucs.push_back(compute_roc_auc(positive_scores, std::move(negative_scores)));
  }
  return compute_mean_and_stddev(aucs).mean;
}

RegressionErrors compute_regression_errors(std::span<const double> y_true,
                                           std::span<const double> y_pred) {
  const double mean = compute_mean_and_stddev(y_true).mean;
  double sum_of_squares = 0;
  double absolute_error_sum = 0;
  double total_sum_of_squares = 0;
  for (size_t i = 0; i < y_true.size(); ++i) {
    sum_of_squares += std::pow(y_pred[i] - y_true[i], 2);
    absolute_error_sum += std::abs(y_pred[i] - y_true[i]);
    total_sum_of_squares += std::pow(y_true[i] - mean, 2);
  }
  const auto count = static_cast<double>(y_true.size());
  return {std::sqrt(sum_of_squares / count), absolute_error_sum / count,
          total_sum_of_squares > 0 ? 1 - sum_of_squares / total_sum_of_squares : not_a_number};
}

MeanAndStddev compute_mean_and_stddev(std::span<const double> values) {
  std::vector<double> valid_values;
  std::ranges::copy_if(values, std::back_inserter(valid_values),
                       [](double x) { return !std::isnan(x); });
  if (valid_values.empty()) return {};
  if (valid_values.size() == 1) return {valid_values[0], not_a_number, 1};
  // Rounding error in the mean would give equal values a non-zero standard deviation.
  if (std::ranges::min(valid_values) == std::ranges::max(valid_values))
    return {valid_values[0], 0, valid_values.size()};
  const double mean = sum_sequentially(valid_values) / static_cast<double>(valid_values.size());
  double sum_of_squares = 0;
  for (const double value : valid_values) sum_of_squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(sum_of_squares / static_cast<double>(valid_values.size() - 1)),
          valid_values.size()};
}

}  // namespace ballast
