#include <ballast/core/markup.hpp>
#include <ballast/report/plot_marks.hpp>
#include <ballast/report/plot_style.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast::plot {
namespace {

// Returns the path data of each level, with cells as unit squares. Level 0 is not drawn.
StringVector make_level_paths(const std::vector<size_t>& cells, size_t column_count,
                              size_t level_count) {
  StringVector paths(level_count + 1);
  for (size_t begin = 0; begin < cells.size();) {
    size_t end = begin + 1;
    while (end % column_count != 0 && cells[end] == cells[begin]) ++end;
    if (cells[begin] > 0)
      paths[cells[begin]] +=
          fmt::format("M{} {}.5h{}", begin % column_count, begin / column_count, end - begin);
    begin = end;
  }
  return paths;
}

std::string open_cell_group(double left, double top, double width, double height) {
  return fmt::format(
      R"~(<g shape-rendering="crispEdges" transform="matrix({:.5g} 0 0 {:.5g} {:.2f} {:.2f})">)~",
      width, height, left, top);
}

class MarkRenderer {
 public:
  MarkRenderer(const AxisScale& x, const AxisScale& y) : x_scale_(x), y_scale_(y) {}

  std::string operator()(const Line& line) const {
    DoubleVector xs;
    DoubleVector ys;
    for (size_t pass = 0; pass < 2 && !line.low.empty(); ++pass) {
      for (size_t i = 0; i < line.x.size(); ++i) {
        const size_t index = pass == 0 ? i : line.x.size() - 1 - i;
        if (!std::isfinite(line.x[index] + line.low.at(index) + line.high.at(index))) continue;
        xs.push_back(line.x[index]);
        ys.push_back(std::max((pass == 0 ? line.low : line.high)[index], y_scale_.low));
      }
    }
    return draw_path(make_polyline_path(xs, ys), format_fill(line.style, 0.18)) +
           draw_path(make_polyline_path(line.x, line.y),
                     R"(fill="none" stroke-linejoin="round" )" + format_stroke(line.style, 1.8)) +
           (line.markers || line.x.size() == 1 ? (*this)(Scatter{line.x, line.y, line.style, 3.2})
                                               : "");
  }

  std::string operator()(const Scatter& scatter) const {
    std::string path_data;
    for (size_t i = 0; i < scatter.x.size(); ++i) {
      const double x = x_scale_.to_pixel(scatter.x[i]);
      const double y = to_pixel_from_top(y_scale_, scatter.y.at(i));
      if (is_inside(x, y)) path_data += make_marker_path(scatter.style, x, y, scatter.radius);
    }
    return draw_path(path_data, format_fill(scatter.style, scatter.x.size() > 50 ? 0.7 : 1));
  }

  std::string operator()(const Density& density) const {
    constexpr size_t cells_per_side = 72;
    constexpr size_t level_count = 8;
    const auto to_cell_index = [](double relative_value) {
      return std::min(static_cast<size_t>(std::max(relative_value, 0.0) * cells_per_side),
                      cells_per_side - 1);
    };
    DoubleVector masses(cells_per_side * cells_per_side);
    for (size_t i = 0; i < density.x.size(); ++i) {
      const double x = x_scale_.to_pixel(density.x[i]);
      const double y = to_pixel_from_top(y_scale_, density.y.at(i));
      if (!is_inside(x, y)) continue;
      masses[to_cell_index(y / y_scale_.pixel_length) * cells_per_side +
             to_cell_index(x / x_scale_.pixel_length)] +=
          density.weights.empty() ? 1 : std::abs(density.weights.at(i));
    }
    Extent range{Scale::log};
    range.add(masses);
    std::vector<size_t> cells(masses.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      if (masses[i] < range.low || masses[i] > range.high) continue;
      const double relative_value =
          std::log(masses[i] / range.low) / std::log(1.001 * range.high / range.low);
      cells[i] = range.low == range.high ? level_count / 2
                                         : 1 + static_cast<size_t>(relative_value * level_count);
    }
    std::string svg = open_cell_group(0, 0, x_scale_.pixel_length / cells_per_side,
                                      y_scale_.pixel_length / cells_per_side);
    const StringVector paths = make_level_paths(cells, cells_per_side, level_count);
    for (size_t level = 1; level <= level_count; ++level) {
      svg +=
          draw_path(paths[level],
                    fmt::format(R"(stroke="{}" stroke-opacity="{:.2f}")", get_colour(density.style),
                                0.25 + 0.75 * divide_as_double(level, level_count)));
    }
    return svg + "</g>\n";
  }

