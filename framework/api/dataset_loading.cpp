#include <ballast/api/dataset_loading.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/estimators/item_source.hpp>
#include <ballast/estimators/labels.hpp>

#include <cstdlib>

namespace ballast {
namespace {

bool is_dataset_yaml(const std::string& text) {
  std::error_code ignored_error;
  const size_t start = text.find_first_not_of(' ');
  if (start == std::string::npos || std::filesystem::exists(text, ignored_error)) return false;
  return text[start] == '{' || text.contains('\n') || text.contains("type: ");
}

struct OpenedDataset {
  ConfigNode config;  // resolved
  Dataset dataset;
  bool is_mass_cytometry = false;
};

OpenedDataset open_dataset_path(const std::filesystem::path& path) {
  InferredDataset inferred = infer_dataset(path, {.detect_regression = has_continuous_labels});
  inferred.dataset.notes.append_range(inferred.ignore_reasons);
  return {get_dataset_types().resolve(inferred.config), std::move(inferred.dataset),
          inferred.is_mass_cytometry};
}

OpenedDataset open_dataset_yaml(const std::string& yaml, Seed seed) {
  const char* const data_directory = std::getenv("BALLAST_DATA");
  DataContext context{.seed = seed,
                      .data_dir = data_directory != nullptr ? data_directory : "",
                      .normalises_masses = false};
  OpenedDataset opened{get_dataset_types().resolve(parse_yaml_value(yaml, {"dataset"}))};
  opened.dataset = make_dataset(opened.config, context);
  // The readers' check for ungrouped replicates is stricter in regression.
  context.is_regression =
      !opened.dataset.files.empty() && has_continuous_labels(opened.dataset.items);
  if (context.is_regression) opened.dataset = make_dataset(opened.config, context);
  return opened;
}

Sample::Entry make_sample_entry(const ItemMetadata& metadata, Item item, const Channels& channels) {
  Sample::Entry entry{.label = metadata.label,
                      .group = metadata.group,
                      .split = metadata.split,
                      .id = metadata.id,
                      .covariates = metadata.covariates,
                      .batch = metadata.batch};
  if (channels.size() == 1 && is_measure(channels.front().kind)) {
    entry.measure = std::move(item.get(channels.front().name));
  } else {
    entry.item = std::move(item);
  }
  return entry;
}

}  // namespace

Sample load_dataset(const Context& context, const std::string& path_or_yaml, std::uint64_t seed) {
  const ExecutionScope scope = context.make_scope();
  OpenedDataset opened;
  context.communicator.run_and_sync_errors([&] {
    opened = is_dataset_yaml(path_or_yaml) ? open_dataset_yaml(path_or_yaml, Seed(seed))
                                           : open_dataset_path(path_or_yaml);
  });
  const auto dataset = std::make_shared<const Dataset>(std::move(opened.dataset));
  const Range local_range = own_share(context.communicator, dataset->items.size());
  std::vector<size_t> local_indices = make_iota(local_range.size());
  for (size_t& index : local_indices) index += local_range.begin;
  Sample sample{
      .kind = dataset->channels.front().kind,
      .entries = std::vector<Sample::Entry>(local_range.size()),
      .channels = dataset->channels,
      .origin = Sample::Origin{std::move(opened.config), dataset->channels, dataset->input_schema,
                               dataset->notes, opened.is_mass_cytometry}};
  ItemSource(dataset, local_range)
      .for_each_raw_item(
          context.communicator, local_indices,
          [&](size_t position, Item& item) {
            sample.entries[position] = make_sample_entry(dataset->items[local_indices[position]],
                                                         std::move(item), dataset->channels);
          },
          context.make_progress_callback());
  context.report_progress(1);
  return sample;
}

}  // namespace ballast
