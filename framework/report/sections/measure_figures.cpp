#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/measure_figures.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_channel_count = 4;

struct StoredChannel {
  Channel channel;
  hdf5::RaggedReader reader;

  [[nodiscard]] Measure read_item(size_t index) const {
    if (index >= reader.get_item_count())
      throw InputError("channel '{}' has fewer items than the results list", channel.name);
    return reader.read_concatenated(index, index + 1);
  }
};

// Opens up to `max_channel_count` channels of the group `name` ("diagrams" or "measures") whose
// kind satisfies `accepts_kind`.
std::vector<StoredChannel> open_stored_channels(const CaseResults& results, const std::string& name,
                                                bool (*accepts_kind)(Kind)) {
  std::vector<StoredChannel> channels;
  if (!results.get_group().contains(name)) return channels;
  const hdf5::Group parent = results.get_group().open_group(name);
  for (const std::string& child : parent.list_children()) {
    const hdf5::Group group = parent.open_group(child);
    if (channels.size() == max_channel_count || !group.contains("offsets")) continue;
    const hdf5::RaggedReader reader(group);
    if (const Channel channel = reader.read_channel(child); accepts_kind(channel.kind))
      channels.push_back({channel, reader});
  }
  return channels;
}

std::vector<ItemClass> select_drawn_classes(const CaseResults& results) {
  std::vector<ItemClass> classes = group_items_by_class(results);
  classes.resize(std::min(classes.size(), max_drawn_class_count));
  return classes;
}

void show_pooled_points(ReportPage& page, const std::vector<ItemClass>& classes,
                        const StoredChannel& stored, size_t max_item_count,
                        const std::string& name) {
  const Channel& channel = stored.channel;
  plot::Figure figure;
  for (const ItemClass& item_class : classes) {
    Measure pooled{channel.axes.size()};
    const size_t count = std::min(max_item_count, item_class.items.size());
    for (size_t i = 0; i < count; ++i) {
      const size_t item = item_class.items[i * item_class.items.size() / count];
      add_sample(pooled, stored.read_item(item), channel.kind, 10'000 / count, Seed(item));
    }
    plot::Panel& panel = figure.panels.emplace_back(
        make_measure_panel(pooled, channel, 0, 1, {figure.panels.size()}));
    panel.title = item_class.name;
  }
  plot::share_axes(figure.panels);
  page.add_figure(name + "-" + channel.name,
                  fmt::format("{}: the finite points of {} of each class. Large point sets are "
                              "drawn as a density; darker means more mass, on a log scale.",
                              channel.name,
                              max_item_count == 1 ? "the first item"
                                                  : fmt::format("up to {} items", max_item_count)),
                  figure);
}

// Adds the `max_bar_count` longest bars of `diagram` above `row`, and advances `row`.
void add_bars(plot::Panel& panel, const Measure& diagram, const plot::Style& style,
              size_t max_bar_count, double& row) {
  std::vector<size_t> order = make_iota(diagram.size());
  const auto selection_end =
      order.begin() + checked_cast<std::ptrdiff_t>(std::min(max_bar_count, order.size()));
  std::ranges::partial_sort(order, selection_end, std::greater(), [&](size_t i) {
    return diagram.get_point(i)[1] - diagram.get_point(i)[0];
  });
  plot::Segments bars{.style = style, .width = 2.5};
  for (const size_t i : std::span(order.begin(), selection_end)) {
    for (size_t copy = 0;
         static_cast<double>(copy) < diagram.weights[i] && bars.endpoints.size() < max_bar_count;
         ++copy) {
      row += 1;
      bars.endpoints.push_back({diagram.get_point(i)[0], row, diagram.get_point(i)[1], row});
    }
  }
  panel.add(std::move(bars));
}

}  // namespace

