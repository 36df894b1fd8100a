#include <ballast/analysis/test_items.hpp>
#include <ballast/core/error.hpp>

namespace ballast {

LabelTestSettings::LabelTestSettings(const ConfigNode& config, std::span<const ItemMetadata> items)
    : labels(Labels::make_for_permutation_test(items, is_label_numeric(config, items))),
      permutation_count(config["permutations"].as_size()),
      seed(parse_seed(config)),
      is_adjusted(requires_adjustment(labels.labelled_items, items)) {}

Relabellings LabelTestSettings::make_relabellings(const Labels& tested_labels) const {
  std::vector<LabelledItem> items = tested_labels.labelled_items;
  for (size_t i = 0; is_adjusted && i < items.size(); ++i) items[i].group = i;
  return {items, permutation_count, seed.with("permutations"), tested_labels.get_scale()};
}

ResidualModel LabelTestSettings::make_residual_model(const StudyDesign& design) const {
  return {design, permutation_count, seed.with("permutations")};
}

std::string LabelTestSettings::describe_design(std::span<const ItemMetadata> items) const {
  if (!is_adjusted)
    return make_relabellings(labels).is_exhaustive() ? "every labelling is tried" : "";
  const std::vector<LabelledItem> complete_items =
      select_complete_items(labels.labelled_items, items);
  const StudyDesign design = make_study_design(complete_items, items, labels.get_scale());
  std::string text = design.description;
  if (const size_t count = labels.labelled_items.size() - complete_items.size(); count > 0)
    text += fmt::format("; {} with a missing covariate or batch excluded", count);
  if (make_residual_model(design).get_permutations().is_exhaustive())
    text += "; every labelling is tried";
  return text;
}

TestItems load_test_items(const Context& context, const ItemSource& source,
                          const Pipeline& pipeline, const LabelTestSettings& settings) {
  const Communicator& communicator = context.communicator;
  const std::span<const ItemMetadata> metadata = source.get_dataset().items;
  const std::vector<LabelledItem> items =
      settings.is_adjusted ? select_complete_items(settings.labels.labelled_items, metadata)
                           : settings.labels.labelled_items;
  communicator.run_and_sync_errors([&] {
    if (items.empty()) throw InputError("every labelled item has a missing covariate or batch");
  });
  TestItems tested{select_test_sample(communicator, items, settings.labels.get_scale(),
                                      source.get_content_index(communicator),
                                      settings.seed.with("test sample"), metadata)};
  communicator.run_and_sync_errors([&] {
    tested.labels = settings.labels.select_subset(tested.sample.items);
    tested.relabellings = std::make_unique<Relabellings>(settings.make_relabellings(tested.labels));
    tested.design = make_study_design(tested.sample.items, metadata, settings.labels.get_scale());
    if (settings.is_adjusted)
      tested.residual_model =
          std::make_unique<ResidualModel>(settings.make_residual_model(tested.design));
  });
  const std::vector<size_t> indices = tested.sample.list_item_indices();
  if (tested.sample.point_counts.empty()) {
    source.get_partition(communicator, pipeline, context.make_progress_callback());
    tested.fitted = source.fit_stages(communicator, pipeline, indices, settings.seed);
    return tested;
  }
  // A diagram depends on the size of its cloud, so the pipeline runs on the subsampled items.
  tested.fitted =
      compute_fitted_items(context, source, pipeline, indices, settings.seed, [&](Item& item) {
        subsample_item(item, source.get_dataset().channels, tested.sample,
                       settings.seed.with("subsample"));
      });
  return tested;
}

}  // namespace ballast
