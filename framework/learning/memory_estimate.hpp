#pragma once

#include <ballast/measure/dataset.hpp>

// Memory estimates from the metadata that is available before any item is loaded.
namespace ballast {

/// The bytes that are partitioned among the ranks of a task, and the bytes that every rank holds.
struct MemoryEstimate {
  size_t distributed_bytes = 0;
  size_t replicated_bytes = 0;

  [[nodiscard]] size_t compute_bytes_per_rank(size_t rank_count) const {
    return replicated_bytes + distributed_bytes / rank_count;
  }
  /// Returns the minimum rank count that suffices with `available_bytes` per rank, or SIZE_MAX if
  /// none does.
  [[nodiscard]] size_t compute_min_rank_count(size_t available_bytes) const {
    if (replicated_bytes >= available_bytes) return SIZE_MAX;
    return std::max<size_t>(1, ceil_div(distributed_bytes, available_bytes - replicated_bytes));
  }

  friend MemoryEstimate operator+(const MemoryEstimate& a, const MemoryEstimate& b) {
    return {a.distributed_bytes + b.distributed_bytes, a.replicated_bytes + b.replicated_bytes};
  }
};

/// The bytes per item that every rank holds: its id, label, group, cost and split assignment.
inline constexpr size_t item_state_bytes = 320;

/// The size of a list of items.
struct DatasetSize {
  size_t item_count = 0;
  double mean_point_count = 0;      ///< Per channel of an item.
  size_t point_bytes = 0;           ///< The size of one point, summed over the channels.
  std::vector<size_t> class_sizes;  ///< The item count of each class; empty in regression.

  /// Assumes that a filtration outputs about one bar per input point in each channel.
  static DatasetSize from_metadata(std::span<const ItemMetadata> metadata,
                                   const Channels& channels) {
    DatasetSize dataset_size{metadata.size()};
    for (const ItemMetadata& item_metadata : metadata)
      dataset_size.mean_point_count += divide_as_double(item_metadata.cost, metadata.size());
    for (const Channel& channel : channels)
      dataset_size.point_bytes += sizeof(double) * (channel.axes.size() + 1);
    return dataset_size;
  }

  /// Returns the size of the points of all items.
  [[nodiscard]] size_t compute_total_bytes() const {
    return static_cast<size_t>(mean_point_count) * point_bytes * item_count;
  }
};

}  // namespace ballast
