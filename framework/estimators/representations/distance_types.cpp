#include <ballast/estimators/representations/transformer_helpers.hpp>
#include <ballast/representations/gaussian_field.hpp>
#include <ballast/representations/sliced_wasserstein.hpp>

namespace ballast::transformers {
namespace {

FitFunction make_bandwidth_fitter(const ConfigNode& config) {
  return [=](const DiagramBounds& bounds) {
    const double bandwidth = parse_number_or_auto(config["bandwidth"], bounds.mean_max_length / 10);
    return DataTree{.attributes = {{"bandwidth", bandwidth}, {"unit", bounds.mean_max_length}}};
  };
}

// At the default bandwidth, a field has about 100 tiles of 64 doubles, independent of the bar
// count.
double estimate_field_bytes(double /*bar_count*/) { return 100.0 * 64 * sizeof(double); }

/// A barcode with the ground norm and error tolerance of its Wasserstein distance.
struct WassersteinBarcode {
  Barcode barcode;
  WassersteinOptions options;

  [[nodiscard]] double distance(const WassersteinBarcode& other, double /*p*/) const {
    return compute_wasserstein_distance(barcode, other.barcode, options);
  }
};

RepresentationTransformer make_wasserstein_transformer(const ConfigNode& config,
                                                       const Channels& channels,
                                                       const WassersteinOptions& options) {
  return make_barcode_transformer(
      config, channels, {},
      [=](Barcode bars, const DataTree&) { return WassersteinBarcode{std::move(bars), options}; },
      options.p, [](double bar_count) { return sizeof(Bar) * bar_count; });
}

RepresentationTransformer make_bottleneck(const ConfigNode& config, const Channels& channels) {
  return make_wasserstein_transformer(config, channels, {.p = infinity});
}

RepresentationTransformer make_wasserstein(const ConfigNode& config, const Channels& channels) {
  const WassersteinOptions options{parse_exponent(config["p"]), parse_exponent(config["ground"]),
                                   config["error"].as_double()};
  if (options.p == infinity && options.internal_p < infinity)
    config["ground"].throw_error("'ground' must be inf when 'p' is inf (the bottleneck distance)");

  return make_wasserstein_transformer(config, channels, options);
}

RepresentationTransformer make_sliced_wasserstein(const ConfigNode& config,
                                                  const Channels& channels) {
  const auto fit_state = [=](const DiagramBounds& bounds) {
    const double width = bounds.max_death - bounds.min_birth;
    const bool is_exact = config["cells"].is_null();
    return DataTree{
        .attributes = {{"resolution", is_exact ? 0 : width / config["cells"].as_double()}}};
  };
  // Each direction stores two doubles per bar and per diagonal projection or, with `cells`, at most
  // two per cell.
  const auto estimate_bytes = [=](double bar_count) {
    const double cell_count = config["cells"].is_null() ? infinity : config["cells"].as_double();
    return 2 * sizeof(double) * config["directions"].as_double() *
           std::min(2 * bar_count, cell_count);
  };
  return make_barcode_transformer(
      config, channels, fit_state,
      [direction_count = config["directions"].as_size()](const Barcode& bars,
                                                         const DataTree& state) {
        return SlicedWassersteinProjection(bars, direction_count, state.get_double("resolution"));
      },
      1, estimate_bytes);
}

RepresentationTransformer make_weighted_gaussian(const ConfigNode& config,
                                                 const Channels& channels) {
  const double power = config["power"].as_double();
  const bool uses_arctan = config["weight"].as_string() == "arctan";
  return make_barcode_transformer(
      config, channels, make_bandwidth_fitter(config),
      [=](const Barcode& bars, const DataTree& state) {
        const WeightFunction power_weight =
            make_length_weight(power, uses_arctan ? state.get_double("unit") : 1);
        return GaussianField::make_weighted(
            bars, state.get_double("bandwidth"), [&](const Bar& bar) {
              return uses_arctan ? std::atan(power_weight(bar)) : power_weight(bar);
            });
      },
      2, estimate_field_bytes);
}

RepresentationTransformer make_scale_space(const ConfigNode& config, const Channels& channels) {
  return make_barcode_transformer(
      config, channels, make_bandwidth_fitter(config),
      [](const Barcode& bars, const DataTree& state) {
        return GaussianField::make_scale_space(bars, state.get_double("bandwidth"));
      },
      2, estimate_field_bytes);
}

RepresentationTransformer make_fisher(const ConfigNode& config, const Channels& channels) {
  using enum FisherDensity::Support;
  const auto support = config["support"].as_string() == "plane" ? plane : points;
  return make_barcode_transformer(
      config, channels, make_bandwidth_fitter(config),
      [=](const Barcode& bars, const DataTree& state) {
        return FisherDensity(bars, state.get_double("bandwidth"), support);
      },
      1,
      [=](double bar_count) {
        return 2 * estimate_field_bytes(bar_count) +
               (support == points ? 2 * sizeof(Bar) * bar_count : 0);
      });
}

}  // namespace

std::vector<Component<TransformerFactory>> make_distance_types() {
  using namespace accepts;
  const Option bandwidth{"bandwidth", make_bandwidth_type(), "auto",
                         "Standard deviation of the Gaussian; auto is a tenth of the mean length "
                         "of each item's longest bar."};
  return {
      {{"bottleneck", "The diagram itself, under the bottleneck distance.", {}}, make_bottleneck},
      {{"wasserstein",
        "The diagram itself, under the Wasserstein distance. Large, dense diagrams require Hera.",
        {{"p", make_exponent_type(), "1", "The exponent of the transport cost."},
         {"ground", make_exponent_type(), "inf", "The exponent of the ground norm in the plane."},
         {"error", number(1e-12, 1), "1e-6",
          "Maximum relative error for diagrams that are too dense for exact matching."}}},
       make_wasserstein},
      {{"sliced_wasserstein",
        "The mean cost of matching the projections of the diagrams onto lines.",
        {{"directions", integer(1, 1000), "10", "The number of projection directions."},
         {"cells", optional(integer(1, 1'000'000)), "~",
          "Approximates each projection by a histogram of about this many cells, for large "
          "diagrams."}}},
       make_sliced_wasserstein},
      {{"weighted_gaussian",
        "The embedding of the persistence weighted Gaussian kernel.",
        {bandwidth,
         make_power_option(),
         {"weight", one_of({"power", "arctan"}), "power",
          "arctan applies the arc tangent to that power, with lengths divided by the mean length "
          "of each item's longest bar."}}},
       make_weighted_gaussian},
      {{"scale_space", "The embedding of the persistence scale-space kernel.", {bandwidth}},
       make_scale_space},
      {{"fisher",
        "The persistence Fisher distance between smoothed diagrams.",
        {bandwidth,
         {"support", one_of({"plane", "points"}), "plane",
          "Where the densities are compared: on the whole plane, or at the points of the diagrams "
          "as in GUDHI, which is much slower."}}},
       make_fisher}};
}

}  // namespace ballast::transformers
