#pragma once

#include <ballast/core/data_tree.hpp>

#include <functional>
#include <optional>

/// Value types that describe figures, and their rendering to SVG:
///
///     plot::Panel panel{.title = "Error", .x = {"points", plot::Scale::log}, .y = {"error"}};
///     panel.add(plot::Line{sizes, errors, {0, "torus"}});
///     const std::string svg = plot::to_svg({.panels = {panel}});
///
/// An axis spans its marks unless limits are set. A point that cannot be plotted (NaN, infinite, or
/// non-positive on a log scale) is skipped, and leaves a gap in a line.
namespace ballast::plot {

enum class Scale { linear, log };

struct Axis {
  std::string label;
  Scale scale = Scale::linear;
  std::optional<double> low;
  std::optional<double> high;
  /// Labels of the positions 0, 1, ... from the left or the top; equal neighbours share a tick
  StringVector categories;
  bool integer_ticks = false;  ///< restricts the ticks to integers
  /// If set, an increasing map from coordinates to the values that the ticks show, on a linear
  /// scale
  std::function<double(double)> to_tick_value;
};

/// The series index of reference lines and background points, which are grey.
inline constexpr size_t neutral_series = static_cast<size_t>(-1);

struct Style {
  /// Selects the colour, marker and dash pattern; 35 series are distinct
  size_t series = 0;
  std::string label;  ///< the legend entry; omitted if empty
  bool dashed = false;
};

struct Line {
  DoubleVector x;
  DoubleVector y;
  Style style;
  DoubleVector low;  ///< `low` and `high` bound an optional band around the line
  DoubleVector high;
  bool markers = false;
};

struct Scatter {
  DoubleVector x;
  DoubleVector y;
  Style style;
  double radius = 2.5;  ///< in pixels
};

/// A 2D histogram for large point sets, shaded by mass on a log scale.
struct Density {
  DoubleVector x;
  DoubleVector y;
  Style style;
  DoubleVector weights;  ///< empty means a weight of 1 per point
};

/// A grid of cells that fills the panel, in row-major order from the bottom. Each value is the
/// opacity of its cell; a cell with a value <= 0 is not drawn.
struct Shading {
  DoubleVector values;
  size_t column_count = 1;
  Style style;
};

/// Disconnected line segments, such as the bars of a barcode or the edges of a graph.
struct Segments {
  struct Endpoints {
    double x0, y0, x1, y1;
  };
  std::vector<Endpoints> endpoints;
  Style style;
  double width = 1.5;  ///< in pixels
};

struct Bars {
  DoubleVector positions;  ///< the centre of each bar
  DoubleVector lengths;
  Style style;
  double width = 0.8;
  bool horizontal = false;
  DoubleVector errors;  ///< the half-length of each error bar
};

/// An outline with a translucent fill. It does not extend the axis limits, and an infinite side is
/// clipped at the panel border.
struct Rectangle {
  double left, right, bottom, top;
  Style style;
  std::string tag;  ///< a short label, drawn beside the outline
};

/// An arbitrary closed curve, drawn like a `Rectangle`.
struct Outline {
  DoubleVector x;
  DoubleVector y;
  Style style;
  std::string tag;
};

/// A straight line that spans the panel.
struct ReferenceLine {
  enum class Orientation { x, y, diagonal };
  Orientation orientation = Orientation::diagonal;
  double position = 0;  ///< the constant coordinate of a horizontal or vertical line
  Style style{neutral_series};
};

/// A grid of cells that fills a rectangle, in row-major order from `first_y`. A large grid is
/// downsampled by block averaging.
struct HeatMap {
  DoubleVector values;
  size_t column_count = 1;
  std::string label;                                        ///< the label of the colour bar
  double first_x = 0, last_x = 1, first_y = 0, last_y = 1;  ///< the outer edges
  bool show_values = false;
  /// `low` and `high` fix the colour range, to share it between panels
  std::optional<double> low;
  std::optional<double> high;
};

using Mark = std::variant<Line, Scatter, Density, Segments, Bars, Rectangle, Outline, ReferenceLine,
                          HeatMap, Shading>;

struct Panel {
  std::string title;
  Axis x;
  Axis y;
  bool equal_scales = false;  ///< one unit has the same length on both axes
  std::string empty_message = "no points";
  std::vector<Mark> marks;  ///< drawn in order, so later marks are on top

  void add(Mark mark);
};

/// A grid of panels above a common legend.
struct Figure {
  std::vector<Panel> panels;
  size_t column_count = 0;  ///< 0 means automatic
  double width = 0;         ///< of a panel's plot area, in pixels; 0 means automatic
  double height = 0;
};

/// Returns a `Scatter` for a small point set, and a `Density` for a large one.
Mark make_point_cloud(DoubleVector x, DoubleVector y, Style style, DoubleVector weights = {});

/// Counts the finite `values`, or sums their `weights`, in `bin_count` bins of equal width.
Bars make_histogram(const DoubleVector& values, Style style, size_t bin_count = 30,
                    const DoubleVector& weights = {});

/// Returns a heat map whose cells are centred on the integer positions of two categorical axes.
HeatMap make_matrix_heat_map(DoubleVector values, size_t column_count, std::string label);

/// Sets the same axis limits on all `panels`.
void share_axes(std::vector<Panel>& panels);

/// Returns a complete SVG document, which can also be embedded in HTML.
std::string to_svg(const Figure& figure);

}  // namespace ballast::plot