  std::string operator()(const Shading& shading) const {
    constexpr size_t level_count = 12;
    if (shading.values.empty()) return "";
    std::vector<size_t> cells(shading.values.size());
    std::ranges::transform(shading.values, cells.begin(), [](double value) {
      return value > 0 ? static_cast<size_t>(std::lround(std::min(value, 1.0) * level_count)) : 0;
    });
    std::string svg = open_cell_group(
        0, y_scale_.pixel_length, divide_as_double(x_scale_.pixel_length, shading.column_count),
        -divide_as_double(y_scale_.pixel_length, cells.size() / shading.column_count));
    const StringVector paths = make_level_paths(cells, shading.column_count, level_count);
    for (size_t level = 1; level <= level_count; ++level) {
      svg += draw_path(paths[level], fmt::format(R"(stroke="{}" stroke-opacity="{:.2f}")",
                                                 get_colour(shading.style),
                                                 divide_as_double(level, level_count)));
    }
    return svg + "</g>\n";
  }

  std::string operator()(const Segments& segments) const {
    std::string path_data;
    for (const auto& [x0, y0, x1, y1] : segments.endpoints)
      path_data += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", to_pixel_x(x0), to_pixel_y(y0),
                               to_pixel_x(x1), to_pixel_y(y1));
    return draw_path(path_data, format_stroke(segments.style, segments.width));
  }

  std::string operator()(const Bars& bars) const {
    std::string path_data;
    Segments error_bars{.style = {6}, .width = 1};
    for (size_t i = 0; i < bars.positions.size(); ++i) {
      const double position = bars.positions[i];
      const double length = bars.lengths.at(i);
      if (!std::isfinite(length)) continue;
      const double half_width = bars.width / 2;
      path_data += bars.horizontal
                       ? make_box_path(0, length, position - half_width, position + half_width)
                       : make_box_path(position - half_width, position + half_width, 0, length);
      if (bars.errors.empty() || !std::isfinite(bars.errors.at(i))) continue;
      const double low = length - bars.errors[i];
      const double high = length + bars.errors[i];
      error_bars.endpoints.push_back(bars.horizontal
                                         ? Segments::Endpoints{low, position, high, position}
                                         : Segments::Endpoints{position, low, position, high});
    }
    return draw_path(path_data, format_bar_attributes(bars.style)) + (*this)(error_bars);
  }

  std::string operator()(const Rectangle& mark) const {
    const double left = std::max(to_pixel_x(mark.left), 0.0);
    const double right = std::min(to_pixel_x(mark.right), x_scale_.pixel_length);
    const double top = std::max(to_pixel_y(mark.top), 0.0);
    const double bottom = std::min(to_pixel_y(mark.bottom), y_scale_.pixel_length);
    // Tag candidates on the panel border come last, because a clipped side does not show which
    // rectangle the tag belongs to.
    std::vector<PixelPoint> candidates;
    for (int step = 1; step < 10 && left <= right && top <= bottom; ++step) {
      const double x = std::lerp(left, right, step / 10.0);
      const double y = std::lerp(top, bottom, step / 10.0);
      candidates.insert(candidates.end(), {{x, top - tag_offset},
                                           {right + tag_offset, y},
                                           {x, bottom + tag_offset},
                                           {left - tag_offset, y}});
    }
    std::ranges::stable_partition(candidates, [&](PixelPoint point) {
      return point.x > 0 && point.x < x_scale_.pixel_length && point.y > 0 &&
             point.y < y_scale_.pixel_length;
    });
    add_tag(mark.tag, mark.style, candidates);
    return draw_path(make_box_path(mark.left, mark.right, mark.bottom, mark.top),
                     format_region_attributes(mark.style));
  }

