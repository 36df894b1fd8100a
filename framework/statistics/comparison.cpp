#include <ballast/core/random.hpp>
#include <ballast/statistics/comparison.hpp>
#include <ballast/statistics/metrics.hpp>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace ballast {
namespace {

PairedTestResult run_t_test(double mean, double variance_of_mean, size_t sample_size) {
  const double standard_error = std::sqrt(variance_of_mean);
  if (sample_size < 2 || !std::isfinite(mean + standard_error)) return {mean};
  // Mathematically equal differences of ratios can differ by rounding error.
  if (standard_error <= 1e-12 * std::abs(mean))
    return {mean, not_a_number, mean == 0 ? 1 : not_a_number};
  const boost::math::students_t distribution(static_cast<double>(sample_size - 1));
  return {mean, standard_error * quantile(distribution, 0.975),
          2 * cdf(distribution, -std::abs(mean) / standard_error)};
}

}  // namespace

PairedTestResult run_corrected_resampled_t_test(std::span<const double> differences,
                                                double test_train_ratio) {
  const auto [mean, stddev, count] = compute_mean_and_stddev(differences);
  return run_t_test(mean, (divide_as_double(1, count) + test_train_ratio) * stddev * stddev, count);
}

PairedTestResult run_paired_t_test(std::span<const double> differences,
                                   std::span<const size_t> groups) {
  const double mean = compute_mean_and_stddev(differences).mean;
  std::map<size_t, double> residuals;
  for (size_t i = 0; i < differences.size(); ++i) residuals[groups[i]] += differences[i] - mean;
  double sum_of_squares = 0;
  for (const auto& [group, residual] : residuals) sum_of_squares += residual * residual;
  const size_t group_count = residuals.size();
  return run_t_test(mean,
                    divide_as_double(group_count, group_count - 1) * sum_of_squares /
                        std::pow(differences.size(), 2),
                    group_count);
}

double compute_t_inflation(size_t degrees_of_freedom, double confidence) {
  const double probability = (1 + confidence) / 2;
  return quantile(boost::math::students_t(static_cast<double>(degrees_of_freedom)), probability) /
         quantile(boost::math::normal(), probability);
}

DoubleVector apply_holm_correction(const DoubleVector& p_values) {
  std::vector<size_t> order = make_iota(p_values.size());
  std::erase_if(order, [&](size_t i) { return std::isnan(p_values[i]); });
  std::ranges::sort(order, {}, [&](size_t i) { return p_values[i]; });
  DoubleVector adjusted = p_values;
  double running_max = 0;
  for (size_t remaining_count = order.size(); const size_t i : order)
    adjusted[i] = running_max =
        std::clamp(p_values[i] * static_cast<double>(remaining_count--), running_max, 1.0);
  return adjusted;
}

}  // namespace ballast
