#include <ballast/report/plot_axis.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast::plot {
namespace {

bool is_plottable(double value, Scale scale) {
  return std::abs(value) < 1e300 && (scale == Scale::linear || value > 1e-300);
}

double apply_scale(double value, Scale scale) {
  return scale == Scale::log ? std::log10(value) : value;
}

// Returns the smallest value >= `min_step` that is 1, 2 or 5 times a power of ten.
double round_step_up(double min_step) {
  const double power = std::pow(10, std::floor(std::log10(min_step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= min_step * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

// Formats `value` with enough digits to distinguish ticks that are `step` apart.
std::string format_tick(double value, double step, double max_magnitude) {
  if (value == 0) return "0";
  const int last_digit = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  std::string text = fmt::format("{:.{}f}", std::abs(value), std::max(0, -last_digit));
  if (max_magnitude < 1e-3 || last_digit > 4) {
    const int first_digit = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
    text = fmt::format("{:.{}f}e{}", std::abs(value) / std::pow(10, first_digit),
                       std::max(0, first_digit - last_digit), first_digit);
  }
  return (value < 0 ? "−" : "") + text;
}

std::vector<Tick> compute_linear_ticks(double low, double high, double max_tick_count,
                                       bool integer_ticks) {
  const double step = std::max(round_step_up((high - low) / std::max(max_tick_count, 4.0)),
                               integer_ticks ? 1.0 : 0.0);
  const double first = std::ceil(low / step - 1e-9);
  std::vector<Tick> ticks;
  for (int i = 0; (first + i) * step <= high + 1e-9 * step; ++i) {
    const double value = (first + i) * step;
    if (is_plottable(value, Scale::linear))
      ticks.push_back({value, format_tick(value, step, std::max(-low, high))});
  }
  return ticks;
}

std::vector<Tick> compute_log_ticks(double low, double high, double max_tick_count) {
  const double decades = std::log10(high) - std::log10(low);
  const int stride = static_cast<int>(std::ceil(decades / max_tick_count));
  const DoubleVector factors =
      3 * decades <= max_tick_count + 1 ? DoubleVector{1, 2, 5} : DoubleVector{1};
  std::vector<Tick> ticks;
  for (int k = static_cast<int>(std::floor(std::log10(low))); k <= std::log10(high) + 1e-9; ++k) {
    const double power = std::pow(10, k);
    for (const double factor : factors) {
      const double value = factor * power;
      if (k % stride == 0 && is_plottable(value, Scale::log) && value >= low * (1 - 1e-9) &&
          value <= high * (1 + 1e-9))
        ticks.push_back({value, format_tick(value, power, value)});
    }
  }
  return ticks;
}

// Returns ticks at round values of `scale.axis.to_tick_value`: evenly spaced ones if that map is
// nearly linear, else 0 and 1, 2 or 5 times the powers of ten.
std::vector<Tick> compute_mapped_ticks(const AxisScale& scale, double min_spacing) {
  const auto& to_value = scale.axis.to_tick_value;
  const double low = to_value(scale.low);
  const double high = to_value(scale.high);
  if (!is_plottable(low, Scale::linear) || !is_plottable(high, Scale::linear) ||
      high - low <= 1e-13 * std::abs(high) + 1e-290)
    return {};
  std::vector<Tick> candidates;
  const double midpoint = (to_value(std::midpoint(scale.low, scale.high)) - low) / (high - low);
  if (std::abs(midpoint - 0.5) > 0.15) {
    candidates.push_back({0, "0"});
    const int max_exponent = static_cast<int>(std::floor(std::log10(std::max(-low, high))));
    for (const double factor : {1, -1, 5, -5, 2, -2}) {
      for (int k = max_exponent; k > max_exponent - 8; --k) {
        const double power = std::pow(10, k);
        if (k >= 0 || !scale.axis.integer_ticks)
          candidates.push_back({factor * power, format_tick(factor * power, power, power)});
      }
    }
  } else {
    candidates =
        compute_linear_ticks(low, high, scale.pixel_length / min_spacing, scale.axis.integer_ticks);
    min_spacing *= 0.8;
  }
  std::vector<Tick> ticks;
  for (const auto& [value, text] : candidates) {
    if (value < low || value > high) continue;
    // Bisects for the largest coordinate that maps to at most `value`.
    double position = scale.low;
    double step = scale.high - scale.low;
    for (int i = 0; i < 40; ++i) {
      step /= 2;
      if (to_value(position + step) <= value) position += step;
    }
    if (std::ranges::all_of(ticks, [&](const Tick& tick) {
          return std::abs(scale.to_pixel(tick.value) - scale.to_pixel(position)) >= min_spacing;
        }))
      ticks.push_back({position, text});
  }
  std::ranges::sort(ticks, {}, &Tick::value);
  return ticks;
}

struct ExtentVisitor {
  Extent& x;
  Extent& y;

  void add_points(const DoubleVector& xs, const DoubleVector& ys) const {
    for (size_t i = 0; i < xs.size(); ++i) {
      if (!is_plottable(xs[i], x.scale) || !is_plottable(ys.at(i), y.scale)) continue;
      x.add(xs[i]);
      y.add(ys[i]);
    }
  }
  void operator()(const Line& line) const {
    add_points(line.x, line.y);
    y.add(line.low);
    y.add(line.high);
  }
  void operator()(const Scatter& mark) const { add_points(mark.x, mark.y); }
  void operator()(const Density& mark) const { add_points(mark.x, mark.y); }
  void operator()(const Segments& mark) const {
    for (const auto& [x0, y0, x1, y1] : mark.endpoints) {
      x.add({x0, x1});
      y.add({y0, y1});
    }
  }
  void operator()(const Bars& bars) const {
    Extent& position_extent = bars.horizontal ? y : x;
    Extent& length_extent = bars.horizontal ? x : y;
    length_extent.starts_at_zero = true;
    for (size_t i = 0; i < bars.positions.size(); ++i) {
      const double error = bars.errors.empty() ? 0 : bars.errors.at(i);
      position_extent.add({bars.positions[i] - bars.width / 2, bars.positions[i] + bars.width / 2});
      length_extent.add({0, bars.lengths.at(i), bars.lengths[i] - error, bars.lengths[i] + error});
    }
  }
  void operator()(const Rectangle& /*mark*/) const {}
  void operator()(const Shading& /*mark*/) const {}
  void operator()(const Outline& /*mark*/) const {}
  void operator()(const ReferenceLine& line) const {
    if (line.orientation != ReferenceLine::Orientation::diagonal)
      (line.orientation == ReferenceLine::Orientation::x ? y : x).add(line.position);
  }
  void operator()(const HeatMap& heat_map) const {
    add_points({heat_map.first_x, heat_map.last_x}, {heat_map.first_y, heat_map.last_y});
    x.is_tight = y.is_tight = true;
  }
};

}  // namespace

void Extent::add(double value) {
  if (!is_plottable(value, scale)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

void Extent::add(const DoubleVector& values) {
  for (const double value : values) add(value);
}

Extents compute_extents(const Panel& panel) {
  Extents extents{{panel.x.scale}, {panel.y.scale}};
  for (const Mark& mark : panel.marks) std::visit(ExtentVisitor{extents.x, extents.y}, mark);
  return extents;
}

AxisScale::AxisScale(Axis declared_axis, const Extent& extent, double length)
    : axis(std::move(declared_axis)), pixel_length(length) {
  if (!axis.categories.empty()) {
    low = -0.5;
    high = static_cast<double>(axis.categories.size()) - 0.5;
    return;
  }
  const Scale scale = axis.scale;
  const bool has_low_limit = is_plottable(axis.low.value_or(infinity), scale);
  const bool has_high_limit = is_plottable(axis.high.value_or(infinity), scale);
  Extent combined = extent;
  combined.add({axis.low.value_or(infinity), axis.high.value_or(infinity)});
  if (!combined.empty()) {
    low = apply_scale(has_low_limit ? axis.low.value_or(0) : combined.low, scale);
    high = apply_scale(has_high_limit ? axis.high.value_or(0) : combined.high, scale);
  }
  if (high - low <= 1e-12 * std::abs(high) + 1e-290) {
    const double padding = std::abs(low) < 1e-280 || axis.integer_ticks ? 1 : 0.1 * std::abs(low);
    high = low + std::max(padding, 1e-9 * std::abs(low));
    if (!has_low_limit && !extent.starts_at_zero) low -= high - low;
  } else if (!extent.is_tight) {
    const double margin = 0.04 * (high - low);
    if (!has_low_limit && (!extent.starts_at_zero || combined.low != 0)) low -= margin;
    if (!has_high_limit) high += margin;
  }
  if (scale == Scale::log) {
    low = std::pow(10, std::max(low, -305.0));
    high = std::pow(10, std::min(high, 305.0));
  }
}

double AxisScale::to_pixel(double value) const {
  if (!is_plottable(value, axis.scale)) return not_a_number;
  const double start = apply_scale(low, axis.scale);
  const double relative_position =
      (apply_scale(value, axis.scale) - start) / (apply_scale(high, axis.scale) - start);
  return pixel_length * std::clamp(relative_position, -1e4, 1e4);
}

std::vector<Tick> AxisScale::compute_ticks(double min_spacing) const {
  const double max_tick_count = std::max(pixel_length / min_spacing, 1.0);
  if (!axis.categories.empty()) {
    const StringVector& names = axis.categories;
    std::vector<Tick> ticks;
    for (size_t begin = 0, end = 0; begin < names.size(); begin = end) {
      while (end < names.size() && names[end] == names[begin]) ++end;
      const double middle = divide_as_double(begin + end - 1, 2);
      if (ticks.empty() || to_pixel(middle) - to_pixel(ticks.back().value) >= min_spacing)
        ticks.push_back({middle, names[begin]});
    }
    return ticks;
  }
  if (axis.to_tick_value) return compute_mapped_ticks(*this, min_spacing);
  if (axis.scale == Scale::log) {
    if (auto ticks = compute_log_ticks(low, high, max_tick_count); ticks.size() > 1) return ticks;
  }
  return compute_linear_ticks(low, high, max_tick_count, axis.integer_ticks);
}

}  // namespace ballast::plot
