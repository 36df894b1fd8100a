#include <ballast/core/error.hpp>
#include <ballast/measure/fourier.hpp>
#include <ballast/measure/lifts.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>
#include <ballast/topology/distance_to_measure.hpp>

#include <cmath>

namespace ballast::stages {
namespace {

Stage make_steps(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::series});
  const SeriesLiftOptions lift{options["differences"].as_sizes(), options["delays"].as_sizes(),
                               options["time"].as_bool()};
  Channel steps{"steps", Kind::cloud, source.axes, source.unit};
  const auto add_axes = [&](const std::vector<size_t>& lags, std::string_view infix) {
    for (const size_t lag : lags) {
      for (const std::string& axis : source.axes) {
        add_axis(options, steps, fmt::format("{}_{}{}", axis, infix, lag));
      }
    }
  };
  add_axes(lift.difference_lags, "diff");
  add_axes(lift.delay_lags, "lag");
  if (lift.include_time) add_axis(options, steps, "relative_time");
  return ItemStage{
      [lift, source_name = source.name, output_name = add_derived_channel(options, flow, steps)](
          Item& item, Seed) { item.set(output_name, lift_series(item.get(source_name), lift)); }};
}

Stage make_fourier(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::series});
  const std::string output_name =
      add_derived_channel(options, flow, {"frequencies", Kind::series, source.axes, spectrum_unit});
  return ItemStage{[source_name = source.name, output_name](Item& item, Seed) {
    item.set(output_name, compute_amplitude_spectrum(item.get(source_name)));
  }};
}

Stage make_pixels(const ConfigNode& options, ChannelFlow& flow) {
  const std::string source_name = flow.select_source(options, {Kind::image}).name;
  const StringVector axes = options["axes"].as_strings();
  const std::string output_name = add_derived_channel(options, flow, {"pixels", Kind::cloud, axes});
  const auto apply = [=](Item& item, Seed) {
    const auto& image = item.get<Image>(source_name);
    if (image.shape.size() != axes.size()) {
      throw InputError(
          "the image has {} axes, but stage 'pixels' names {}; list one name per axis in 'axes'",
          image.shape.size(), axes.size());
    }
    item.set(output_name, make_pixel_measure(image));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

Option make_neighbours_option() {
  return {"neighbours", accepts::set_of(accepts::integer(1, 1000)), "[10]",
          "The number of nearest neighbours to average over. The output is named `dtm`; with "
          "several counts, the outputs are named like `dtm5`."};
}

StringVector make_dtm_names(const std::vector<size_t>& neighbour_counts) {
  if (neighbour_counts.size() == 1) return {"dtm"};
  StringVector names;
  for (const size_t count : neighbour_counts) names.push_back(fmt::format("dtm{}", count));
  return names;
}

Stage make_dtm(const ConfigNode& options, ChannelFlow& flow) {
  const std::vector<size_t> neighbour_counts = options["neighbours"].as_sizes();
  ItemStage stage = make_in_place_stage(options, flow, point_kinds, [&](Channel& channel) {
    for (const std::string& name : make_dtm_names(neighbour_counts))
      add_axis(options, channel, name);
    return [neighbour_counts](Measure& cloud, Seed) {
      for (const DoubleVector& values :
           compute_distance_to_measure(cloud, cloud, neighbour_counts)) {
        append_column(cloud, values);
      }
    };
  });
  stage.is_cached = true;
  return stage;
}

Stage make_dtm_grid(const ConfigNode& options, ChannelFlow& flow) {
  constexpr double max_node_count = 1 << 24;
  const Channel source = flow.select_source(options, point_kinds);
  const size_t dimension = source.axes.size();
  if (dimension > 3) {
    options.throw_error(fmt::format(
        "a grid can have at most 3 axes, but '{}' has {}; select a subset with 'columns'",
        source.name, dimension));
  }
  const size_t nodes_per_axis = options["nodes"].as_size();
  if (std::pow(nodes_per_axis, dimension) > max_node_count) {
    options["nodes"].throw_error(
        fmt::format("the grid would have more than {} nodes; reduce 'nodes'", max_node_count));
  }
  const DoubleVector range = options["range"].as_doubles();
  if (!range.empty() && (range.size() != 2 || range[0] >= range[1])) {
    options["range"].throw_invalid_value("[low, high], with low < high");
  }
  const std::vector<size_t> neighbour_counts = options["neighbours"].as_sizes();
  StringVector names;
  for (const std::string& name : make_dtm_names(neighbour_counts)) {
    names.push_back(add_derived_channel(options, flow, {name, Kind::image, {}, name}));
  }
  const auto apply = [=, source_name = source.name](Item& item, Seed) {
    const Measure& cloud = item.get(source_name);
    const BoundingBox extent = range.empty() ? compute_bounding_box(cloud)
                                             : BoundingBox{DoubleVector(dimension, range[0]),
                                                           DoubleVector(dimension, range[1])};
    std::vector<Image> images =
        compute_distance_to_measure(cloud, extent, nodes_per_axis, neighbour_counts);
    for (size_t i = 0; i < names.size(); ++i) item.set(names[i], std::move(images[i]));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

}  // namespace

StageType make_steps_type() {
  const ValueType lags_type = accepts::optional(accepts::set_of(accepts::integer(1)));
  return {
      {"steps", "The steps of a series as a cloud, in the channel `steps`.",
       make_deriving_options({
           {"differences", lags_type, "~", "Adds x(t) - x(t - lag) for each of these lags."},
           {"delays", lags_type, "~",
            "Adds x(t - lag) for each of these lags, and drops the steps where t < lag."},
           {"time", accepts::boolean(), "false", "Adds `relative_time`, which runs from 0 to 1."},
       })},
      make_steps};
}

StageType make_fourier_type() {
  return {{"fourier",
           "The square roots of the Fourier amplitudes of a series, as a series over frequency in "
           "the channel `frequencies`.",
           make_deriving_options()},
          make_fourier};
}

StageType make_pixels_type() {
  return {{"pixels", "The pixels of an image, weighted by intensity, in the channel `pixels`.",
           make_deriving_options({{"axes", accepts::set_of(accepts::string()), "[row, column]",
                                   "A name for each axis of the image."}})},
          make_pixels};
}

StageType make_dtm_type() {
  return {{"dtm", "Appends the distance to the measure to each point as an additional coordinate.",
           make_in_place_options({make_neighbours_option()})},
          make_dtm};
}

StageType make_dtm_grid_type() {
  return {{"dtm_grid", "The distance to the measure on a grid: an image, for `cubical`.",
           make_deriving_options({
               make_neighbours_option(),
               {"nodes", accepts::integer(2), "48", "The number of nodes along each axis."},
               {"range", accepts::optional(accepts::list_of(accepts::number())), "~",
                "The range of every axis, as [low, high]; by default the item's bounding box."},
           })},
          make_dtm_grid};
}

}  // namespace ballast::stages
