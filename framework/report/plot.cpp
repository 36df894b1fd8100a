#include <ballast/core/markup.hpp>
#include <ballast/report/plot_marks.hpp>
#include <ballast/report/plot_style.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast::plot {
namespace {

constexpr double tick_font_size = 11;
constexpr double label_font_size = 12;
constexpr double max_tick_label_width = 190;

// Slightly overestimates the width of `text` in Helvetica, in pixels.
double estimate_text_width(std::string_view text, double font_size) {
  double width = 0;
  for (const std::string_view code_point : split_code_points(text)) {
    const char c = code_point.front();
    width += code_point.size() > 1                                ? 1.0
             : std::string_view("mwMW%@").contains(c)             ? 1.0
             : std::string_view(" .,:;!|'()[]/fijlt").contains(c) ? 0.33
             : c >= 'A' && c <= 'Z'                               ? 0.76
                                                                  : 0.59;
  }
  return width * font_size;
}

// Elides the middle of `text` to fit `max_width`, because names tend to differ at one end.
std::string elide_text(std::string_view text, double font_size, double max_width) {
  if (estimate_text_width(text, font_size) <= max_width) return std::string(text);
  const auto code_points = split_code_points(text);
  std::string front;
  std::string back;
  for (size_t i = 0; i < code_points.size() / 2; ++i) {
    max_width -= estimate_text_width(code_points[i], font_size) +
                 estimate_text_width(code_points[code_points.size() - 1 - i], font_size);
    if (max_width < font_size) break;
    front += code_points[i];
    back.insert(0, code_points[code_points.size() - 1 - i]);
  }
  return front + "…" + back;
}

std::string draw_text(double x, double y, std::string_view text, double font_size,
                      std::string_view anchor = "middle", int angle = 0) {
  if (text.empty()) return "";
  return fmt::format(R"~(<text transform="translate({:.1f} {:.1f}) rotate({})" font-size="{}" )~"
                     "text-anchor=\"{}\">{}</text>\n",
                     x, y, angle, font_size, anchor, escape_xml(text));
}

double compute_max_label_width(const std::vector<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks)
    width = std::max(width, estimate_text_width(tick.text, tick_font_size));
  return std::min(width, max_tick_label_width);
}

struct Margins {
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
};

class PanelLayout {
 public:
  PanelLayout(const Panel& panel, double width, double height)
      : panel_(panel),
        extents_(compute_extents(panel)),
        x_scale_(panel.x, extents_.x, width),
        y_scale_(panel.y, extents_.y, height) {
    if (panel.equal_scales) {
      const double units_per_pixel =
          std::max((x_scale_.high - x_scale_.low) / width, (y_scale_.high - y_scale_.low) / height);
      for (AxisScale* axis_scale : {&x_scale_, &y_scale_}) {
        const double padding =
            (units_per_pixel * axis_scale->pixel_length - (axis_scale->high - axis_scale->low)) / 2;
        axis_scale->low -= padding;
        axis_scale->high += padding;
      }
    }
    y_ticks_ = y_scale_.compute_ticks(panel.y.categories.empty() ? 32 : 13);
    x_ticks_ = x_scale_.compute_ticks(panel.x.categories.empty() ? 40 : 13);
    if (panel.x.categories.empty())
      x_ticks_ = x_scale_.compute_ticks(std::max(40.0, compute_max_label_width(x_ticks_) + 14));
    double min_tick_spacing = width;
    for (size_t i = 1; i < x_ticks_.size(); ++i)
      min_tick_spacing = std::min(min_tick_spacing, x_scale_.to_pixel(x_ticks_[i].value) -
                                                        x_scale_.to_pixel(x_ticks_[i - 1].value));
    has_horizontal_labels_ = compute_max_label_width(x_ticks_) + 4 < min_tick_spacing;
    for (const Mark& mark : panel.marks) {
      if (const auto* heat_map = std::get_if<HeatMap>(&mark)) heat_map_ = heat_map;
    }
  }

  [[nodiscard]] Margins compute_margins() const {
    const double overhang = has_horizontal_labels_ && panel_.x.categories.empty()
                                ? compute_max_label_width(x_ticks_) / 2
                                : 0;
    return {std::max(compute_max_label_width(y_ticks_) + 32, overhang),
            heat_map_ != nullptr
                ? compute_max_label_width(make_colour_bar_scale().compute_ticks(32)) + 52
                : std::max(overhang + 2, 14.0),
            panel_.title.empty() ? 12.0 : 28.0,
            (has_horizontal_labels_ ? 12 : compute_max_label_width(x_ticks_)) + 34};
  }

