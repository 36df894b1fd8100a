#include <ballast/api/pipeline_choice.hpp>
#include <ballast/api/sample_source.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/estimators/default_pipeline.hpp>
#include <ballast/formats/fcs_panel.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

// The values of `count_points` and `compute_extent_statistic` for the items of all ranks.
struct ItemExtents {
  std::vector<size_t> point_counts;
  DoubleVector statistics;
};

ItemExtents gather_item_extents(const Communicator& communicator, const ItemSource& source) {
  const Dataset& dataset = source.get_dataset();
  const std::vector<size_t> indices = make_iota(dataset.items.size());
  std::vector<size_t> point_counts(source.get_local_range().size());
  DoubleVector statistics(point_counts.size());
  const auto measure_item = [&](size_t position, const Item& item) {
    point_counts[position] = count_points(item, dataset.channels);
    statistics[position] = compute_extent_statistic(item, dataset.channels);
  };
  if (is_measure(dataset.channels.front().kind))
    source.for_each_raw_item(communicator, source.select_local_indices(indices), measure_item);
  return {communicator.all_gather(point_counts), communicator.all_gather(statistics)};
}

bool has_several_labels(std::span<const ItemMetadata> items) {
  std::set<std::string_view> labels;
  for (const ItemMetadata& item : items) {
    if (!item.label.empty()) labels.insert(item.label);
  }
  return labels.size() > 1;
}

}  // namespace

std::string choose_default_pipeline(const Context& context, const Sample& sample,
                                    const PipelineChoiceOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const ItemSource source = make_item_source(context.communicator, sample, "count");
  const Dataset& dataset = source.get_dataset();
  const ItemExtents extents = gather_item_extents(context.communicator, source);
  DatasetProfile profile{
      .channels = dataset.channels,
      .point_counts = extents.point_counts,
      .is_mass_cytometry = options.is_mass_cytometry ||
                           (sample.origin && sample.origin->is_mass_cytometry) ||
                           std::ranges::any_of(dataset.channels.front().axes, is_isotope_channel)};
  std::string yaml;
  context.communicator.run_and_sync_errors([&] {
    if (has_several_labels(dataset.items)) {
      profile.common_point_count = find_common_point_count(
          options.is_regression ? Labels::from_numeric_labels(dataset.items)
                                : Labels::from_class_labels(dataset.items),
          profile.point_counts, dataset.channels.front().kind, [&] { return extents.statistics; });
    }
    yaml = to_flow_yaml(to_config(make_default_pipeline(profile)));
  });
  return yaml;
}

}  // namespace ballast