  std::string operator()(const Outline& mark) const {
    std::string path_data;
    std::vector<PixelPoint> candidates;
    for (size_t i = 0; i < mark.x.size(); ++i) {
      const PixelPoint point{to_pixel_x(mark.x[i]), to_pixel_y(mark.y.at(i))};
      path_data += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', point.x, point.y);
      if (is_inside(point.x, point.y)) candidates.push_back(point);
    }
    std::ranges::stable_sort(candidates, {}, &PixelPoint::y);
    for (PixelPoint& candidate : candidates) candidate.y -= tag_offset;
    add_tag(mark.tag, mark.style, candidates);
    return draw_path(path_data, format_region_attributes(mark.style));
  }

  std::string operator()(const ReferenceLine& line) const {
    const double low = std::max(x_scale_.low, y_scale_.low);
    const double high = std::min(x_scale_.high, y_scale_.high);
    using Endpoints = Segments::Endpoints;
    const Endpoints endpoints =
        line.orientation == ReferenceLine::Orientation::x
            ? Endpoints{x_scale_.low, line.position, x_scale_.high, line.position}
        : line.orientation == ReferenceLine::Orientation::y
            ? Endpoints{line.position, y_scale_.low, line.position, y_scale_.high}
            : Endpoints{low, low, high, high};
    return (*this)(
        Segments{{endpoints}, line.style, line.style.series == neutral_series ? 1.0 : 2.0});
  }

  std::string operator()(const HeatMap& heat_map) const {
    constexpr size_t max_cells_per_side = 100;
    constexpr size_t level_count = 48;
    if (heat_map.values.empty()) return "";
    const size_t row_count = heat_map.values.size() / heat_map.column_count;
    const size_t drawn_column_count = std::min(heat_map.column_count, max_cells_per_side);
    const size_t drawn_row_count = std::min(row_count, max_cells_per_side);
    DoubleVector sums(drawn_column_count * drawn_row_count);
    DoubleVector counts(drawn_column_count * drawn_row_count);
    for (size_t i = 0; i < row_count * heat_map.column_count; ++i) {
      if (!std::isfinite(heat_map.values[i])) continue;
      const size_t cell =
          i / heat_map.column_count * drawn_row_count / row_count * drawn_column_count +
          i % heat_map.column_count * drawn_column_count / heat_map.column_count;
      sums[cell] += heat_map.values[i];
      counts[cell] += 1;
    }
    const Extent range = compute_colour_range(heat_map);
    const double left = to_pixel_x(heat_map.first_x);
    const double top = to_pixel_y(heat_map.first_y);
    const double width = divide_as_double(to_pixel_x(heat_map.last_x) - left, drawn_column_count);
    const double height = divide_as_double(to_pixel_y(heat_map.last_y) - top, drawn_row_count);
    std::vector<size_t> cells(sums.size());
    std::string labels_svg;
    for (size_t i = 0; i < cells.size(); ++i) {
      const double value = sums[i] / counts[i];
      if (!std::isfinite(value)) continue;
      const double relative_value =
          std::clamp((value - range.low) / (range.high - range.low), 0.0, 1.0);
      cells[i] = 1 + std::lround(relative_value * (level_count - 1));
      const std::string text = fmt::format("{:.{}g}", value, value == std::round(value) ? 7 : 2);
      if (!heat_map.show_values || std::abs(height) < 12 ||
          std::abs(width) < 6.0 * static_cast<double>(text.size()))
        continue;
      const size_t row = i / drawn_column_count;
      labels_svg += fmt::format(
          R"(<text x="{:.1f}" y="{:.1f}" font-size="10" text-anchor="middle" fill="{}">{}</text>)",
          left + width * (static_cast<double>(i % drawn_column_count) + 0.5),
          top + height * (static_cast<double>(row) + 0.5) + 3.5,
          relative_value > 0.5 ? "#fff" : "#000", text);
    }
    std::string svg = open_cell_group(left, top, width, height);
    const StringVector paths = make_level_paths(cells, drawn_column_count, level_count);
    for (size_t level = 1; level <= level_count; ++level) {
      svg += draw_path(paths[level],
                       fmt::format(R"(stroke="{}")", interpolate_heat_colour(divide_as_double(
                                                         level - 1, level_count - 1))));
    }
    return svg + "</g>\n" + labels_svg;
  }

