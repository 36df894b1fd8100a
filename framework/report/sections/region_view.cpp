#include <ballast/measure/transforms.hpp>
#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/sections/region_view.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t grid_size = 60;

// Returns the range of `values` without the most extreme 1% at each end; unbounded if it is empty.
Interval compute_trimmed_range(DoubleVector values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const size_t trimmed_count = values.size() / 100;
  return {0, values[trimmed_count], values[values.size() - 1 - trimmed_count]};
}

// Returns the range of coordinate `column` of `points` to plot: the part of the region that holds
// points, its finite sides, and a margin where there are points.
Interval choose_window(const Measure& points, std::span<const Interval> sides, size_t column) {
  DoubleVector inside_values;
  for (size_t i = 0; i < points.size(); ++i) {
    const auto is_within = [&](double value, const Interval& side) {
      return value >= side.low && value <= side.high;
    };
    if (std::ranges::equal(points.get_point(i), sides, is_within))
      inside_values.push_back(points.get_point(i)[column]);
  }
  const Interval data = compute_trimmed_range(extract_column(points, column));
  const Interval inside = inside_values.empty() ? data : compute_trimmed_range(inside_values);
  const Interval& side = sides[column];
  const double low = std::isfinite(side.low) ? side.low : std::min(inside.low, side.high);
  const double high = std::isfinite(side.high) ? side.high : std::max(inside.high, low);
  const double margin = high > low ? 1.5 * (high - low) : infinity;
  const Interval window{side.axis, std::min(low, std::max(low - margin, data.low)),
                        std::max(high, std::min(high + margin, data.high))};
  const double padding = window.high > window.low ? 0.06 * (window.high - window.low)
                                                  : std::max(0.1 * std::abs(low), 0.5);
  return {side.axis, window.low - padding, window.high + padding};
}

// Returns the mass of `points` in each cell of a grid over `windows`, with the first axis varying
// fastest, smoothed by a binomial kernel.
DoubleVector compute_density_grid(const Measure& points, std::span<const Interval> windows) {
  DoubleVector grid(windows.size() == 1 ? grid_size : grid_size * grid_size);
  for (size_t i = 0; i < points.size(); ++i) {
    size_t cell = 0;
    bool is_visible = true;
    for (size_t a = 0, stride = 1; a < windows.size() && is_visible; ++a, stride *= grid_size) {
      const double position = (points.get_point(i)[a] - windows[a].low) /
                              (windows[a].high - windows[a].low) * grid_size;
      is_visible = position >= 0 && position < grid_size;
      if (is_visible) cell += stride * static_cast<size_t>(position);
    }
    if (is_visible) grid[cell] += points.weights[i];
  }
  constexpr int pass_count = 4;
  for (size_t stride = 1; stride < grid.size(); stride *= grid_size) {
    for (int pass = 0; pass < pass_count; ++pass) {
      const DoubleVector source = grid;
      for (size_t i = 0; i < grid.size(); ++i) {
        const size_t position = i / stride % grid_size;
        grid[i] = (source[position > 0 ? i - stride : i] + 2 * source[i] +
                   source[position + 1 < grid_size ? i + stride : i]) /
                  4;
      }
    }
  }
  return grid;
}

// Returns the standard error of the difference between the density grids of two point samples.
DoubleVector compute_sampling_errors(Measure points, const Measure& other_points,
                                     std::span<const Interval> windows) {
  // The sum of the squared weights of the planar smoothing kernel.
  constexpr double kernel_square_sum = 0.0386;
  append_points(points, other_points);
  for (double& weight : points.weights) weight *= weight * kernel_square_sum;
  DoubleVector errors = compute_density_grid(points, windows);
  for (double& error : errors) error = std::sqrt(error);
  return errors;
}

double get_cell_centre(const Interval& window, size_t index) {
  return std::lerp(window.low, window.high, (static_cast<double>(index) + 0.5) / grid_size);
}

plot::Line make_density_curve(const ClassMeasure& measure, const Interval& window) {
  plot::Line curve{.y = compute_density_grid(measure.points, {&window, 1}), .style = measure.style};
  for (size_t i = 0; i < grid_size; ++i) curve.x.push_back(get_cell_centre(window, i));
  return curve;
}

