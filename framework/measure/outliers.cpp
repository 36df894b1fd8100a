#include <ballast/measure/outliers.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

constexpr size_t quantile_sample_size = 1000;
constexpr size_t max_shell_count = 4;
constexpr double min_inlier_fraction = 0.9;
// Bounds the inliers relative to the 99th percentile, where outliers form a chain of narrow gaps.
constexpr double max_tail_ratio = 32;

// The golden ratio keeps the subsample from aliasing with the number of points per item.
std::vector<double> subsample_values(std::span<const double> values) {
  if (values.size() <= quantile_sample_size) return {values.begin(), values.end()};
  std::vector<double> subsample(quantile_sample_size);
  for (size_t i = 0; i < subsample.size(); ++i) {
    const double phase = static_cast<double>(i) * std::numbers::phi;
    const double position = phase - static_cast<double>(static_cast<size_t>(phase));
    subsample[i] = values[static_cast<size_t>(position * static_cast<double>(values.size()))];
  }
  return subsample;
}

// Reorders `values`.
double select_quantile(std::vector<double>& values, double probability) {
  const auto rank = std::ceil(probability * static_cast<double>(values.size())) - 1;
  const auto selected = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, selected);
  return *selected;
}

std::vector<double> compute_deviations(std::span<const double> values) {
  std::vector<double> subsample = subsample_values(values);
  const double median = select_quantile(subsample, 0.5);
  std::vector<double> deviations(values.size());
  for (size_t i = 0; i < values.size(); ++i) deviations[i] = std::abs(values[i] - median);
  return deviations;
}

// Returns the last deviation before the first wide gap above `limit`, and at most `max_limit`.
double extend_to_gap(std::span<const double> deviations, double limit, double max_limit) {
  for (double previous = -1; previous < limit;) {
    previous = limit;
    const double bound = std::min(outlier_gap_ratio * previous, max_limit);
    for (const double deviation : deviations)
      limit = std::max(limit, deviation <= bound ? deviation : 0);
  }
  return limit;
}

double find_inlier_limit(std::span<const double> deviations) {
  std::vector<double> subsample = subsample_values(deviations);
  double limit = select_quantile(subsample, min_inlier_fraction);
  if (limit == 0) {
    // Sparse data: the values that differ from the median set the scale.
    subsample.clear();
    std::ranges::copy_if(deviations, std::back_inserter(subsample), std::identity());
    if (subsample.empty()) return 0;
    limit = select_quantile(subsample, 0.5);
  }
  return extend_to_gap(deviations, limit, max_tail_ratio * select_quantile(subsample, 0.99));
}

}  // namespace

ValueRange find_inlier_range(std::span<const double> values) {
  if (values.empty()) return {};
  const std::vector<double> deviations = compute_deviations(values);
  const double limit = find_inlier_limit(deviations);
  ValueRange range;
  for (size_t i = 0; i < values.size(); ++i) {
    if (deviations[i] <= limit)
      range = {std::min(range.low, values[i]), std::max(range.high, values[i])};
  }
  return range;
}

std::vector<Measure> split_into_shells(const Measure& sample) {
  if (sample.size() == 0) return {sample};
  std::vector<double> deviations(sample.size());
  for (size_t axis = 0; axis < sample.dimension; ++axis) {
    std::ranges::transform(deviations, compute_deviations(extract_column(sample, axis)),
                           deviations.begin(), std::ranges::max);
  }
  const double max_deviation = std::ranges::max(deviations);
  std::vector<double> limits{find_inlier_limit(deviations)};
  if (limits.back() == max_deviation) return {sample};
  while (limits.back() < max_deviation) {
    double next = max_deviation;
    for (const double deviation : deviations) {
      if (deviation > limits.back() && limits.size() + 1 < max_shell_count)
        next = std::min(next, deviation);
    }
    limits.push_back(extend_to_gap(deviations, next, infinity));
  }
  std::vector<Measure> shells(limits.size(), Measure{sample.dimension});
  for (size_t i = 0; i < sample.size(); ++i) {
    shells[std::ranges::lower_bound(limits, deviations[i]) - limits.begin()].add(
        sample.get_point(i), sample.weights[i]);
  }
  return shells;
}

}  // namespace ballast
