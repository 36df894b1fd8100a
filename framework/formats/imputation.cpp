#include <ballast/formats/imputation.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

bool interpolate_axis(Measure& series, size_t axis, std::span<const long double> times) {
  const auto get_value = [&](size_t step) -> double& { return series.get_point(step)[axis]; };
  size_t gap_begin = 0;  // the first step after the last known value
  for (size_t step = 0; step < series.size(); ++step) {
    if (std::isnan(get_value(step))) continue;
    const double previous_value = gap_begin == 0 ? get_value(step) : get_value(gap_begin - 1);
    const bool uses_times = gap_begin > 0 && !times.empty() && times[step] > times[gap_begin - 1];
    for (size_t i = gap_begin; i < step; ++i) {
      const double interpolation_weight =
          uses_times ? divide_as_double(times[i] - times[gap_begin - 1],
                                        times[step] - times[gap_begin - 1])
                     : divide_as_double(i - gap_begin + 1, step - gap_begin + 1);
      get_value(i) = previous_value + (get_value(step) - previous_value) * interpolation_weight;
    }
    gap_begin = step + 1;
  }
  for (size_t step = gap_begin; gap_begin > 0 && step < series.size(); ++step)
    get_value(step) = get_value(gap_begin - 1);
  return gap_begin > 0;
}

Measure drop_incomplete_points(const Measure& series) {
  Measure complete_points{series.dimension};
  for (size_t step = 0; step < series.size(); ++step) {
    if (std::ranges::none_of(series.get_point(step),
                             [](double value) { return std::isnan(value); }))
      complete_points.add(series.get_point(step));
  }
  return complete_points;
}

}  // namespace ballast
