#include <ballast/regions/linear_filter.hpp>

#include <algorithm>
#include <functional>

namespace ballast {

double LinearFilter::compute_constant_gain() const {
  return is_differenced ? 0 : std::ranges::fold_left(taps, 0.0, std::plus());
}

double LinearFilter::project(std::span<const double> point) const {
  double sum = 0;
  for (size_t i = 0; i < axes.size(); ++i) sum += coefficients[i] * point[axes[i]];
  return sum;
}

// This function and the next sum differences from the mean, so that a large offset of the series
// adds no rounding error.
double LinearFilter::compute_response(const Measure& series, std::span<const double> mean_point,
                                      size_t step) const {
  if (is_pointwise()) return taps[0] * project(series.get_point(step));
  const double mean = project(mean_point);
  double response = 0;
  for (size_t k = 0; k < taps.size(); ++k) {
    // A negative index wraps around to a large one.
    const size_t index = step + static_cast<size_t>(get_tap_offset(k));
    if (index >= series.size() || (is_differenced && index == 0)) continue;
    response += taps[k] * (project(series.get_point(index)) -
                           (is_differenced ? project(series.get_point(index - 1)) : mean));
  }
  return response + compute_constant_gain() * mean;
}

DoubleVector LinearFilter::compute_responses(const Measure& series) const {
  const std::ptrdiff_t step_count = std::ssize(series.weights);
  DoubleVector input(series.size());
  for (size_t t = 0; t < input.size(); ++t) input[t] = project(series.get_point(t));
  if (is_pointwise()) {
    for (double& value : input) value *= taps[0];
    return input;
  }
  const double mean = is_differenced ? 0 : project(compute_mean_point(series));
  for (size_t t = input.size(); t-- > 0;)
    input[t] -= is_differenced ? input[t - (t > 0 ? 1 : 0)] : mean;
  DoubleVector responses(series.size());
  for (size_t k = 0; k < taps.size(); ++k) {
    const std::ptrdiff_t offset = get_tap_offset(k);
    const double tap = taps[k];
    const std::ptrdiff_t end = std::min(step_count, step_count - offset);
    for (std::ptrdiff_t t = std::max<std::ptrdiff_t>(0, -offset); t < end; ++t)
      responses[t] += tap * input[t + offset];
  }
  const double constant_response = compute_constant_gain() * mean;
  for (double& response : responses) response += constant_response;
  return responses;
}

DoubleVector compute_mean_point(const Measure& series) {
  DoubleVector mean_point(series.dimension);
  for (size_t axis = 0; axis < series.dimension && series.size() > 0; ++axis) {
    const double origin = series.get_point(0)[axis];
    double sum = 0;
    for (size_t t = 0; t < series.size(); ++t) sum += series.get_point(t)[axis] - origin;
    mean_point[axis] = origin + sum / static_cast<double>(series.size());
  }
  return mean_point;
}

}  // namespace ballast
