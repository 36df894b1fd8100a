#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/point_sample.hpp>
#include <ballast/report/sections/measure_figures.hpp>
#include <ballast/representations/sampled_function.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_drawn_channel_count = 4;
constexpr size_t max_level_count = 3;

/// Plots the mean vector of each class. A vector is the concatenation of its channels.
class ClassMeansRenderer {
 public:
  explicit ClassMeansRenderer(const CaseResults& results)
      : group_(results.get_group()),
        arrays_(read_arrays(group_, {"classes", "band_half_widths", "channel_names"})),
        config_(results.read_config()),
        type_(config_["representation"]["type"].as_string()),
        state_(hdf5::read_tree(results.get_task(0).open_group("representation"))),
        vector_length_(static_cast<size_t>(results.get_metric("vector_length").mean)),
        values_(std::min(arrays_.get_strings("classes").size(), max_drawn_class_count) *
                vector_length_) {
    group_.read_rows("class_means", 0, values_);
  }

  void show(ReportPage& page) const {
    if (vector_length_ == 0) return;
    const ConfigNode& options = config_["representation"];
    StringVector channels = options["channels"].is_null() ? arrays_.get_strings("channel_names")
                                                          : options["channels"].as_strings();
    std::erase_if(channels, [&](const std::string& name) { return !state_.groups.contains(name); });
    const bool is_image = options.find("pixels") != nullptr;
    if (channels.empty() || (!is_image && options.find("nodes") == nullptr)) {
      const bool is_curve = state_.arrays.contains("range");
      show_curves(
          page, "",
          {make_curve_panel("", 0,
                            is_curve ? read_grid(state_, "range", vector_length_)
                                     : Grid{1, static_cast<double>(vector_length_), vector_length_},
                            is_curve ? "filtration value" : "coordinate")});
      return;
    }
    const size_t channel_length = vector_length_ / channels.size();
    for (size_t c = 0; c < std::min(channels.size(), max_drawn_channel_count); ++c) {
      const DataTree& state = state_.get_group(channels[c]);
      if (is_image) {
        show_images(page, channels[c], c * channel_length, state);
        continue;
      }
      const size_t node_count = std::max<size_t>(options["nodes"].as_size(), 1);
      std::vector<plot::Panel> panels;
      for (size_t level = 0; level < std::min(channel_length / node_count, max_level_count);
           ++level) {
        panels.push_back(make_curve_panel(
            channels[c] + (channel_length > node_count ? fmt::format(", level {}", level + 1) : ""),
            c * channel_length + level * node_count, read_grid(state, "range", node_count),
            "filtration value"));
      }
      show_curves(page, "-" + channels[c], std::move(panels));
    }
  }

 private:
  [[nodiscard]] plot::Panel make_curve_panel(const std::string& title, size_t offset, Grid grid,
                                             const std::string& x_label) const {
    plot::Panel panel{
        title, {.label = x_label, .integer_ticks = x_label == "coordinate"}, {"mean " + type_}};
    const size_t stride = ceil_div(grid.count, 300);
    for (size_t k = 0; k < values_.size() / vector_length_; ++k) {
      const double half_width = arrays_.get_doubles("band_half_widths").at(k);
      plot::Line line{.style = {k, arrays_.get_strings("classes")[k]}, .markers = grid.count < 25};
      for (size_t i = 0; i < grid.count; i += stride) {
        const double value = values_[k * vector_length_ + offset + i];
        line.x.push_back(grid.get_node(i));
        line.y.push_back(value);
        line.low.push_back(value - half_width);
        line.high.push_back(value + half_width);
      }
      panel.add(std::move(line));
    }
    return panel;
  }

  void show_curves(ReportPage& page, const std::string& name,
                   std::vector<plot::Panel> panels) const {
    plot::share_axes(panels);
    page.add_figure("means" + name,
                    fmt::format("The mean of each class, with its {:g}% confidence band where that "
                                "is finite. The band is simultaneous over all coordinates.",
                                100 * config_["confidence"].as_double()),
                    {std::move(panels)});
  }

  void show_images(ReportPage& page, const std::string& channel, size_t offset,
                   const DataTree& state) const {
    const size_t pixels_per_side = config_["representation"]["pixels"].as_size();
    if (offset + pixels_per_side * pixels_per_side > vector_length_)
      throw InputError(
          "class_means: the vectors are shorter than the images that 'pixels' specifies");
    const Grid x = read_grid(state, "x", pixels_per_side);
    const Grid y = read_grid(state, "y", pixels_per_side);
    plot::Figure figure{.column_count = 3, .width = 220};
    double low = 0;
    double high = 0;
    for (size_t k = 0; k < values_.size() / vector_length_; ++k) {
      const double* const image_begin = values_.data() + k * vector_length_ + offset;
      const DoubleVector image(image_begin, image_begin + pixels_per_side * pixels_per_side);
      for (const double value : image)
        std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
      figure.panels.push_back({.title = arrays_.get_strings("classes")[k],
                               .x = {"birth"},
                               .y = {type_ == "image" ? "persistence" : "death"},
                               .marks = {plot::HeatMap{image, pixels_per_side, "mean " + type_,
                                                       x.low, x.high, y.low, y.high}}});
    }
    for (plot::Panel& panel : figure.panels) {
      std::get<plot::HeatMap>(panel.marks[0]).low = low;
      std::get<plot::HeatMap>(panel.marks[0]).high = high;
    }
    page.add_figure("means-" + channel,
                    channel + ": the mean of each class, on a common colour scale.", figure);
  }

  hdf5::Group group_;
  DataTree arrays_;
  ConfigNode config_;
  std::string type_;
  DataTree state_;
  size_t vector_length_;
  DoubleVector values_;
};

}  // namespace

void show_representation(ReportPage& page, const CaseResults& results) {
  ClassMeansRenderer(results).show(page);
  show_diagrams(page, results);
}

}  // namespace ballast
