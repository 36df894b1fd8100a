#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>
#include <ballast/parallel/collectives.hpp>

namespace ballast {

/// A list of items that is partitioned into contiguous ranges in rank order, so an all-gather
/// preserves the list order for any rank count.
struct DistributedItems {
  Communicator communicator;
  Channels channels;
  std::vector<const Item*> local_items;
};

/// Samples up to `max_count` finite points of positive weight from `channel`, without replacement,
/// across all items. Every rank gets the same sample.
Measure sample_points(const DistributedItems& items, const Channel& channel, size_t max_count,
                      Seed seed);

/// Calls `sample_points` for each channel.
std::vector<Measure> sample_channels(const DistributedItems& items, size_t max_count, Seed seed);

/// Returns the items at the increasing global `indices`. No item moves between ranks.
DistributedItems select_items(const DistributedItems& items, std::span<const size_t> indices);

/// Serialises the measures of all `items` in the model format. Every rank gets the whole tree.
DataTree to_tree(const DistributedItems& items);

std::vector<Item> deserialise_items(const DataTree& tree, const Channels& channels);

/// Copies the items in `requested_range` from the ranks that own them. Collective; each rank may
/// request a different range.
std::vector<Item> fetch_items(const DistributedItems& items, Range requested_range);

}  // namespace ballast
