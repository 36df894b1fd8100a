#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// Samples up to `options.half_space_count` half-spaces, and `options.filter_count` in the delay
/// embeddings of series. Their thresholds are responses of `items`. `samples` holds finite points
/// of each channel. Collective; every rank gets the same result.
std::vector<Region> propose_half_spaces(const DistributedItems& items,
                                        std::span<const Measure> samples,
                                        const RegionSamplerOptions& options, Seed seed);

}  // namespace ballast
