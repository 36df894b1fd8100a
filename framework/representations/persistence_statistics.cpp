#include <ballast/representations/persistence_statistics.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

constexpr size_t statistics_per_quantity = 9;

struct WeightedValue {
  double value;
  double weight;

  auto operator<=>(const WeightedValue&) const = default;
};

// Returns the midpoint of the interval on which the distribution function crosses `level`.
double compute_weighted_quantile(std::span<const WeightedValue> sorted_values, double total_weight,
                                 double level) {
  const double target_weight = level * total_weight;
  const double tolerance = 1e-12 * total_weight;
  double cumulative_weight = 0;
  for (size_t i = 0; i + 1 < sorted_values.size(); ++i) {
    cumulative_weight += sorted_values[i].weight;
    if (cumulative_weight > target_weight + tolerance) return sorted_values[i].value;
    if (cumulative_weight >= target_weight - tolerance)
      return std::midpoint(sorted_values[i].value, sorted_values[i + 1].value);
  }
  return sorted_values.back().value;
}

std::array<double, statistics_per_quantity> compute_weighted_statistics(
    std::vector<WeightedValue> values, double total_weight) {
  std::ranges::sort(values);
  double mean = 0;
  for (const auto& [value, weight] : values) mean += weight * value;
  mean /= total_weight;
  double variance = 0;
  for (const auto& [value, weight] : values) variance += weight * (value - mean) * (value - mean);
  const auto compute_quantile = [&](double level) {
    return compute_weighted_quantile(values, total_weight, level);
  };
  const double lower_quartile = compute_quantile(0.25);
  const double upper_quartile = compute_quantile(0.75);
  return {mean,
          std::sqrt(variance / total_weight),
          compute_quantile(0.5),
          upper_quartile - lower_quartile,
          values.back().value - values.front().value,
          compute_quantile(0.1),
          lower_quartile,
          upper_quartile,
          compute_quantile(0.9)};
}

}  // namespace

SampledFunction compute_persistence_statistics(const Barcode& barcode) {
  std::array<std::vector<WeightedValue>, 4> quantities;
  double total_weight = 0;
  for (const Bar& bar : barcode.get_finite_bars()) {
    const std::array values{bar.birth, bar.death, bar.get_midpoint(), bar.get_length()};
    for (size_t i = 0; i < values.size(); ++i) quantities[i].push_back({values[i], bar.weight});
    total_weight += bar.weight;
  }
  DoubleVector statistics;
  for (std::vector<WeightedValue>& values : quantities) {
    statistics.append_range(values.empty()
                                ? std::array<double, statistics_per_quantity>{}
                                : compute_weighted_statistics(std::move(values), total_weight));
  }
  statistics.push_back(total_weight);
  statistics.push_back(barcode.compute_entropy());
  return SampledFunction::from_vector(std::move(statistics));
}

}  // namespace ballast
