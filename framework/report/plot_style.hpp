#pragma once

#include <ballast/report/plot_axis.hpp>

// Converts styles to SVG.
namespace ballast::plot {

const char* get_colour(const Style& style);

// These functions return attributes of an SVG path element.
std::string format_stroke(const Style& style, double width);
std::string format_fill(const Style& style, double opacity);
std::string format_bar_attributes(const Style& style);
std::string format_region_attributes(const Style& style);

/// Returns the path data of one marker centred on (`x`, `y`).
std::string make_marker_path(const Style& style, double x, double y, double radius);
/// Returns an SVG path element, or an empty string if `path_data` is empty.
std::string draw_path(const std::string& path_data, const std::string& attributes);

/// Returns the legend symbol of `mark`, 24 pixels wide and centred on y = 0.
std::string draw_legend_key(const Mark& mark);

/// Returns the values at the two ends of the colour bar.
Extent compute_colour_range(const HeatMap& heat_map);

/// Returns the heat map colour for `relative_value` in [0, 1].
std::string interpolate_heat_colour(double relative_value);

}  // namespace ballast::plot
