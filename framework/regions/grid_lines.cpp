#include <ballast/regions/grid_lines.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {

DoubleVector make_grid_lines(const DoubleVector& sorted_values, ValueRange inliers, size_t count) {
  DoubleVector lines;
  const auto add_line_above = [&](double value) {
    const auto next = std::ranges::upper_bound(sorted_values, value);
    if (next != sorted_values.end()) lines.push_back(std::midpoint(*(next - 1), *next));
  };
  for (size_t i = 0, half_count = ceil_div(count, 2); i < half_count; ++i) {
    add_line_above(sorted_values[sorted_values.size() * (2 * i + 1) / (2 * half_count)]);
    add_line_above(
        std::lerp(inliers.low, inliers.high, divide_as_double(2 * i + 1, 2 * half_count)));
  }
  const std::span low_outliers(sorted_values.begin(),
                               std::ranges::lower_bound(sorted_values, inliers.low));
  const std::span high_outliers(std::ranges::upper_bound(sorted_values, inliers.high) - 1,
                                sorted_values.end() - 1);
  for (size_t i = 0, quarter_count = ceil_div(count, 4); i < quarter_count; ++i) {
    if (!low_outliers.empty())
      add_line_above(
          low_outliers[low_outliers.size() - 1 - low_outliers.size() * i / quarter_count]);
    if (!high_outliers.empty())
      add_line_above(high_outliers[high_outliers.size() * i / quarter_count]);
  }
  std::ranges::sort(lines);
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

}  // namespace ballast
