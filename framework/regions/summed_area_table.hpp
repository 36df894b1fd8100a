#pragma once

#include <ballast/regions/kernels.hpp>

#include <array>
#include <optional>

namespace ballast {

/// Sums the weights in many 1D or 2D boxes with four lookups each, using a summed-area table over
/// the grid of their boundaries. The result is identical to that of `sum_box_weights`.
class SummedAreaTable {
 public:
  /// Returns std::nullopt if `boxes` bound any axis beyond the first two, or have too many distinct
  /// boundaries.
  static std::optional<SummedAreaTable> from_boxes(const PackedBoxes& boxes);

  /// Returns whether the table is faster than testing each of `point_count` points against each
  /// box.
  [[nodiscard]] bool is_faster_than_scan(size_t point_count) const;
  void sum_weights(const PackedPoints& points, std::span<std::int64_t> weights) const;

 private:
  /// Flat indices into the table, whose entry (i, j) is the total weight of the cells in rows < i
  /// and columns < j.
  struct Corners {
    std::uint32_t low_low, low_high, high_low, high_high;
  };

  [[nodiscard]] size_t get_extent(size_t axis) const { return edges_[axis].size() + 2; }

  /// The cell index of a coordinate is the number of edges below it.
  std::array<std::vector<float>, 2> edges_;
  std::vector<Corners> corners_;
};

}  // namespace ballast
