#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/regions/shapes/box.hpp>

namespace ballast {

/// Splits each axis of a channel into low and high values, and returns conjunctions of up to
/// `max_axis_count` such halves that contain far fewer points than they would without any one of
/// them. A search that adds one side at a time cannot see such a box before its last side.
///
/// No labels are used. `sample` holds finite points of the channel, and `operation_budget` limits
/// the number of axes in a conjunction. Collective.
std::vector<Box> propose_rare_conjunctions(const DistributedItems& items, size_t channel_index,
                                           const Measure& sample, size_t max_axis_count,
                                           double operation_budget);

}  // namespace ballast