  [[nodiscard]] std::string draw() const {
    const double width = x_scale_.pixel_length;
    const double height = y_scale_.pixel_length;
    std::string grid;
    std::string frame = fmt::format("M0 0H{}V{}H0z", width, height);
    std::string labels_svg;
    for (const auto& [value, text] : x_ticks_) {
      const double x = x_scale_.to_pixel(value);
      const std::string elided = elide_text(text, tick_font_size, max_tick_label_width);
      if (panel_.x.categories.empty()) grid += fmt::format("M{:.1f} 0V{}", x, height);
      frame += fmt::format("M{:.1f} {}v4", x, height);
      labels_svg += has_horizontal_labels_
                        ? draw_text(x, height + 16, elided, tick_font_size)
                        : draw_text(x + 4, height + 7, elided, tick_font_size, "end", -90);
    }
    for (const auto& [value, text] : y_ticks_) {
      const double y = to_pixel_from_top(y_scale_, value);
      if (panel_.y.categories.empty()) grid += fmt::format("M0 {:.1f}H{}", y, width);
      frame += fmt::format("M0 {:.1f}h-4", y);
      labels_svg += draw_text(-7, y + 4, elide_text(text, tick_font_size, max_tick_label_width),
                              tick_font_size, "end");
    }
    const Margins panel_margins = compute_margins();
    labels_svg +=
        draw_text(width / 2, -10, elide_text(panel_.title, 13, width + 24), 13) +
        draw_text(width / 2, height + panel_margins.bottom - 12,
                  elide_text(panel_.x.label, label_font_size, width + 24), label_font_size) +
        draw_text(-compute_max_label_width(y_ticks_) - 15, height / 2,
                  elide_text(panel_.y.label, label_font_size, height + 20), label_font_size,
                  "middle", -90);
    const auto is_shading = [](const Mark& mark) { return std::holds_alternative<Shading>(mark); };
    if ((extents_.x.empty() || extents_.y.empty()) &&
        std::ranges::none_of(panel_.marks, is_shading))
      labels_svg +=
          draw_text(width / 2, height / 3, elide_text(panel_.empty_message, 13, width), 13);
    // The nested svg element clips the marks without a clipPath id, which would collide between the
    // figures of one page.
    return fmt::format(
        "<path stroke=\"#ebebeb\" d=\"{}\"/>\n<svg width=\"{}\" height=\"{}\">\n{}"
        "</svg>\n<path fill=\"none\" stroke=\"#444\" d=\"{}\"/>\n{}{}",
        grid, width, height, draw_marks(panel_, x_scale_, y_scale_), frame, labels_svg,
        heat_map_ != nullptr ? draw_colour_bar() : "");
  }

 private:
  [[nodiscard]] AxisScale make_colour_bar_scale() const {
    const auto is_integer = [](double value) { return value == std::round(value); };
    return {{.integer_ticks = std::ranges::all_of(heat_map_->values, is_integer)},
            compute_colour_range(*heat_map_),
            y_scale_.pixel_length};
  }

  [[nodiscard]] std::string draw_colour_bar() const {
    constexpr int step_count = 32;
    const AxisScale bar_scale = make_colour_bar_scale();
    const double left = x_scale_.pixel_length + 10;
    std::string svg;
    for (int i = 0; i < step_count; ++i) {
      svg += fmt::format(R"(<path fill="{}" d="M{} 0h12V{:.1f}h-12z"/>)",
                         interpolate_heat_colour(divide_as_double(i, step_count - 1)), left,
                         bar_scale.pixel_length * (1 - divide_as_double(i, step_count)));
    }
    const auto ticks = bar_scale.compute_ticks(32);
    for (const auto& [value, text] : ticks)
      svg += draw_text(left + 16, to_pixel_from_top(bar_scale, value) + 4, text, tick_font_size,
                       "start");
    return svg + draw_text(left + compute_max_label_width(ticks) + 32, bar_scale.pixel_length / 2,
                           elide_text(heat_map_->label, label_font_size, bar_scale.pixel_length),
                           label_font_size, "middle", -90);
  }

  const Panel& panel_;
  Extents extents_;
  AxisScale x_scale_;
  AxisScale y_scale_;
  std::vector<Tick> x_ticks_;
  std::vector<Tick> y_ticks_;
  bool has_horizontal_labels_ = true;
  const HeatMap* heat_map_ = nullptr;
};

// Lays out the legend entries in rows that start at `bottom`, and advances `bottom` past them.
std::string draw_legend(const Figure& figure, double left, double right, double& bottom) {
  std::set<std::string> seen_labels{""};
  std::string svg;
  double x = infinity;
  for (const Panel& panel : figure.panels) {
    for (const Mark& mark : panel.marks) {
      const std::string label = std::visit(
          [](const auto& typed_mark) {
            if constexpr (requires { typed_mark.style; }) return typed_mark.style.label;
            return std::string();
          },
          mark);
      if (!seen_labels.insert(label).second) continue;
      const std::string elided = elide_text(label, label_font_size, right - left - 30);
      const double width = 30 + estimate_text_width(elided, label_font_size);
      if (x + width > right) {
        x = left;
        bottom += 18;
      }
      svg += fmt::format("<g transform=\"translate({:.1f} {:.1f})\">{}{}</g>\n", x, bottom - 12,
                         draw_legend_key(mark), draw_text(29, 4, elided, label_font_size, "start"));
      x += width + 14;
    }
  }
  return svg;
}

}  // namespace

