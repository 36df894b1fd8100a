#include <ballast/core/error.hpp>
#include <ballast/core/random.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/sections/measure_figures.hpp>
#include <ballast/report/sections/region_view.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t max_view_count = 3;
constexpr size_t max_regions_per_view = 5;

struct View {
  size_t channel = 0;
  size_t x_axis = 0;
  size_t y_axis = 0;

  bool operator==(const View&) const = default;
};

// Chooses the two axes along which `region` excludes the most points. Among the axes that it does
// not bound, those in `preferred` rank first.
View choose_view(const Region& region, const Measure& points, const std::vector<View>& preferred) {
  if (points.dimension <= 2) return {region.channel, 0, points.dimension - 1};
  DoubleVector axis_scores(points.dimension);
  for (size_t axis = 0; axis < points.dimension; ++axis) {
    axis_scores[axis] = compute_exclusion(region, points, axis) +
                        (project_region(region, axis).is_bounded() ? 1 : 0);
  }
  for (const View& view : preferred) {
    if (view.channel != region.channel) continue;
    for (const size_t axis : {view.x_axis, view.y_axis})
      axis_scores[axis] = std::max(axis_scores[axis], 0.5);
  }
  std::vector<size_t> axes = make_iota(points.dimension);
  std::ranges::stable_sort(axes, std::greater(), [&](size_t axis) { return axis_scores[axis]; });
  return {region.channel, std::min(axes[0], axes[1]), std::max(axes[0], axes[1])};
}

// Maps a model coordinate to a plot coordinate.
struct AxisTransform {
  std::function<double(double)> to_plot_value = std::identity();
  plot::Axis axis;

  double operator()(double value) const {
    return std::isfinite(value) ? to_plot_value(value) : value;
  }
};

// The ticks are in the units of the input data, so that gates match their printed rules. Positive
// values that are highly skewed in model coordinates, such as raw fluorescence, get a log scale.
AxisTransform make_axis_transform(const RuleFormatter& formatter, const Measure& points,
                                  size_t axis) {
  AxisTransform model_units{std::identity(), make_data_axis(formatter, axis)};
  if (is_diagram(formatter.channel.kind) || points.size() == 0) return model_units;
  const auto& to_data_units = formatter.axes[axis].to_data_units;
  DoubleVector values = extract_column(points, axis);
  std::ranges::sort(values);
  if (values[values.size() / 2] - values.front() >= 0.05 * (values.back() - values.front()) ||
      to_data_units(values.front()) <= 0 || points.dimension == 1)
    return model_units;
  return {to_data_units, {model_units.axis.label, plot::Scale::log}};
}

// Limits `axis` to the `values` other than outliers, and to the finite bounds of `sides`.
void exclude_outliers(plot::Axis& axis, DoubleVector values, std::span<const Interval> sides) {
  if (values.size() < 100 || axis.scale != plot::Scale::linear) return;
  std::ranges::sort(values);
  double low = values[values.size() / 100];
  double high = values[values.size() - 1 - values.size() / 100];
  for (const Interval& side : sides) {
    for (const double bound : {side.low, side.high}) {
      if (!std::isfinite(bound)) continue;
      low = std::min(low, bound);
      high = std::max(high, bound);
    }
  }
  if (low == high) return;
  axis.low = low - 0.1 * (high - low);
  axis.high = high + 0.1 * (high - low);
}

plot::Mark make_outline(const DrawnRegion& drawn, size_t region_number, View view, size_t dimension,
                        const AxisTransform& x_transform = {},
                        const AxisTransform& y_transform = {}) {
  plot::Style style = drawn.style;
  for (size_t axis = 0; axis < dimension; ++axis)
    style.dashed |= axis != view.x_axis && axis != view.y_axis &&
                    project_region(drawn.region, axis).is_bounded();
  if (!is_drawable(drawn.region)) return plot::Outline{.style = style};
  const std::string tag = std::to_string(region_number);
  if (auto polygon = dimension > 1 ? make_region_outline(drawn.region, view.x_axis, view.y_axis)
                                   : std::nullopt) {
    plot::Outline curve{std::move(polygon->x), std::move(polygon->y), style, tag};
    std::ranges::transform(curve.x, curve.x.begin(), x_transform);
    std::ranges::transform(curve.y, curve.y.begin(), y_transform);
    return curve;
  }
  const Interval x = project_region(drawn.region, view.x_axis);
  const Interval y = dimension > 1 ? project_region(drawn.region, view.y_axis) : Interval{};
  return plot::Rectangle{
      x_transform(x.low), x_transform(x.high), y_transform(y.low), y_transform(y.high), style, tag};
}

