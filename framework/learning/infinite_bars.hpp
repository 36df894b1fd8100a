#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/regions/region.hpp>

// Infinite bars lie in no ball and in no sample of finite points, so models treat them separately.
// These functions are collective, give every rank the same result, and use no labels.
namespace ballast {

/// Returns, for each item of a random subset, the births of its infinite bars as a 1D measure. The
/// result is empty if all those measures are equal, or if `channel` is not a diagram.
std::vector<Measure> sample_infinite_bars(const DistributedItems& items, const Channel& channel);

/// Returns the sorted births of the infinite bars of `diagram`, with their weights.
Measure extract_infinite_births(const Measure& diagram);

/// Returns boxes that count infinite bars by birth, for the channels in which the births differ
/// between items.
std::vector<Region> propose_infinite_bar_regions(const DistributedItems& items,
                                                 Weighting weighting = Weighting::mass);

}  // namespace ballast