void Panel::add(Mark mark) { marks.push_back(std::move(mark)); }

Mark make_point_cloud(DoubleVector x, DoubleVector y, Style style, DoubleVector weights) {
  if (x.size() > 600)
    return Density{std::move(x), std::move(y), std::move(style), std::move(weights)};
  return Scatter{std::move(x), std::move(y), std::move(style), 2.2};
}

Bars make_histogram(const DoubleVector& values, Style style, size_t bin_count,
                    const DoubleVector& weights) {
  Extent range{.is_tight = true};
  range.add(values);
  if (range.empty()) return {.style = std::move(style)};
  const AxisScale axis_scale({}, range, static_cast<double>(bin_count));
  Bars bars{.lengths = DoubleVector(bin_count),
            .style = std::move(style),
            .width = divide_as_double(axis_scale.high - axis_scale.low, bin_count)};
  for (size_t i = 0; i < bin_count; ++i)
    bars.positions.push_back(axis_scale.low + bars.width * (static_cast<double>(i) + 0.5));
  for (size_t i = 0; i < values.size(); ++i) {
    const double bin_position = axis_scale.to_pixel(values[i]);
    if (std::isnan(bin_position)) continue;
    bars.lengths[std::min(static_cast<size_t>(bin_position), bin_count - 1)] +=
        weights.empty() ? 1 : weights.at(i);
  }
  return bars;
}

HeatMap make_matrix_heat_map(DoubleVector values, size_t column_count, std::string label) {
  const double row_count = divide_as_double(values.size(), column_count);
  return {std::move(values),
          column_count,
          std::move(label),
          -0.5,
          static_cast<double>(column_count) - 0.5,
          -0.5,
          row_count - 0.5};
}

void share_axes(std::vector<Panel>& panels) {
  if (panels.empty()) return;
  for (const auto& [axis, extent_member] :
       {std::pair(&Panel::x, &Extents::x), std::pair(&Panel::y, &Extents::y)}) {
    Extent combined = compute_extents(panels.front()).*extent_member;
    for (const Panel& panel : panels) {
      const Extent panel_extent = compute_extents(panel).*extent_member;
      combined.add({panel_extent.low, panel_extent.high});
    }
    const AxisScale axis_scale(panels.front().*axis, combined, 1);
    for (Panel& panel : panels) {
      (panel.*axis).low = axis_scale.low;
      (panel.*axis).high = axis_scale.high;
    }
  }
}

std::string to_svg(const Figure& figure) {
  const size_t panel_count = std::max<size_t>(figure.panels.size(), 1);
  const size_t column_count = std::min(
      panel_count, figure.column_count > 0 ? figure.column_count
                                           : ceil_div(panel_count, ceil_div(panel_count, 4)));
  const double width = figure.width > 0   ? figure.width
                       : panel_count == 1 ? 420
                       : column_count < 4 ? 260
                                          : 200;
  const double height = figure.height > 0 ? figure.height : std::min(width, 280.0);
  std::vector<PanelLayout> layouts;
  Margins max_margins;
  for (const Panel& panel : figure.panels) {
    const Margins panel_margins = layouts.emplace_back(panel, width, height).compute_margins();
    max_margins = {std::max(max_margins.left, panel_margins.left),
                   std::max(max_margins.right, panel_margins.right),
                   std::max(max_margins.top, panel_margins.top),
                   std::max(max_margins.bottom, panel_margins.bottom)};
  }
  const double cell_width = std::ceil(max_margins.left + width + max_margins.right);
  const double cell_height = std::ceil(max_margins.top + height + max_margins.bottom);
  std::string body;
  for (size_t i = 0; i < layouts.size(); ++i) {
    const size_t row = i / column_count;
    body += fmt::format(
        "<g transform=\"translate({} {})\">\n{}</g>\n",
        std::floor(max_margins.left) + cell_width * static_cast<double>(i % column_count),
        max_margins.top + cell_height * static_cast<double>(row), layouts[i].draw());
  }
  const double right = cell_width * static_cast<double>(column_count);
  double bottom = cell_height * static_cast<double>(ceil_div(panel_count, column_count));
  body += draw_legend(figure, std::min(max_margins.left, 50.0), right - 4, bottom);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
      R"(viewBox="0 0 {0} {1}" font-family="Helvetica,Arial,sans-serif" fill="#111">)"
      "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
      right, bottom, body);
}

}  // namespace ballast::plot
