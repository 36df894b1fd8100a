#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/measure_figures.hpp>

#include <algorithm>
#include <cmath>

// The sections of the experiments whose results are diagrams.
namespace ballast {
namespace {

constexpr size_t max_result_channel_count = 4;

Channels read_result_channels(const DataTree& task) {
  Channels channels = deserialise_channels(task.get_group("channels"));
  channels.resize(std::min(channels.size(), max_result_channel_count));
  for (const Channel& channel : channels) {
    if (channel.axes.size() != 2)
      throw InputError("channel '{}' has {} axes, expected 2", channel.name, channel.axes.size());
  }
  return channels;
}

// Returns the finite bars of the diagram `name` in `table`.
Measure select_table_bars(const DataTree& table, const std::string& name, const Channel& channel) {
  const StringVector& names = table.get_strings("diagram");
  const StringVector& channel_names = table.get_strings("channel");
  const DoubleVector& births = table.get_doubles("birth", names.size());
  const DoubleVector& deaths = table.get_doubles("death", names.size());
  const DoubleVector& weights = table.get_doubles("multiplicity", names.size());
  Measure diagram{2};
  for (size_t i = 0; i < std::min(names.size(), channel_names.size()); ++i) {
    if (names[i] == name && channel_names[i] == channel.name && std::isfinite(deaths[i]))
      diagram.add({births[i], deaths[i]}, weights[i]);
  }
  return diagram;
}

plot::Panel make_band_panel(const DataTree& task, const std::string& id, const Channel& channel,
                            double band_width) {
  const Measure bars = select_table_bars(task.get_group("sample_bars"), id, channel);
  const Measure signal = select_table_bars(task.get_group("bars"), id, channel);
  // The bars are sorted by length, so the signal comes first.
  const size_t signal_count = std::min(signal.size(), bars.size());
  Measure noise{2};
  for (size_t i = signal_count; i < bars.size(); ++i) noise.add(bars.get_point(i), bars.weights[i]);
  plot::Panel panel = make_measure_panel(noise, channel, 0, 1, {0, "noise"});
  panel.title = id;
  if (bars.size() == 0) return panel;
  const auto [low, high] = std::ranges::minmax(bars.coordinates);
  const double top = high + (high - low) / 20;
  const double width = std::min(band_width, 2 * (top - low));
  panel.marks.insert(panel.marks.begin(), plot::Outline{{low, top, top, low},
                                                        {low, top, top + width, low + width},
                                                        {0, "confidence band"}});
  panel.x.low = panel.y.low = low - (high - low) / 20;
  panel.x.high = panel.y.high = top;
  plot::Scatter scatter{.style = {1, "signal"}, .radius = 4};
  for (size_t i = 0; i < signal.size(); ++i) {
    scatter.x.push_back(signal.get_point(i)[0]);
    scatter.y.push_back(signal.get_point(i)[1]);
  }
  if (signal.size() > 0) panel.add(std::move(scatter));
  return panel;
}

}  // namespace

void show_frechet_means(ReportPage& page, const CaseResults& results) {
  const DataTree task = hdf5::read_tree(results.get_task(0));
  const StringVector& classes = task.get_strings("classes");
  for (const Channel& channel : read_result_channels(task)) {
    plot::Figure figure;
    for (size_t k = 0; k < std::min(classes.size(), max_drawn_class_count); ++k) {
      const Measure mean = select_table_bars(task.get_group("bars"), classes[k], channel);
      figure.panels.emplace_back(make_measure_panel(mean, channel, 0, 1, {k})).title = classes[k];
    }
    plot::share_axes(figure.panels);
    page.add_figure(
        "frechet-mean-" + channel.name,
        channel.name + ": the finite bars of the Frechet mean of each class, from result_bars.csv.",
        figure);
  }
  show_diagrams(page, results);
}

void show_confidence_bands(ReportPage& page, const CaseResults& results) {
  const DataTree task = hdf5::read_tree(results.get_task(0));
  const StringVector ids =
      read_arrays(results.get_group().open_group("items"), {"id"}).get_strings("id");
  const double confidence = results.read_config()["confidence"].as_double();
  for (const Channel& channel : read_result_channels(task)) {
    const DoubleVector& widths = task.get_doubles("width_" + channel.name, ids.size());
    plot::Figure figure{
        .column_count = std::min<size_t>(3, ids.size()), .width = 220, .height = 220};
    for (size_t i = 0; i < ids.size() && std::cmp_less(i, task.get_int64("sample_size")); ++i)
      figure.panels.push_back(make_band_panel(task, ids[i], channel, widths[i]));
    page.add_figure(
        "band-" + channel.name,
        fmt::format(
            "{}: the finite bars of {} of the {} items, with their {:g}% confidence bands. A "
            "bar above the band is signal; result_bars.csv lists those of all items.",
            channel.name, figure.panels.size(), ids.size(), 100 * confidence),
        figure);
  }
}

}  // namespace ballast
