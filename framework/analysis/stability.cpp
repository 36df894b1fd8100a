#include <ballast/analysis/stability.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/generators.hpp>

#include <fmt/core.h>

namespace ballast {

StabilitySettings::StabilitySettings(const ConfigNode& config, const Dataset& dataset,
                                     const Pipeline& pipeline)
    : transformer(
          get_representation_types().make(config["distance"], pipeline.get_output_channels())),
      noise_stddev(config["noise"].as_double()),
      seed(parse_seed(config)) {
  for (const Channel& channel : dataset.channels) {
    if (channel.kind == Kind::cloud || channel.kind == Kind::series)
      perturbed_channels.push_back(channel.name);
  }
  if (perturbed_channels.empty()) {
    config["noise"].throw_error(
        fmt::format("requires a channel of kind cloud or series; the dataset has {}",
                    join(get_channel_names(dataset.channels))));
  }
}

StabilityOutput run_stability(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const StabilitySettings& settings) {
  const ExecutionScope scope = context.make_scope();
  const FittedItems fitted = load_fitted_items(context.make_phase(0, item_loading_fraction), source,
                                               pipeline, settings.seed);
  const RepresentationTransformer& transformer = settings.transformer;
  DataTree state = transformer.fit(fitted.items, settings.seed.with("representation"));
  const std::vector<ItemMetadata>& metadata = source.get_dataset().items;
  const std::vector<size_t> indices = make_iota(metadata.size());
  const auto local_indices = source.select_local_indices(indices);
  DoubleVector local_distances(local_indices.size());
  const auto compute_distance = [&](size_t position, Item& perturbed_item) {
    const std::string& id = metadata[local_indices[position]].id;
    Random random(settings.seed.with("noise").with(id));
    for (const std::string& name : settings.perturbed_channels)
      add_noise(perturbed_item.get(name), settings.noise_stddev, random);
    pipeline.run_all(perturbed_item, id, fitted.pipeline_state);
    local_distances[position] =
        transformer.transform(*fitted.items.local_items[position], state)
            .distance(transformer.transform(perturbed_item, state), transformer.p);
  };
  source.for_each_raw_item(context.communicator, local_indices, compute_distance,
                           context.make_phase(item_loading_fraction, 1).make_progress_callback());
  const DoubleVector distances = context.communicator.all_gather(local_distances);
  return {distances, compute_label_means(metadata, distances), fitted.pipeline_state,
          std::move(state)};
}

}  // namespace ballast