std::vector<ItemClass> group_items_by_class(const CaseResults& results) {
  const DataTree items = read_arrays(results.get_group().open_group("items"), {"label"});
  const StringVector& labels = items.get_strings("label");
  std::vector<ItemMetadata> metadata;
  for (const std::string& label : labels) metadata.push_back({.label = label});
  const bool is_continuous =
      std::set(labels.begin(), labels.end()).size() > max_drawn_class_count &&
      !results.metrics.contains("accuracy") && has_continuous_labels(metadata);
  if (results.metrics.contains("rmse") || is_continuous ||
      std::ranges::all_of(labels, &std::string::empty))
    return {{"all items", make_iota(labels.size())}};
  std::map<std::string, std::vector<size_t>> by_label;
  for (size_t i = 0; i < labels.size(); ++i) by_label[labels[i]].push_back(i);
  StringVector names;
  for (const auto& [label, members] : by_label) names.push_back(label);
  std::vector<ItemClass> classes;
  for (const std::string& name : sort_class_labels(names))
    classes.push_back({name, std::move(by_label[name])});
  if (by_label.contains("")) classes.push_back({"unlabelled", std::move(by_label[""])});
  return classes;
}

plot::Panel make_measure_panel(const Measure& measure, const Channel& channel, size_t x_axis,
                               size_t y_axis, const plot::Style& style) {
  const auto get_column = [&](size_t axis) { return extract_column(measure, axis); };
  plot::Panel panel{.x = {append_unit(channel.axes[x_axis], channel.unit)}};
  if (measure.dimension == 1) {
    panel.y.label = "mass per unit";
    plot::Bars bars = plot::make_histogram(get_column(x_axis), style, 30, measure.weights);
    for (double& length : bars.lengths) length /= bars.width;
    panel.add(std::move(bars));
    return panel;
  }
  panel.y.label = append_unit(channel.axes[y_axis], channel.unit);
  if (channel.kind == Kind::diagram && measure.size() > 0) {
    // An invisible segment makes both axes span the births and the deaths, so that the diagonal is
    // visible.
    const auto [low, high] = std::ranges::minmax(measure.coordinates);
    panel.add(plot::Segments{.endpoints = {{low, low, high, high}}, .width = 0});
    panel.add(plot::ReferenceLine{});
  }
  panel.add(plot::make_point_cloud(get_column(x_axis), get_column(y_axis), style, measure.weights));
  return panel;
}

void show_barcodes(ReportPage& page, const CaseResults& results) {
  const auto channels =
      open_stored_channels(results, "diagrams", [](Kind kind) { return kind == Kind::diagram; });
  if (channels.empty()) return;
  const size_t max_bar_count = 36 / channels.size();
  plot::Figure figure{.height = 170};
  for (const ItemClass& item_class : select_drawn_classes(results)) {
    plot::Panel panel{
        item_class.name, {"filtration value"}, {.label = "bar", .low = 0, .integer_ticks = true}};
    panel.empty_message = "no bars";
    double row = 0;
    for (size_t c = 0; c < channels.size(); ++c)
      add_bars(panel, channels[c].read_item(item_class.items.front()),
               {c, channels[c].channel.name}, max_bar_count, row);
    figure.panels.push_back(std::move(panel));
  }
  plot::share_axes(figure.panels);
  page.add_figure(
      "barcodes",
      fmt::format("The barcode of the first item of each class: up to {} of the longest bars per "
                  "channel. A bar that reaches the border is infinite.",
                  max_bar_count),
      figure);
}

void show_diagrams(ReportPage& page, const CaseResults& results) {
  const auto classes = select_drawn_classes(results);
  for (const StoredChannel& stored : open_stored_channels(results, "diagrams", is_diagram))
    show_pooled_points(page, classes, stored, 20, "diagrams");
  show_barcodes(page, results);
}

void show_measures(ReportPage& page, const CaseResults& results) {
  const auto classes = select_drawn_classes(results);
  for (const StoredChannel& stored :
       open_stored_channels(results, "measures", [](Kind kind) { return !is_diagram(kind); }))
    show_pooled_points(page, classes, stored, 1, "measures");
  show_diagrams(page, results);
}

}  // namespace ballast