class ViewRenderer {
 public:
  ViewRenderer(View view, const RuleFormatter& formatter, const Measure& all_points)
      : view_(view),
        channel_(formatter.channel),
        all_points_(all_points),
        x_transform_(make_axis_transform(formatter, all_points, view.x_axis)),
        y_transform_(make_axis_transform(formatter, all_points, view.y_axis)) {}

  void add(const DrawnRegion& drawn, size_t region_number) {
    if (outlines_.size() == max_regions_per_view) return;
    outlines_.push_back(make_outline(drawn, region_number, view_, channel_.axes.size(),
                                     x_transform_, y_transform_));
    x_sides_.push_back(project_region(drawn.region, view_.x_axis));
    y_sides_.push_back(project_region(drawn.region, view_.y_axis));
    exclude_outliers(x_transform_.axis, extract_column(all_points_, view_.x_axis), x_sides_);
    exclude_outliers(y_transform_.axis, extract_column(all_points_, view_.y_axis), y_sides_);
  }

  [[nodiscard]] plot::Panel make_panel(const std::string& title, Measure points) const {
    for (size_t i = 0; i < points.size(); ++i) {
      points.get_point(i)[view_.x_axis] = x_transform_(points.get_point(i)[view_.x_axis]);
      if (is_two_dimensional())
        points.get_point(i)[view_.y_axis] = y_transform_(points.get_point(i)[view_.y_axis]);
    }
    plot::Panel panel = make_measure_panel(points, channel_, view_.x_axis, view_.y_axis,
                                           {plot::neutral_series, "points"});
    panel.title = title;
    panel.x = x_transform_.axis;
    if (is_two_dimensional()) panel.y = y_transform_.axis;
    panel.marks.append_range(outlines_);
    return panel;
  }

 private:
  [[nodiscard]] bool is_two_dimensional() const { return view_.x_axis != view_.y_axis; }

  View view_;
  const Channel& channel_;
  Measure all_points_;
  AxisTransform x_transform_;
  AxisTransform y_transform_;
  std::vector<plot::Mark> outlines_;
  std::vector<Interval> x_sides_;
  std::vector<Interval> y_sides_;
};

}  // namespace

void show_regions(ReportPage& page, const hdf5::Group& task,
                  const std::vector<RuleFormatter>& formatters,
                  const std::vector<DrawnRegion>& regions) {
  const hdf5::Group sample = task.open_group("sample");
  const StringVector classes = read_arrays(sample, {"classes"}).get_strings("classes");
  const auto open_reader = [&](size_t channel) {
    hdf5::RaggedReader reader(sample.open_group(std::to_string(channel)));
    if (reader.get_dimension() != formatters[channel].axes.size() ||
        reader.get_item_count() != classes.size())
      throw InputError(
          "{}: the dimension or item count does not match the channels and classes of the regions",
          task.format_path("sample"));
    return reader;
  };
  std::vector<View> views;
  std::vector<ViewRenderer> renderers;
  for (size_t r = 0; r < regions.size(); ++r) {
    const Region& region = regions[r].region;
    const Measure all_points = open_reader(region.channel).read_concatenated(0, classes.size());
    const View view = choose_view(region, all_points, views);
    const size_t v = std::ranges::find(views, view) - views.begin();
    if (v == max_view_count) continue;
    if (v == views.size())
      renderers.emplace_back(views.emplace_back(view), formatters[view.channel], all_points);
    renderers[v].add(regions[r], r + 1);
  }
  for (size_t v = 0; v < views.size(); ++v) {
    const Channel& channel = formatters[views[v].channel].channel;
    plot::Figure figure{.width = classes.size() <= 2 ? 340.0 : 0};
    for (Measure& points : open_reader(views[v].channel).read(0, classes.size()))
      figure.panels.push_back(
          renderers[v].make_panel(classes[figure.panels.size()], std::move(points)));
    plot::share_axes(figure.panels);
    const bool has_more_axes = channel.axes.size() > 2;
    page.add_figure(
        has_more_axes ? fmt::format("gates-{}-{}", channel.axes[views[v].x_axis],
                                    channel.axes[views[v].y_axis])
                      : "regions-" + channel.name,
        fmt::format(
            "The top regions on these axes of '{}', labelled by number, over a sample of the "
            "points of each class{}.{}",
            channel.name, is_diagram(channel.kind) ? " that favours long bars" : "",
            has_more_axes
                ? " A dashed outline is the projection of a region that also bounds other axes."
                : ""),
        figure);
  }
}

plot::Mark make_planar_outline(const DrawnRegion& drawn, size_t region_number) {
  return make_outline(drawn, region_number, {drawn.region.channel, 0, 1}, 2);
}

}  // namespace ballast