  /// Returns the SVG of the tags of the marks rendered so far, to be drawn on top of all marks.
  [[nodiscard]] const std::string& get_tags_svg() const { return tags_svg_; }

 private:
  // The distance from an outline to the centre of its tag, in pixels, so that the tag is outside.
  static constexpr double tag_offset = 10;

  struct PixelPoint {
    double x, y;
  };

  // `to_pixel_x` and `to_pixel_y` map an unplottable value to just outside the panel.
  [[nodiscard]] double to_pixel_x(double value) const {
    const double x = x_scale_.to_pixel(value);
    return !std::isnan(x) ? x : value > 0 ? x_scale_.pixel_length + 5 : -5;
  }
  [[nodiscard]] double to_pixel_y(double value) const {
    const double y = to_pixel_from_top(y_scale_, value);
    return !std::isnan(y) ? y : value > 0 ? -5 : y_scale_.pixel_length + 5;
  }

  [[nodiscard]] bool is_inside(double x, double y) const {
    return x > -0.5 && x < x_scale_.pixel_length + 0.5 && y > -0.5 &&
           y < y_scale_.pixel_length + 0.5;
  }

  [[nodiscard]] std::string make_box_path(double left, double right, double bottom,
                                          double top) const {
    return fmt::format("M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z", to_pixel_x(left),
                       to_pixel_y(bottom), to_pixel_x(right), to_pixel_y(top));
  }

  [[nodiscard]] std::string make_polyline_path(const DoubleVector& xs,
                                               const DoubleVector& ys) const {
    std::string path_data;
    bool is_drawing = false;
    for (size_t i = 0; i < xs.size(); ++i) {
      const double x = x_scale_.to_pixel(xs[i]);
      const double y = to_pixel_from_top(y_scale_, ys.at(i));
      if (!std::isnan(x + y))
        path_data += fmt::format("{}{:.1f} {:.1f}", is_drawing ? 'L' : 'M', x, y);
      is_drawing = !std::isnan(x + y);
    }
    return path_data;
  }

  // Draws the tag at the first of `candidates` that overlaps no other tag or, failing that, beside
  // the first candidate.
  void add_tag(const std::string& text, const Style& style,
               std::vector<PixelPoint> candidates) const {
    if (text.empty() || candidates.empty()) return;
    const double half_width = 3.5 * static_cast<double>(text.size()) + 3;
    for (int step = 1; step < 100; ++step)
      candidates.push_back({candidates[0].x + (step % 2 == 0 ? 2 : -2) * step, candidates[0].y});
    for (PixelPoint point : candidates) {
      point = {std::max(half_width, std::min(point.x, x_scale_.pixel_length - half_width)),
               std::max(8.0, std::min(point.y, y_scale_.pixel_length - 8))};
      if (std::ranges::any_of(tags_, [&](const Tag& other) {
            return std::abs(other.centre.x - point.x) < half_width + other.half_width + 2 &&
                   std::abs(other.centre.y - point.y) < 15;
          }))
        continue;
      tags_.push_back({point, half_width});
      tags_svg_ +=
          fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{}" height="13" rx="3" fill="#fff" )"
                      R"(stroke="{}"/><text x="{:.1f}" y="{:.1f}" font-size="10" )"
                      R"(text-anchor="middle">{}</text>)",
                      point.x - half_width, point.y - 6.5, 2 * half_width, get_colour(style),
                      point.x, point.y + 3.5, escape_xml(text));
      return;
    }
  }

  struct Tag {
    PixelPoint centre;
    double half_width;
  };
  const AxisScale& x_scale_;
  const AxisScale& y_scale_;
  mutable std::vector<Tag> tags_;
  mutable std::string tags_svg_;
};

}  // namespace

double to_pixel_from_top(const AxisScale& y, double value) {
  return y.axis.categories.empty() ? y.pixel_length - y.to_pixel(value) : y.to_pixel(value);
}

std::string draw_marks(const Panel& panel, const AxisScale& x, const AxisScale& y) {
  const MarkRenderer renderer(x, y);
  std::string svg;
  for (const Mark& mark : panel.marks) svg += std::visit(renderer, mark);
  return svg + renderer.get_tags_svg();
}

}  // namespace ballast::plot
