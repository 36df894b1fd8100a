#include <ballast/report/plot_style.hpp>

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace ballast::plot {
namespace {

size_t get_dash_index(const Style& style) {
  return style.series == neutral_series ? 0 : style.series / 7 % 5;
}

}  // namespace

// The Okabe-Ito palette without yellow, which has too little contrast on white. No palette has
// fifteen colours that all readers can distinguish, so markers and dash patterns vary too.
const char* get_colour(const Style& style) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#000000"};
  return style.series == neutral_series ? "#555555" : colours[style.series % colours.size()];
}

std::string format_stroke(const Style& style, double width) {
  constexpr std::array dashes{"none", "7 3", "2 2", "8 2 2 2", "2 5"};
  return fmt::format(R"(stroke="{}" stroke-width="{}" stroke-dasharray="{}")", get_colour(style),
                     width, style.dashed ? "4 4" : dashes[get_dash_index(style)]);
}

std::string make_marker_path(const Style& style, double x, double y, double radius) {
  const size_t shape = style.series == neutral_series ? 0 : style.series % 5;
  const double r = radius * std::array{1.0, 0.9, 1.2, 1.25, 1.2}[shape];
  constexpr std::array outlines{"m-{0:.3g} 0a1 1 0 0 0 {1:.3g} 0a1 1 0 0 0-{1:.3g} 0",
                                "m-{0:.3g}-{0:.3g}h{1:.3g}v{1:.3g}h-{1:.3g}z",
                                "m0-{0:.3g}l{0:.3g} {1:.3g}h-{1:.3g}z",
                                "m0-{0:.3g}l{0:.3g} {0:.3g}-{0:.3g} {0:.3g}-{0:.3g}-{0:.3g}z",
                                "m0 {0:.3g}l{0:.3g}-{1:.3g}h-{1:.3g}z"};
  return fmt::format("M{:.1f} {:.1f}", x, y) + fmt::format(fmt::runtime(outlines[shape]), r, 2 * r);
}

std::string draw_path(const std::string& path_data, const std::string& attributes) {
  return path_data.empty() ? "" : fmt::format("<path {} d=\"{}\"/>\n", attributes, path_data);
}

std::string format_fill(const Style& style, double opacity) {
  return fmt::format(R"(fill="{}" fill-opacity="{:.2f}")", get_colour(style), opacity);
}

std::string format_bar_attributes(const Style& style) {
  return format_fill(style, 0.85 / static_cast<double>(1 + 2 * get_dash_index(style))) + ' ' +
         format_stroke(style, 0.8);
}

std::string format_region_attributes(const Style& style) {
  return format_fill(style, 0.04) + ' ' + format_stroke(style, 1.6);
}

std::string draw_legend_key(const Mark& mark) {
  return std::visit(
      []<class MarkType>(const MarkType& typed_mark) -> std::string {
        const std::string swatch_path = "M3-5h18v10h-18z";
        if constexpr (std::is_same_v<MarkType, HeatMap>) {
          return "";
        } else if constexpr (std::is_same_v<MarkType, Scatter>) {
          return draw_path(make_marker_path(typed_mark.style, 12, 0, 4),
                           format_fill(typed_mark.style, 1));
        } else if constexpr (std::is_same_v<MarkType, Bars> || std::is_same_v<MarkType, Density> ||
                             std::is_same_v<MarkType, Shading>) {
          return draw_path(swatch_path, format_bar_attributes(typed_mark.style));
        } else if constexpr (requires { typed_mark.tag; }) {
          return draw_path(swatch_path, format_region_attributes(typed_mark.style));
        } else {
          std::string key = draw_path("M0 0h24", format_stroke(typed_mark.style, 1.8));
          if constexpr (std::is_same_v<MarkType, Line>) {
            if (typed_mark.markers)
              key += draw_path(make_marker_path(typed_mark.style, 12, 0, 3.2),
                               format_fill(typed_mark.style, 1));
          }
          return key;
        }
      },
      mark);
}

Extent compute_colour_range(const HeatMap& heat_map) {
  Extent values{.is_tight = true, .starts_at_zero = true};
  values.add(heat_map.values);
  const AxisScale axis_scale({.low = heat_map.low, .high = heat_map.high}, values, 1);
  return {.low = axis_scale.low, .high = axis_scale.high, .is_tight = true};
}

std::string interpolate_heat_colour(double relative_value) {
  // Lightness decreases monotonically, so the order is preserved under colour blindness and in
  // greyscale.
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{253, 252, 228}, {176, 221, 176}, {62, 164, 184}, {36, 90, 160}, {16, 24, 80}}};
  const size_t stop_index = std::min(static_cast<size_t>(relative_value * 4), size_t{3});
  std::string colour = "#";
  for (size_t component = 0; component < 3; ++component) {
    colour += fmt::format(
        "{:02x}",
        std::lround(std::lerp(stops[stop_index][component], stops[stop_index + 1][component],
                              relative_value * 4 - static_cast<double>(stop_index))));
  }
  return colour;
}

}  // namespace ballast::plot
