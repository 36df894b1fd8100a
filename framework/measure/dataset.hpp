#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>

#include <filesystem>
#include <functional>

namespace ballast {

/// The partition of an item in the dataset's predefined train/test split.
enum class SplitAssignment { none, train, test };

/// The metadata of an item, replicated on every rank.
struct ItemMetadata {
  std::string id;     ///< unique in its dataset
  std::string label;  ///< empty if the item is unlabelled
  std::string group;  ///< splits never separate the items of a group; empty if ungrouped
  SplitAssignment split = SplitAssignment::none;
  double cost = 1;  ///< estimated work, roughly in points; known without loading the item
  Covariates covariates;
  std::string batch;  ///< the site, plate or run; empty if it is unknown
};

/// Loads the item at `index`. Called concurrently from several threads, once for each item.
using ItemLoader = std::function<Item(size_t index)>;

/// A list of lazily loaded items, so that each rank loads only its local items.
struct Dataset {
  std::vector<ItemMetadata> items;
  Channels channels;
  /// All input files; their contents are part of the cache key. Empty for generated data, which
  /// depends on the seed instead.
  std::vector<std::filesystem::path> files;
  /// Returns a loader for `requested_indices`, which are in increasing order. It retains no data of
  /// other items.
  std::function<ItemLoader(std::span<const size_t> requested_indices)> make_loader;
  /// Properties that the reader inferred from the data, such as whether files were pooled. A model
  /// stores them, so that new data is read in the same way.
  DataTree input_schema;
  /// One-line messages for the user about data that the reader skipped or imputed.
  StringVector notes;
  /// Messages that qualify the results, for the report. `make_dataset` also adds them to `notes`.
  StringVector warnings;
};

}  // namespace ballast
