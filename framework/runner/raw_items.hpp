#pragma once

#include <ballast/runner/hashed_dataset.hpp>

namespace ballast {

/// Loads the items in `item_range` one chunk at a time, bypassing the cache, and calls
/// `process_item` on them in parallel.
inline void visit_raw_items(const HashedDataset& dataset, Range item_range,
                            const std::function<void(size_t index, Item&)>& process_item) {
  std::vector<Range> ranges;
  for (const Range chunk : dataset.find_overlapping_chunks(item_range))
    ranges.push_back(chunk.clamp_to(item_range));
  dataset.stream_chunks(ranges, process_item,
                        [](Range /*chunk*/, std::span<const Item> /*item_range*/) { return true; });
}

}  // namespace ballast
