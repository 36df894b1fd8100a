#include <ballast/core/data_tree.hpp>
#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/size_confounding.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace ballast {

// A gap g between two distribution functions lets a threshold on the point count reach a balanced
// accuracy of (1 + g) / 2. Subsampling reduces accuracy, so it requires a gap that is both large
// and significant.
std::optional<size_t> find_common_point_count(std::span<const LabelledItem> items,
                                              std::span<const size_t> point_counts) {
  constexpr double min_confounding_gap = 0.3;
  constexpr double max_remaining_gap = 0.1;
  constexpr double significance_level = 0.02;
  std::map<size_t, std::vector<size_t>> strata_by_count;
  std::map<size_t, size_t> stratum_sizes;
  for (const LabelledItem& item : items) {
    strata_by_count[point_counts[item.item_index]].push_back(item.stratum);
    ++stratum_sizes[item.stratum];
  }
  if (stratum_sizes.size() < 2) return std::nullopt;

  std::optional<size_t> common_count;
  for (const auto& [stratum, size] : stratum_sizes) {
    const size_t other_size = items.size() - size;
    // Kolmogorov-Smirnov, with Bonferroni's correction for more than two strata.
    const double critical_gap =
        std::sqrt(std::log(divide_as_double(2 * (stratum_sizes.size() - 1), significance_level)) /
                  2 * (divide_as_double(1, size) + divide_as_double(1, other_size)));
    std::optional<size_t> first_differing_count;
    size_t cumulative_count = 0;
    size_t other_cumulative_count = 0;
    for (const auto& [count, strata] : strata_by_count) {
      for (const size_t item_stratum : strata)
        ++(item_stratum == stratum ? cumulative_count : other_cumulative_count);
      const double gap = std::abs(divide_as_double(cumulative_count, size) -
                                  divide_as_double(other_cumulative_count, other_size));
      if (gap > max_remaining_gap && !first_differing_count) first_differing_count = count;
      if (first_differing_count && gap > std::max(min_confounding_gap, critical_gap))
        common_count =
            std::min(common_count.value_or(SIZE_MAX), std::max<size_t>(*first_differing_count, 1));
    }
  }
  return common_count;
}

bool does_spread_grow_with_point_count(std::span<const LabelledItem> items,
                                       std::span<const size_t> point_counts,
                                       std::span<const double> variances) {
  // The logarithm of the variance of fewer points is biased.
  constexpr size_t min_point_count = 10;
  // The variance of a solid in three dimensions grows with the power 2/3 of its point count.
  constexpr double min_exponent = 0.3;
  constexpr double min_correlation = 0.5;
  constexpr double min_z_score = 4;
  struct Logarithms {
    DoubleVector counts;
    DoubleVector variances;
  };
  std::map<size_t, Logarithms> strata;
  for (const auto& [index, stratum, group] : items) {
    if (point_counts[index] < min_point_count || !std::isnormal(variances[index])) continue;
    strata[stratum].counts.push_back(std::log(static_cast<double>(point_counts[index])));
    strata[stratum].variances.push_back(std::log(variances[index]));
  }
  double count_scatter = 0;
  double variance_scatter = 0;
  double joint_scatter = 0;
  size_t degrees_of_freedom = 0;
  for (const auto& [stratum, logarithms] : strata) {
    const double mean_count = compute_mean_and_stddev(logarithms.counts).mean;
    const double mean_variance = compute_mean_and_stddev(logarithms.variances).mean;
    for (size_t i = 0; i < logarithms.counts.size(); ++i) {
      const double count = logarithms.counts[i] - mean_count;
      const double variance = logarithms.variances[i] - mean_variance;
      count_scatter += count * count;
      variance_scatter += variance * variance;
      joint_scatter += count * variance;
    }
    degrees_of_freedom += logarithms.counts.size() - 1;
  }
  if (count_scatter < 1e-9 || joint_scatter <= min_exponent * count_scatter) return false;
  const double correlation = joint_scatter / std::sqrt(count_scatter * variance_scatter);
  return correlation > min_correlation &&
         correlation * std::sqrt(static_cast<double>(degrees_of_freedom)) > min_z_score;
}

bool is_mean_contrast_nonzero(std::span<const LabelledItem> items,
                              std::span<const double> contrasts) {
  constexpr double min_z_score = 3.5;
  struct Moments {
    double sum = 0;
    double sum_of_squares = 0;
  };
  std::map<size_t, Moments> strata;
  for (const auto& [index, stratum, group] : items) {
    if (!std::isnormal(contrasts[index])) continue;
    strata[stratum].sum += contrasts[index];
    strata[stratum].sum_of_squares += contrasts[index] * contrasts[index];
  }
  if (strata.empty()) return false;
  // Under random signs, each term has mean 1, and tails no heavier than a chi-squared variable's.
  double mean_term = 0;
  for (const auto& [stratum, moments] : strata)
    mean_term +=
        divide_as_double(moments.sum * moments.sum / moments.sum_of_squares, strata.size());
  // The approximation of Wilson and Hilferty.
  const double variance = divide_as_double(2, 9 * strata.size());
  return std::cbrt(mean_term) > 1 - variance + min_z_score * std::sqrt(variance);
}

}  // namespace ballast
