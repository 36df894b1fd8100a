#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/learning/search/region_scorer.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// The bins [begin, end) of one axis.
struct BinRange {
  size_t axis = 0;
  size_t begin = 0;
  size_t end = 0;

  auto operator<=>(const BinRange&) const = default;
};

/// A box whose bounds are grid lines: at most one range per axis, in increasing order of axis.
using GridBox = std::vector<BinRange>;

/// The boxes that result from replacing one range of `box` by each of `ranges`.
struct BoxNeighbours {
  GridBox box;
  std::vector<BinRange> ranges;
};

/// This rank's points of one channel, with each coordinate replaced by its bin in a grid. One pass
/// over them gives each item's mass in every box that differs from a given one in one axis.
class BinnedPoints {
 public:
  /// The grid is fitted to `sample`, which must not be empty.
  BinnedPoints(const DistributedItems& items, size_t channel_index, const Measure& sample);

  /// The masses of the points under one weighting.
  struct Weights {
    Weighting weighting;
    std::vector<float> values;
    MassScale scale;
  };
  /// Collective.
  [[nodiscard]] Weights make_weights(Weighting weighting) const;

  [[nodiscard]] const Communicator& get_communicator() const { return items_.communicator; }
  [[nodiscard]] size_t get_dimension() const { return lines_.size(); }
  [[nodiscard]] const std::vector<size_t>& get_varying_axes() const { return varying_axes_; }
  [[nodiscard]] size_t get_bin_count(size_t axis) const { return lines_[axis].size() + 1; }
  [[nodiscard]] size_t get_total_point_count() const { return total_point_count_; }

  /// Returns the range of `box` on `axis`, which is all bins if it is unbounded.
  [[nodiscard]] BinRange get_range(const GridBox& box, size_t axis) const;
  /// Returns `box` with `range` as its range on that axis.
  [[nodiscard]] GridBox replace_range(GridBox box, BinRange range) const;
  [[nodiscard]] size_t count_sides(BinRange range) const;
  [[nodiscard]] size_t count_sides(const GridBox& box) const;

  [[nodiscard]] Region to_region(const GridBox& box, Weighting weighting) const;
  /// Moves the bounds of `region` to the nearest grid lines. Returns nullopt if it is not a box of
  /// finite points.
  [[nodiscard]] std::optional<GridBox> snap_to_grid(const Region& region) const;

  /// Returns the features of all boxes of `batch`, in order. Items whose `item_weights` are 0 are
  /// skipped. If `can_widen` is false, all ranges lie within their box. Collective.
  [[nodiscard]] CandidateColumns compute_features(std::span<const BoxNeighbours> batch,
                                                  bool can_widen, const Weights& weights,
                                                  const DoubleVector& item_weights) const;

  /// Returns the features of all boxes that keep a subset of the ranges of `box`. Column c drops
  /// range r if bit r of c is set. `box` has at most 16 ranges. Collective.
  [[nodiscard]] CandidateColumns compute_subset_features(const GridBox& box, const Weights& weights,
                                                         const DoubleVector& item_weights) const;

  /// Returns the number of points of `box` in each bin, at index axis * max_bin_count + bin, over
  /// the items whose `item_weights` are positive. Collective.
  [[nodiscard]] Int64Vector count_points_by_bin(const GridBox& box,
                                                const DoubleVector& item_weights) const;

  static constexpr size_t max_bin_count = 128;

 private:
  template <class Value, class GetWeight>
  void fill_histograms(const GridBox& box, size_t item, bool can_widen, const GetWeight& get_weight,
                       Value* histograms) const;

  const DistributedItems& items_;
  size_t channel_index_;
  Range local_range_;
  size_t total_point_count_ = 0;
  std::vector<DoubleVector> lines_;
  std::vector<size_t> varying_axes_;
  std::vector<size_t> offsets_;  // of each item's first point
  // Both layouts of each item: membership is vectorised over columns, and histograms read rows.
  // `columns_` is padded for `mark_bins_in_range`.
  std::vector<std::uint8_t> rows_;
  std::vector<std::uint8_t> columns_;
};

}  // namespace ballast
