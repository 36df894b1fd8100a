#include <ballast/analysis/diagram_limit.hpp>

#include <fmt/core.h>

namespace ballast {
namespace {

HalfOpenInterval parse_half_open_interval(const ConfigNode& option) {
  if (option.is_null()) return {};
  const DoubleVector bounds = option.as_doubles();
  if (bounds.size() != 2 || bounds[0] >= bounds[1])
    option.throw_invalid_value("[low, high] with low < high");
  return {bounds[0], bounds[1]};
}

size_t parse_manifold_dimension(const ConfigNode& option, const Channel& input_channel) {
  if (option.as_string() != "auto") return option.as_size();
  if (input_channel.kind != Kind::cloud)
    option.throw_error("'auto' requires a channel of kind cloud; set an integer");
  return input_channel.axes.size();
}

LabelMeans divide_means(LabelMeans means, double divisor) {
  for (auto& [label, mean] : means) mean = divisor > 0 ? mean / divisor : not_a_number;
  return means;
}

}  // namespace

DiagramLimitSettings::DiagramLimitSettings(const ConfigNode& config, const Dataset& dataset,
                                           const Pipeline& pipeline)
    : limit{.homology_dimension = config["homology"].as_size(),
            .manifold_dimension =
                parse_manifold_dimension(config["dimension"], dataset.channels.front()),
            .births = parse_half_open_interval(config["births"]),
            .deaths = parse_half_open_interval(config["deaths"])},
      channel_name(fmt::format("H{}", limit.homology_dimension)),
      seed(parse_seed(config)) {
  if (limit.homology_dimension >= limit.manifold_dimension) {
    config["homology"].throw_error(
        fmt::format("must be less than the dimension, {}", limit.manifold_dimension));
  }
  for (const size_t homology : {size_t{0}, limit.homology_dimension}) {
    Channel expected = make_diagram_channel(fmt::format("H{}", homology), "radius");
    expected.homology_dimension = homology;
    if (std::ranges::contains(pipeline.get_output_channels(), expected)) continue;
    throw_analysis_error(
        config, fmt::format("the pipeline must output {} as `cech` writes it, in radii, and "
                            "also H0, whose mass is the number of points",
                            channel_name));
  }
  if (limit.homology_dimension == 0 && !limit.births.contains(0))
    config["births"].throw_error("every point of H0 is born at 0; remove 'births'");
  const ConfigNode& rate_option = config["rate"];
  limit.rate =
      rate_option.as_string() == "auto" ? limit.compute_optimal_rate() : rate_option.as_double();
  if (limit.rate <= limit.compute_min_rate() || limit.rate >= limit.compute_max_rate()) {
    rate_option.throw_error(
        fmt::format("the mass converges only for rates strictly between {:.4g} and {:.4g}",
                    limit.compute_min_rate(), limit.compute_max_rate()));
  }
}

DiagramLimitOutput run_diagram_limit(const Context& context, const ItemSource& source,
                                     const Pipeline& pipeline,
                                     const DiagramLimitSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const FittedItems fitted = load_fitted_items(context.make_phase(0, item_loading_fraction), source,
                                               pipeline, settings.seed);
  DoubleVector local_masses(fitted.items.local_items.size());
  const auto compute_mass = [&](size_t i) {
    const Item& item = *fitted.items.local_items[i];
    local_masses[i] = settings.limit.compute_rescaled_mass(item.get(settings.channel_name),
                                                           item.get("H0").compute_mass());
  };
  run_with_progress(context.communicator, local_masses.size(), compute_mass,
                    context.make_phase(item_loading_fraction, 1).make_progress_callback());
  const std::vector<ItemMetadata>& metadata = source.get_dataset().items;
  DiagramLimitOutput output{.rescaled_masses = context.communicator.all_gather(local_masses),
                            .pipeline_state = fitted.pipeline_state};
  const LabelMeans& means = output.mean_masses =
      compute_label_means(metadata, output.rescaled_masses);
  if (means.size() > 1) output.ratios = divide_means(means, means.at(metadata.front().label));
  if (settings.limit.homology_dimension == 0)
    output.integrals = divide_means(means, settings.limit.compute_h0_constant());
  return output;
}

}  // namespace ballast
