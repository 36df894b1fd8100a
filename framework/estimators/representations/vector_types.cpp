#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/representations/transformer_helpers.hpp>
#include <ballast/regions/centres.hpp>
#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/landscape.hpp>
#include <ballast/representations/persistence_statistics.hpp>
#include <ballast/representations/vectorisations.hpp>

namespace ballast::transformers {
namespace {

ValueType make_interval_type() {
  const ValueType list_type = accepts::list_of(accepts::number(-1e100, 1e100));
  return accepts::or_keyword(
      {"[low, high]",
       [list_type](const ConfigNode& node) {
         ConfigNode resolved = list_type.resolve(node);
         const DoubleVector values = resolved.as_doubles();
         if (values.size() != 2 || values[0] >= values[1])
           node.throw_error("expected [low, high]: two numbers with low < high");
         return resolved;
       }},
      "auto");
}

// Returns the interval in `option` or, for `auto`, [`low`, `high`], widened if it is degenerate.
Array resolve_range(const ConfigNode& option, double low, double high,
                    const DiagramBounds& bounds) {
  if (option.is_list()) return {option.as_doubles()};
  const double margin = high - low > 1e-9 * bounds.max_length ? 0 : bounds.max_length / 2;
  return {DoubleVector{low - margin, high + margin}};
}

FitFunction make_range_fitter(const ConfigNode& config) {
  return [=](const DiagramBounds& bounds) {
    const double high = std::max(bounds.max_death, bounds.max_birth);
    return DataTree{
        .arrays = {{"range", resolve_range(config["range"], bounds.min_birth, high, bounds)}}};
  };
}

RepresentationTransformer make_curve_transformer(
    const ConfigNode& config, const Channels& channels,
    const std::function<SampledFunction(const Barcode&, Grid)>& make_curve) {
  return make_barcode_transformer(config, channels, make_range_fitter(config),
                                  [make_curve, node_count = config["nodes"].as_size()](
                                      const Barcode& bars, const DataTree& state) {
                                    return make_curve(bars, read_grid(state, "range", node_count));
                                  });
}

RepresentationTransformer make_landscape(const ConfigNode& config, const Channels& channels) {
  std::optional<size_t> level_count;
  if (config["levels"].as_string() != "all") level_count = config["levels"].as_size();
  // Each crossing of two bars adds two corners; in a Cech diagram a bar crosses a few percent of
  // the others.
  const auto estimate_bytes = [max_level_count = level_count ? static_cast<double>(*level_count)
                                                             : infinity](double bar_count) {
    return 2.0 * sizeof(Landscape::Breakpoint) * bar_count *
           std::min(max_level_count, 2 + std::min(bar_count, 1e4) / 80);
  };
  return make_barcode_transformer(
      config, channels, {},
      [=](const Barcode& bars, const DataTree&) { return Landscape(bars, level_count); }, 2,
      estimate_bytes);
}

RepresentationTransformer make_grid_landscape(const ConfigNode& config, const Channels& channels) {
  const size_t level_count = config["levels"].as_size();
  const size_t node_count = config["nodes"].as_size();
  constexpr size_t max_value_count = 250'000;
  if (level_count * node_count > max_value_count)
    config.throw_error(fmt::format("'levels' times 'nodes' must be at most {}; reduce one of them",
                                   max_value_count));
  const auto fit_state = [=, fit_range = make_range_fitter(config)](const DiagramBounds& bounds) {
    DataTree state = fit_range(bounds);
    state.attributes["error_bound"] = compute_grid_landscape_error(
        read_grid(state, "range", node_count), level_count, parse_exponent(config["p"]));
    return state;
  };
  return make_barcode_transformer(
      config, channels, fit_state, [=](const Barcode& bars, const DataTree& state) {
        return compute_grid_landscape(bars, read_grid(state, "range", node_count), level_count);
      });
}

RepresentationTransformer make_silhouette(const ConfigNode& config, const Channels& channels) {
  return make_curve_transformer(
      config, channels, [power = config["power"].as_double()](const Barcode& bars, Grid grid) {
        return compute_silhouette(bars, grid, power);
      });
}

RepresentationTransformer make_betti_curve(const ConfigNode& config, const Channels& channels) {
  return make_curve_transformer(config, channels, compute_betti_curve);
}

RepresentationTransformer make_euler_curve(const ConfigNode& config,
                                           const Channels& input_channels) {
  const Channels channels = select_channels(config, input_channels, is_diagram);
  for (const Channel& channel : channels) {
    if (!channel.homology_dimension) {
      config.throw_error(fmt::format(
          "the homology dimension of channel '{}' is unknown, or mixed by 'merge'; choose among {} "
          "with 'channels'",
          channel.name, join(get_channel_names(channels))));
    }
  }
  const size_t node_count = config["nodes"].as_size();
  RepresentationTransformer transformer = make_transformer(
      channels, parse_exponent(config["p"]),
      [=](const DistributedItems& items, Seed /*seed*/) {
        return make_range_fitter(config)(DiagramBounds::compute(items, channels));
      },
      [=](const Item& item, const DataTree& state) {
        std::multimap<size_t, Barcode> barcodes;
        for (const Channel& channel : channels)
          barcodes.emplace(channel.homology_dimension.value_or(0), make_barcode(item, channel));
        return compute_euler_curve(barcodes, read_grid(state, "range", node_count));
      });
  transformer.vector_length = node_count;
  return transformer;
}

RepresentationTransformer make_heat_map_transformer(const ConfigNode& config,
                                                    const Channels& channels, Ordinate ordinate) {
  const size_t pixels_per_side = config["pixels"].as_size();
  HeatMapOptions base_options{.ordinate = ordinate, .filter = config["filter"].as_doubles()};
  if (!config["kernel_size"].is_null()) base_options.kernel_size = config["kernel_size"].as_size();
  if (ordinate == Ordinate::death) {
    base_options.is_mirrored = config["mirrored"].as_bool();
    base_options.erase_below_diagonal = config["erase_below_diagonal"].as_bool();
  }
  // Validates the filter on an empty diagram, before any data is loaded.
  run_with_error_context([&] { return config["filter"].location.to_string(); },
                         [&] { (void)compute_heat_map({}, base_options); });
  const auto fit_state = [=](const DiagramBounds& bounds) {
    DataTree state;
    state.arrays["x"] = resolve_range(config["x"], bounds.min_birth, bounds.max_birth, bounds);
    state.arrays["y"] = ordinate == Ordinate::death
                            ? resolve_range(config["y"], bounds.min_death, bounds.max_death, bounds)
                            : resolve_range(config["y"], 0, bounds.max_length, bounds);
    const double pixel_size = std::max(read_grid(state, "x", pixels_per_side).get_cell_width(),
                                       read_grid(state, "y", pixels_per_side).get_cell_width());
    state.attributes = {{"bandwidth", parse_number_or_auto(config["bandwidth"], pixel_size)}};
    return state;
  };
  base_options.weight_function = make_length_weight(config["power"].as_double());
  return make_barcode_transformer(config, channels, fit_state,
                                  [=](const Barcode& bars, const DataTree& state) {
                                    HeatMapOptions options = base_options;
                                    options.x = read_grid(state, "x", pixels_per_side);
                                    options.y = read_grid(state, "y", pixels_per_side);
                                    options.bandwidth = state.get_double("bandwidth");
                                    return compute_heat_map(bars, options);
                                  });
}

RepresentationTransformer make_image(const ConfigNode& config, const Channels& channels) {
  return make_heat_map_transformer(config, channels, Ordinate::persistence);
}

RepresentationTransformer make_heat_map(const ConfigNode& config, const Channels& channels) {
  return make_heat_map_transformer(config, channels, Ordinate::death);
}

RepresentationTransformer make_persistence_vector(const ConfigNode& config,
                                                  const Channels& channels) {
  return make_barcode_transformer(
      config, channels, {},
      [length = config["length"].as_size()](const Barcode& bars, const DataTree&) {
        return compute_persistence_vector(bars, length);
      });
}

RepresentationTransformer make_longest_bars(const ConfigNode& config, const Channels& channels) {
  return make_barcode_transformer(
      config, channels, {},
      [length = config["length"].as_size()](const Barcode& bars, const DataTree&) {
        return SampledFunction::from_vector(bars.compute_top_lengths(length));
      });
}

RepresentationTransformer make_length_histogram(const ConfigNode& config,
                                                const Channels& channels) {
  const auto fit_state = [=](const DiagramBounds& bounds) {
    return DataTree{
        .arrays = {{"range", resolve_range(config["range"], 0, bounds.max_length, bounds)}}};
  };
  return make_barcode_transformer(
      config, channels, fit_state,
      [bin_count = config["bins"].as_size()](const Barcode& bars, const DataTree& state) {
        return compute_length_histogram(bars, read_grid(state, "range", bin_count));
      });
}

RepresentationTransformer make_entropy(const ConfigNode& config, const Channels& channels) {
  return make_barcode_transformer(config, channels, {}, [](const Barcode& bars, const DataTree&) {
    return SampledFunction::from_vector({bars.compute_entropy()});
  });
}

RepresentationTransformer make_persistence_statistics(const ConfigNode& config,
                                                      const Channels& channels) {
  return make_barcode_transformer(config, channels, {}, [](const Barcode& bars, const DataTree&) {
    return compute_persistence_statistics(bars);
  });
}

RepresentationTransformer make_atol(const ConfigNode& config, const Channels& channels) {
  const size_t centre_count = config["centres"].as_size();
  const auto fit = [=](const DistributedItems& items, const Channel& channel, Seed seed) {
    const Measure sample = sample_points(items, channel, 20'000, seed.with("sample"));
    const CoordinateTransform frame = CoordinateTransform::from_sample(sample);
    DoubleVector centres;
    for (const ShellCentres& shell :
         select_centres(sample, frame, CentreLayout::k_means, centre_count, seed.with("centres"))) {
      for (const DoubleVector& centre : shell.centres) centres.append_range(centre);
    }
    return DataTree{.attributes = {{"lone_scale", 1 / frame.scale}},
                    .arrays = {{"centres", {centres, channel.axes.size()}}}};
  };
  const Channels selected = select_channels(config, channels, is_measure);
  RepresentationTransformer transformer = make_per_channel_transformer(
      selected, parse_exponent(config["p"]), fit,
      [](const Item& item, const Channel& channel, const DataTree& state) {
        return compute_atol(item.get(channel.name),
                            counting_measure(channel.axes.size(), state.get_doubles("centres")),
                            state.get_double("lone_scale"));
      });
  transformer.vector_length = centre_count * selected.size();
  return transformer;
}

}  // namespace

std::vector<Component<TransformerFactory>> make_vector_types() {
  using namespace accepts;
  const Option p{"p", make_exponent_type(), "2", "The exponent of the distance."};
  const Option nodes{"nodes", integer(2, 10'000), "100", "The number of grid nodes."};
  const Option range{"range", make_interval_type(), "auto",
                     "The range of the grid; auto spans the training items."};
  const Option power = make_power_option();
  const Option length{"length", integer(1, 100'000), "20", "The length of the vector."};
  const Options image_options{
      {"pixels", integer(1, 500), "20", "The number of pixels along each axis."},
      {"x", make_interval_type(), "auto", "The range of births; auto spans the training items."},
      {"y", make_interval_type(), "auto",
       "The range of the second axis; auto spans the training items."},
      {"bandwidth", make_bandwidth_type(), "auto",
       "Standard deviation of the Gaussian; auto is the longer side of a pixel."},
      {"kernel_size", optional(integer(0)), "~", "Truncates the Gaussian at this many pixels."},
      {"filter", optional(list_of(number(-1e100, 1e100))), "~",
       "A square kernel of odd size, in row-major order, that replaces the Gaussian."},
      power,
      p};
  Options heat_map_options = image_options;
  heat_map_options.push_back({"mirrored", boolean(), "false",
                              "Adds a point of negative weight at (d, b) for each bar (b, d). With "
                              "power 0, this is the scale-space form."});
  heat_map_options.push_back(
      {"erase_below_diagonal", boolean(), "false", "Sets the pixels below the diagonal to 0."});
  return {
      {{"landscape",
        "The exact persistence landscape. Its vector is the integral of each level.",
        {{"levels", or_keyword(integer(1, 100'000), "all"), "all", "The number of levels to keep."},
         p}},
       make_landscape},
      {{"grid_landscape",
        "The first levels of the landscape, on a grid.",
        {{"levels", integer(1, 1000), "5", "The number of levels to keep."}, nodes, range, p}},
       make_grid_landscape},
      {{"silhouette",
        "The weighted mean of the tent functions of the bars.",
        {power, nodes, range, p}},
       make_silhouette},
      {{"betti_curve",
        "The number of bars alive at each filtration value, including infinite bars.",
        {nodes, range, p}},
       make_betti_curve},
      {{"euler_curve",
        "The Betti curves of the even homology dimensions minus those of the odd ones.",
        {nodes, range, p}},
       make_euler_curve},
      {{"image", "The persistence image: a heat map over birth and persistence.", image_options},
       make_image},
      {{"heat_map", "The sum of a kernel centred on each point, over birth and death.",
        heat_map_options},
       make_heat_map},
      {{"persistence_vector",
        "The largest distances between pairs of bars, each capped by their distances to the "
        "diagonal.",
        {length, p}},
       make_persistence_vector},
      {{"longest_bars", "The lengths of the longest bars.", {length, p}}, make_longest_bars},
      {{"length_histogram",
        "The histogram of the bar lengths.",
        {{"bins", integer(1, 100'000), "20", "The number of bins."}, range, p}},
       make_length_histogram},
      {{"entropy", "The entropy of the normalised bar lengths.", {p}}, make_entropy},
      {{"persistence_statistics",
        "38 statistics of the births, deaths, midpoints and lengths of the bars.",
        {p}},
       make_persistence_statistics},
      {{"atol",
        "The mass near each of a set of k-means centres. Accepts any measure.",
        {{"centres", integer(1, 1000), "20", "Maximum number of centres per channel."}, p}},
       make_atol}};
}

}  // namespace ballast::transformers
