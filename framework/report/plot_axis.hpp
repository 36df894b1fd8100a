#pragma once

#include <ballast/report/plot.hpp>

namespace ballast::plot {

/// The minimum and maximum of the values that are plottable on `scale`.
struct Extent {
  Scale scale = Scale::linear;
  double low = infinity;
  double high = -infinity;
  bool is_tight = false;        ///< the marks fill the extent, so no margin is added
  bool starts_at_zero = false;  ///< bars start at 0, so no margin is added there

  void add(double value);
  void add(const DoubleVector& values);
  [[nodiscard]] bool empty() const { return low > high; }
};

struct Extents {
  Extent x;
  Extent y;
};
Extents compute_extents(const Panel& panel);

struct Tick {
  double value = 0;
  std::string text;
};

/// An axis with resolved limits, which maps values to pixel offsets.
struct AxisScale {
  AxisScale(Axis declared_axis, const Extent& extent, double length);

  /// Returns the offset of `value` from the low end, in pixels; NaN if it is not plottable.
  [[nodiscard]] double to_pixel(double value) const;
  /// Returns ticks at round values, at least `min_spacing` pixels apart.
  [[nodiscard]] std::vector<Tick> compute_ticks(double min_spacing) const;

  Axis axis;
  double pixel_length;
  double low = 0;
  double high = 1;
};

}  // namespace ballast::plot
