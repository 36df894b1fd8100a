#pragma once

#include <ballast/report/plot_axis.hpp>

namespace ballast::plot {

/// Renders the marks of `panel` as SVG, with the origin at the top left of the plot area.
std::string draw_marks(const Panel& panel, const AxisScale& x, const AxisScale& y);

/// Returns the offset of `value` from the top of the panel, in pixels.
double to_pixel_from_top(const AxisScale& y, double value);

}  // namespace ballast::plot
