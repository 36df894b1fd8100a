#pragma once

#include <ballast/parallel/communicator.hpp>
#include <ballast/parallel/partitioning.hpp>

// Common operations on a communicator. All except `own_share` are collective.
namespace ballast {

/// Returns this rank's block of `count` jobs of equal cost.
Range own_share(const Communicator& communicator, size_t count);

/// Returns the indices of this rank's `count` elements in the concatenation of all ranks' elements.
Range compute_global_range(const Communicator& communicator, size_t count);

/// A safe point: throws Interrupted on all ranks if a stop has been requested on any rank.
void check_stop_request(const Communicator& communicator);

/// Returns the maximum of `local_value` over all ranks.
size_t all_reduce_max(const Communicator& communicator, size_t local_value);

/// Returns the concatenation of all ranks' `local_strings`, in rank order.
std::vector<std::string> all_gather_strings(const Communicator& communicator,
                                            const std::vector<std::string>& local_strings);

/// All-to-all: sends each rank the values that `pack(rank, values)` appends for it, and returns the
/// received values in rank order.
std::vector<double> exchange_values(
    const Communicator& communicator,
    const std::function<void(size_t rank, std::vector<double>& values)>& pack);

}  // namespace ballast
