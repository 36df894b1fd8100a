#include <ballast/analysis/vectors.hpp>
#include <ballast/statistics/bands.hpp>

#include <fmt/core.h>

#include <set>

namespace ballast {
namespace {

size_t compute_vector_length(const RepresentationTransformer& transformer, const DataTree& state) {
  Item empty_item;
  for (const Channel& channel : transformer.channels)
    empty_item.set(channel.name, Measure{channel.axes.size()});
  return transformer.transform(empty_item, state).to_vector().size();
}

StringVector make_indexed_names(const std::string& prefix, size_t count) {
  StringVector names;
  for (size_t i = 0; i < count; ++i) names.push_back(fmt::format("{}_{}", prefix, i));
  return names;
}

}  // namespace

Labels make_band_labels(const ConfigNode& config, std::vector<ItemMetadata> items) {
  std::set<std::string> distinct_labels;
  for (const ItemMetadata& item : items) distinct_labels.insert(item.label);
  distinct_labels.erase("");
  if (!distinct_labels.empty() && is_label_numeric(config, items)) {
    const Labels labels = Labels::from_numeric_labels(items);
    return labels.split_into_terciles(labels.list_labelled_indices());
  }
  if (distinct_labels.size() > 1) return Labels::from_class_labels(items);
  for (ItemMetadata& item : items)
    item.label = distinct_labels.empty() || !item.label.empty() ? "0" : "";
  Labels labels = Labels::from_numeric_labels(items);
  labels.classes = {distinct_labels.empty() ? "all" : *distinct_labels.begin()};
  return labels;
}

Vectoriser::Vectoriser(ConfigNode config, const Channels& channels)
    : config_(std::move(config)), transformer_(get_representation_types().make(config_, channels)) {
  transformer_.require_vectors(config_);
}

DataTree Vectoriser::fit(const DistributedItems& items, Seed seed) const {
  return transformer_.fit(items, seed.with("representation"));
}

DistributedMatrix Vectoriser::compute_vectors(const DistributedItems& items, const DataTree& state,
                                              const ProgressCallback& on_progress) const {
  return compute_vector_matrix(items.communicator, transformer_.transform_items(items, state),
                               on_progress);
}

size_t Vectoriser::count_features(const DataTree& state) const {
  return compute_vector_length(transformer_, state);
}

StringVector Vectoriser::make_feature_names(const DataTree& state) const {
  // The length may depend on the channel's fitted state, as in atol.
  ConfigNode channel_config = config_;
  channel_config.set("channels", {});
  StringVector names;
  for (const Channel& channel : transformer_.channels) {
    if (!state.groups.contains(channel.name))
      return make_indexed_names(config_["type"].as_string(), count_features(state));
    names.append_range(make_indexed_names(
        channel.name,
        compute_vector_length(get_representation_types().make(channel_config, Channels{channel}),
                              state)));
  }
  return names;
}

RepresentSettings::RepresentSettings(const ConfigNode& config, const Dataset& dataset,
                                     const Pipeline& pipeline)
    : vectoriser(config["representation"], pipeline.get_output_channels()),
      labels(make_band_labels(config, dataset.items)),
      confidence(config["confidence"].as_double()),
      resample_count(config["resamples"].as_size()),
      seed(parse_seed(config)) {}

RepresentOutput run_represent(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const RepresentSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  RepresentOutput output{.fitted = load_fitted_items(context.make_phase(0, item_loading_fraction),
                                                     source, pipeline, settings.seed)};
  const ProgressCallback on_progress =
      context.make_phase(item_loading_fraction, 1).make_progress_callback();
  const DataTree& state = output.representation_state =
      settings.vectoriser.fit(output.fitted.items, settings.seed);
  output.vectors = settings.vectoriser.compute_vectors(output.fitted.items, state,
                                                       scale_progress(on_progress, 0, 0.45));
  const StringVector& classes = settings.labels.classes;
  const std::vector<LabelledItem> labelled_items =
      merge_duplicate_groups(settings.labels.labelled_items,
                             source.get_content_index(context.communicator).first_occurrences);
  output.class_means = {classes,
                        settings.vectoriser.make_feature_names(state),
                        {classes.size(), output.vectors.get_column_count()}};
  for (const ConfidenceBand& band :
       compute_confidence_bands(output.vectors, group_by_class(labelled_items, classes.size()),
                                settings.confidence, settings.resample_count,
                                settings.seed.with("band"), scale_progress(on_progress, 0.45, 1))) {
    output.class_means.means.values.append_range(band.mean);
    output.class_means.band_half_widths.push_back(band.half_width);
  }
  return output;
}

std::optional<DiagramSummaries> compute_diagram_summaries(const Context& context,
                                                          const DistributedItems& items) {
  const ExecutionScope scope = context.make_scope();
  Channels channels;
  std::ranges::copy_if(items.channels, std::back_inserter(channels), is_diagram, &Channel::kind);
  if (channels.empty()) return std::nullopt;
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  const auto compute_row = [&](size_t i) {
    PerChannel<Barcode> barcodes{get_channel_names(channels)};
    for (const Channel& channel : channels)
      barcodes.representations.push_back(
          make_barcode(*items.local_items[i - local_range.begin], channel));
    DoubleVector values;
    for (const auto& [name, value] : barcodes.summaries()) values.push_back(value);
    return values;
  };
  DiagramSummaries summaries{
      .values = DistributedMatrix::from_rows(items.communicator, local_range, compute_row,
                                             context.make_progress_callback())};
  const PerChannel<Barcode> empty_barcodes{get_channel_names(channels),
                                           std::vector<Barcode>(channels.size())};
  for (const auto& [name, value] : empty_barcodes.summaries()) summaries.names.push_back(name);
  return summaries;
}

}  // namespace ballast
