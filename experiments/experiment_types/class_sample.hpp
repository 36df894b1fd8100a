#pragma once

#include <ballast/estimators/labels.hpp>
#include <ballast/learning/distributed_items.hpp>

namespace ballast {

/// Collective. Returns a bounded sample of each class's points in each channel, on which the report
/// draws regions. In regression, the classes are the terciles of the targets. `distributed_items`
/// holds the whole dataset; the sample is drawn from `item_indices`, after `preprocess` (if set) is
/// applied to each item. The result is bitwise independent of the number of ranks.
DataTree sample_class_points(const DistributedItems& distributed_items, const Labels& labels,
                             std::span<const size_t> item_indices, Seed seed,
                             const std::function<void(size_t index, Item&)>& preprocess = {});

}  // namespace ballast