// Returns three copies of `frame`, shaded by the two densities and by their difference. The shading
// is scaled to the peak density within `sides`, so that a rare population is visible beside common
// ones.
std::vector<plot::Panel> make_density_panels(const plot::Panel& frame,
                                             std::span<const Interval> windows,
                                             std::span<const Interval> sides,
                                             const ClassMeasure& first,
                                             const ClassMeasure& second) {
  const DoubleVector a = compute_density_grid(first.points, windows);
  const DoubleVector b = compute_density_grid(second.points, windows);
  const double peak = std::max({std::ranges::max(a), std::ranges::max(b), 1e-300});
  double region_peak = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const double x = get_cell_centre(windows[0], i % grid_size);
    const double y = get_cell_centre(windows[1], i / grid_size);
    if (x >= sides[0].low && x <= sides[0].high && y >= sides[1].low && y <= sides[1].high)
      region_peak = std::max({region_peak, a[i], b[i]});
  }
  if (region_peak == 0) region_peak = peak;
  const double linear_range = region_peak / 15;
  plot::Shading first_density{.column_count = grid_size, .style = first.style};
  plot::Shading second_density{.column_count = grid_size, .style = second.style};
  plot::Shading first_excess = first_density;
  plot::Shading second_excess = second_density;
  const DoubleVector errors = compute_sampling_errors(first.points, second.points, windows);
  DoubleVector differences;
  double max_difference = 0.2;  // so that negligible differences stay faint
  for (size_t i = 0; i < a.size(); ++i) {
    first_density.values.push_back(std::log1p(a[i] / linear_range) /
                                   std::log1p(peak / linear_range));
    second_density.values.push_back(std::log1p(b[i] / linear_range) /
                                    std::log1p(peak / linear_range));
    const double excess = std::max(std::abs(a[i] - b[i]) - 2 * errors[i], 0.0);
    differences.push_back(std::copysign(excess, a[i] - b[i]) / (a[i] + b[i] + region_peak / 2));
    max_difference = std::max(max_difference, std::abs(differences.back()));
  }
  for (const double difference : differences) {
    first_excess.values.push_back(difference / max_difference);
    second_excess.values.push_back(-difference / max_difference);
  }
  std::vector panels(3, frame);
  panels[0].title = first.style.label;
  panels[0].add(std::move(first_density));
  panels[1].title = second.style.label;
  panels[1].add(std::move(second_density));
  panels[2].title = "difference";
  panels[2].add(std::move(first_excess));
  panels[2].add(std::move(second_excess));
  return panels;
}

}  // namespace

plot::Axis make_data_axis(const RuleFormatter& formatter, size_t axis) {
  return {.label = append_unit(formatter.channel.axes[axis], formatter.axes[axis].unit),
          .to_tick_value = formatter.axes[axis].to_data_units};
}

std::vector<plot::Panel> make_view_panels(const Region& region, const RuleFormatter& formatter,
                                          std::span<const size_t> axes, const ClassMeasure& first,
                                          const ClassMeasure& second) {
  Measure all_points = first.points;
  append_points(all_points, second.points);
  if (all_points.size() == 0) return {};
  std::vector<Interval> sides;
  for (const size_t axis : axes) sides.push_back(project_region(region, axis));
  std::vector<Interval> windows;
  plot::Panel frame;
  for (size_t a = 0; a < axes.size(); ++a) {
    windows.push_back(choose_window(all_points, sides, a));
    plot::Axis& axis = a == 0 ? frame.x : frame.y;
    axis = make_data_axis(formatter, axes[a]);
    axis.low = windows[a].low;
    axis.high = windows[a].high;
  }
  const plot::Style style{plot::neutral_series, "region"};
  if (axes.size() == 1) {
    frame.y = {.label = "mean mass per bin", .low = 0};
    frame.marks = {plot::Rectangle{sides[0].low, sides[0].high, -infinity, infinity, style},
                   make_density_curve(first, windows[0]), make_density_curve(second, windows[0])};
    return {frame};
  }
  std::vector<plot::Panel> panels = make_density_panels(frame, windows, sides, first, second);
  const std::optional<Polygon> polygon = make_region_outline(region, axes[0], axes[1]);
  for (plot::Panel& panel : panels) {
    if (formatter.channel.kind == Kind::diagram) panel.add(plot::ReferenceLine{});
    if (polygon) {
      panel.add(plot::Outline{polygon->x, polygon->y, style});
    } else {
      panel.add(plot::Rectangle{sides[0].low, sides[0].high, sides[1].low, sides[1].high, style});
    }
  }
  return panels;
}

}  // namespace ballast
