#pragma once

#include <ballast/datasets/reader_options.hpp>
#include <ballast/formats/text_blocks.hpp>

#include <algorithm>
#include <memory>

// The entries of `get_dataset_types()`, and their shared helpers.
namespace ballast {

using DatasetType = Component<DatasetFactory>;

DatasetType make_orbits_type();
DatasetType make_sphere_type();
DatasetType make_torus_type();
DatasetType make_poisson_type();
DatasetType make_ginibre_type();
DatasetType make_classes_type();
DatasetType make_cube_type();
DatasetType make_table_type();
DatasetType make_files_type();
DatasetType make_tu_type();
DatasetType make_ts_type();
DatasetType make_hdf5_type();
DatasetType make_anndata_type();

// The implementations of `scan_dataset_part`.
std::string scan_table_part(const ConfigNode& options, const DataContext& context, ScanPart part);
std::string scan_tu_part(const ConfigNode& options, const DataContext& context, ScanPart part);

/// Upper limit on an item count that an option or a file header declares.
inline constexpr std::int64_t max_item_count = 10'000'000;

/// Throws an InputError for a non-finite coordinate (diagrams may have infinite values) or a
/// negative or non-finite weight.
void check_measure(const Measure& measure, const Channel& channel);

/// Validates `measure` with `check_measure`, drops its zero-weight points, and normalises it
/// according to `mass_mode`, the value of the `mass` option.
void prepare_measure(Measure& measure, const Channel& channel, const std::string& mass_mode,
                     bool uses_format_1_rules = false);

/// Throws unless `actual` has the kind and unit of `expected`. `expected_source` names the origin
/// of `expected` in the message.
void check_same_kind(const Channel& actual, const Channel& expected,
                     std::string_view expected_source);

/// Returns the name of `channel` in a file that the user labels `prefix`: `prefix` itself for the
/// file's default channel, and otherwise a prefixed name, as in `left_H0`.
std::string make_channel_name(const std::string& prefix, const Channel& channel);

/// Returns a loader for items that are already in memory: `items[i]` has the index
/// `requested_indices[i]`. Each item is moved out on load, so that memory is freed as the pipeline
/// proceeds.
ItemLoader make_item_loader(std::span<const size_t> requested_indices, std::vector<Item> items);

/// Returns a loader for single-channel items: `values[i]` is the channel `channel_name` of item
/// `requested_indices[i]`.
template <class Value>
ItemLoader make_item_loader(const std::string& channel_name,
                            std::span<const size_t> requested_indices, std::vector<Value> values) {
  std::vector<Item> items;
  items.reserve(values.size());
  for (Value& value : values) items.push_back(make_item(channel_name, std::move(value)));
  return make_item_loader(requested_indices, std::move(items));
}

/// Wraps the loaders of `dataset` so that `transform` is applied to each loaded item.
void transform_items(Dataset& dataset, std::function<void(size_t index, Item& item)> transform);

/// Concatenates `parts`, which must have the same channels. Each part is opened lazily, when its
/// first item is loaded.
Dataset concatenate_datasets(std::vector<Dataset> parts);

}  // namespace ballast
