#include <ballast/analysis/inputs.hpp>
#include <ballast/estimators/labels.hpp>

namespace ballast {

Seed parse_seed(const ConfigNode& config) { return Seed(config["seed"].as_size()); }

bool is_label_numeric(const ConfigNode& config, std::span<const ItemMetadata> items) {
  const std::string& type = config["label_type"].as_string();
  return type == "auto" ? has_continuous_labels(items) : type == "number";
}

void throw_analysis_error(const ConfigNode& config, std::string_view cause) {
  const ConfigNode* experiment = config.find("experiment");
  (experiment != nullptr ? *experiment : config).throw_error(cause);
}

FittedItems load_fitted_items(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, Seed seed) {
  source.get_partition(context.communicator, pipeline, context.make_progress_callback());
  return source.fit_stages(context.communicator, pipeline,
                           make_iota(source.get_dataset().items.size()), seed);
}

FittedItems compute_fitted_items(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, std::span<const size_t> indices,
                                 Seed seed, const std::function<void(Item&)>& preprocess) {
  const auto local_indices = source.select_local_indices(indices);
  FittedItems fitted{.items = {context.communicator, pipeline.get_output_channels()},
                     .owned_items = std::make_unique<std::vector<Item>>(local_indices.size())};
  std::vector<Item>& items = *fitted.owned_items;
  StringVector ids;
  for (const size_t index : local_indices) ids.push_back(source.get_dataset().items[index].id);
  source.for_each_raw_item(
      context.communicator, local_indices,
      [&](size_t position, Item& item) {
        if (preprocess) preprocess(item);
        pipeline.run_unfitted(item, ids[position]);
        items[position] = std::move(item);
      },
      context.make_progress_callback());
  fitted.pipeline_state = pipeline.fit(context.communicator, items, ids, seed.with("stages"));
  for (const Item& item : items) fitted.items.local_items.push_back(&item);
  return fitted;
}

}  // namespace ballast
