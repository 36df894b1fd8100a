#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// Returns a region for each of the `max_count` categories that occur in the most `items`, and in
/// at least two. A category is a point of a categorical channel, or a value of one of the axes
/// `axis_names` in another channel. Collective; the result does not depend on the rank count.
std::vector<Region> propose_categories(const DistributedItems& items, size_t max_count,
                                       const StringVector& axis_names);

}  // namespace ballast
