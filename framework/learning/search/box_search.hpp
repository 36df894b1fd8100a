#pragma once

#include <ballast/learning/search/binned_points.hpp>

namespace ballast {

/// Returns the gain, in nats, that each side of a box must earn in a search over `dimension` axes.
inline double get_side_penalty(size_t dimension) {
  return 0.4 * std::log(2 * static_cast<double>(dimension));
}

struct ScoredBox {
  GridBox box;
  double score = 0;  ///< the gain, less `get_side_penalty` for each side
  double mass_fraction = 1;
};

/// Searches one channel, under one weighting, for the boxes that a RegionScorer rates highest. Its
/// methods are collective, and it refers to the arguments of its constructor.
class BoxSearch {
 public:
  /// No box bounds more than `max_axis_count` axes.
  BoxSearch(const BinnedPoints& points, const BinnedPoints::Weights& weights,
            const RegionScorer& scorer, size_t max_axis_count)
      : points_(points), weights_(weights), scorer_(scorer), max_axis_count_(max_axis_count) {}

  /// Coordinate ascent: repeatedly moves, adds or drops the one side that most raises the score.
  [[nodiscard]] ScoredBox refine(GridBox box) const;

  /// Beam search, which adds one side at a time. `effort`, in (0, 1], scales its width. Returns a
  /// few refined boxes, best first.
  [[nodiscard]] std::vector<ScoredBox> find_boxes(double effort) const;

 private:
  [[nodiscard]] std::vector<CandidateScore> score_neighbours(std::span<const BoxNeighbours> batch,
                                                             bool can_widen) const;
  void append_new_sides(const GridBox& box, size_t axis, std::vector<BinRange>& ranges) const;
  void append_children(const ScoredBox& parent, std::span<const BinRange> ranges,
                       std::span<CandidateScore> scores, std::vector<ScoredBox>& children) const;
  [[nodiscard]] std::vector<ScoredBox> expand(std::span<const ScoredBox> parents) const;
  [[nodiscard]] std::vector<ScoredBox> run_beam(size_t width) const;
  [[nodiscard]] GridBox describe_points(const GridBox& box, const Int64Vector& all_counts) const;
  [[nodiscard]] ScoredBox select_ranges(const GridBox& box) const;

  const BinnedPoints& points_;
  const BinnedPoints::Weights& weights_;
  const RegionScorer& scorer_;
  size_t max_axis_count_;
};

}  // namespace ballast
