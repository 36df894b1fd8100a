#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/estimators/item_source.hpp>

// The conversion of API arguments into the engine's inputs.
namespace ballast {

/// Converts the entries of a Sample into validated items with the channels `channels`.
class EntryConverter {
 public:
  /// `sample_channels` may be empty. Otherwise they must have the kinds and the axis names of
  /// `channels`, whose order is restored. `mass` is the value of the dataset option of that name.
  EntryConverter(Channels channels, const Channels& sample_channels, std::string mass,
                 bool uses_format_1_rules = false);

  /// Throws an InputError that names the item by `id` if `entry` is invalid. Thread-safe.
  [[nodiscard]] Item convert(Sample::Entry entry, const std::string& id) const;

 private:
  void prepare_value(Item::Value& value, size_t channel_index) const;

  Channels channels_;
  std::vector<std::vector<size_t>> axis_orders_;  // per channel; empty for the identity
  std::vector<StringVector> sample_edge_axes_;    // per channel
  std::string mass_;
  bool uses_format_1_rules_;
};

/// Converts the local entries of `sample` in parallel, and calls `callback` with the index, the id
/// and the item of each. An error of `make_converter` is thrown on all ranks. Collective.
void for_each_converted_entry(
    const Context& context, const Sample& sample,
    const std::function<EntryConverter()>& make_converter,
    const std::function<void(size_t index, const std::string& id, Item&)>& callback);

/// Returns the channels of `sample`, inferred from the items of all ranks if it does not set them.
/// Collective.
Channels infer_channels(const Communicator& communicator, const Sample& sample);

/// Returns a source of the items of all ranks, whose ids default to their indices. It refers to
/// `sample`. Collective.
ItemSource make_item_source(const Communicator& communicator, const Sample& sample,
                            const std::string& mass);

/// Returns the unresolved config with `seed` and the YAML `values` that are not empty.
ConfigNode make_config(std::uint64_t seed,
                       std::initializer_list<std::pair<const char*, std::string>> values);

/// Returns the resolved `dataset` section with which `ballast predict` reads files for a model with
/// the input `channels`. An empty `mass` selects the default.
ConfigNode make_memory_dataset_config(const Channels& channels, const std::string& mass);

/// Returns the resolved `dataset` section of `sample`, which has `channels`: that of its origin, or
/// else that of `make_memory_dataset_config`. A `mass` that is not empty overrides the section's.
ConfigNode make_sample_dataset_config(const Sample& sample, const Channels& channels,
                                      const std::string& mass);

}  // namespace ballast
