#include <ballast/learning/search/box_search.hpp>

#include <algorithm>
#include <bit>
#include <set>

namespace ballast {
namespace {

// A new side is tried at every so many grid lines, and then refined on all of them.
constexpr size_t coarse_line_stride = 5;
constexpr size_t max_beam_width = 100;
constexpr size_t max_beam_depth = 5;
// The arithmetic operations of one level of a beam at full effort.
constexpr double level_budget = 3e8;
constexpr size_t max_refinement_count = 8;
// A new side must exclude at least this fraction of a box's mass.
constexpr double min_excluded_fraction = 0.2;
// All subsets of at most this many ranges are scored.
constexpr size_t max_described_axis_count = 12;

// Boxes are ranked within size classes, so that common populations do not displace rare ones.
constexpr size_t size_class_count = 3;

size_t get_size_class(const ScoredBox& entry) {
  return entry.mass_fraction < 1e-3 ? 0 : (entry.mass_fraction < 2e-2 ? 1 : 2);
}

// Sorts by decreasing score, and keeps the first `count` distinct boxes. Boxes of equal score are
// taken to contain the same points.
void keep_best_boxes(std::vector<ScoredBox>& boxes, size_t count) {
  std::ranges::stable_sort(boxes, std::greater(), &ScoredBox::score);
  std::set<GridBox> seen_boxes;
  double previous_score = not_a_number;
  std::erase_if(boxes, [&](const ScoredBox& entry) {
    return seen_boxes.size() == count ||
           std::exchange(previous_score, entry.score) == entry.score ||
           !seen_boxes.insert(entry.box).second;
  });
}

// Keeps `count` boxes, divided equally among the size classes. A class passes what it does not use
// to the classes of larger boxes.
void keep_best_of_each_size(std::vector<ScoredBox>& boxes, size_t count) {
  std::vector<ScoredBox> kept_boxes;
  for (size_t size_class = 0; size_class < size_class_count; ++size_class) {
    std::vector<ScoredBox> members;
    std::ranges::copy_if(boxes, std::back_inserter(members), [&](const ScoredBox& entry) {
      return get_size_class(entry) == size_class;
    });
    keep_best_boxes(members, (count - kept_boxes.size()) / (size_class_count - size_class));
    kept_boxes.append_range(members);
  }
  boxes = std::move(kept_boxes);
}

// Returns the index of the maximum. Of a run of equal maxima it is the middle one, which leaves the
// widest margin between a side and the points.
size_t find_central_maximum(std::span<const CandidateScore> scores) {
  const auto first = std::ranges::max_element(scores, {}, &CandidateScore::gain);
  const auto end = std::find_if(
      first, scores.end(), [&](const CandidateScore& score) { return score.gain != first->gain; });
  return (first - scores.begin()) + (end - first) / 2;
}

}  // namespace

// The gains are net of the penalty for sides.
std::vector<CandidateScore> BoxSearch::score_neighbours(std::span<const BoxNeighbours> batch,
                                                        bool can_widen) const {
  check_stop_request(points_.get_communicator());
  std::vector<CandidateScore> scores = scorer_.score(
      points_.compute_features(batch, can_widen, weights_, scorer_.get_problem().weights),
      weights_.scale);
  const double side_penalty = get_side_penalty(points_.get_dimension());
  for (auto score = scores.begin(); const auto& [box, ranges] : batch) {
    const size_t side_count = points_.count_sides(box);
    for (const BinRange range : ranges) {
      (score++)->gain -=
          side_penalty *
          static_cast<double>(side_count + points_.count_sides(range) -
                              points_.count_sides(points_.get_range(box, range.axis)));
    }
  }
  return scores;
}

// Appends the lower sides, then the upper sides, that `box` lacks on `axis`.
void BoxSearch::append_new_sides(const GridBox& box, size_t axis,
                                 std::vector<BinRange>& ranges) const {
  const BinRange current = points_.get_range(box, axis);
  if (points_.count_sides(current) == 0 && box.size() >= max_axis_count_) return;
  const size_t bin_count = points_.get_bin_count(axis);
  const size_t stride = bin_count > 4 * coarse_line_stride ? coarse_line_stride : 1;
  for (size_t line = ceil_div(stride, 2); current.begin == 0 && line < current.end; line += stride)
    ranges.push_back({axis, line, current.end});
  for (size_t line = ceil_div(stride, 2); current.end == bin_count && line < bin_count;
       line += stride) {
    if (line > current.begin) ranges.push_back({axis, current.begin, line});
  }
}

ScoredBox BoxSearch::refine(GridBox box) const {
  CandidateScore score{-infinity};
  if (points_.get_varying_axes().empty()) return {};
  for (size_t pass = 0; pass < max_refinement_count; ++pass) {
    std::vector<BinRange> ranges;
    for (const size_t axis : points_.get_varying_axes()) {
      const BinRange current = points_.get_range(box, axis);
      if (points_.count_sides(current) == 0) {
        append_new_sides(box, axis, ranges);
        continue;
      }
      for (size_t begin = 0; begin < current.end; ++begin)
        ranges.push_back({axis, begin, current.end});
      for (size_t end = current.begin + 1; end <= points_.get_bin_count(axis); ++end)
        ranges.push_back({axis, current.begin, end});
    }
    if (box.empty()) ranges.push_back(points_.get_range(box, points_.get_varying_axes().front()));
    const BoxNeighbours neighbours{box, ranges};
    const auto scores = score_neighbours({&neighbours, 1}, /*can_widen=*/true);
    const size_t best = find_central_maximum(scores);
    const double improvement = scores[best].gain - std::exchange(score, scores[best]).gain;
    const GridBox next_box = points_.replace_range(box, ranges[best]);
    if (std::exchange(box, next_box) == next_box || improvement < 0.01 * std::abs(score.gain))
      break;
  }
  return {std::move(box), score.gain, score.mass_fraction};
}

// Appends the best box with one more side, for each axis and direction. `scores` are those of
// `ranges`.
void BoxSearch::append_children(const ScoredBox& parent, std::span<const BinRange> ranges,
                                std::span<CandidateScore> scores,
                                std::vector<ScoredBox>& children) const {
  for (CandidateScore& score : scores) {
    if (score.mass_fraction > (1 - min_excluded_fraction) * parent.mass_fraction)
      score.gain = -infinity;
  }
  for (size_t first = 0, end = 0; first < ranges.size(); first = end) {
    const size_t axis = ranges[first].axis;
    const auto is_lower_side = [&, current = points_.get_range(parent.box, axis)](size_t index) {
      return ranges[index].end == current.end;
    };
    while (end < ranges.size() && ranges[end].axis == axis &&
           is_lower_side(end) == is_lower_side(first))
      ++end;
    const size_t best = first + find_central_maximum(scores.subspan(first, end - first));
    // Only a large box may take a side that does not pay for itself, on the way to a better one.
    const bool is_large = get_size_class(parent) + 1 == size_class_count;
    if (scores[best].gain <= (is_large ? -infinity : parent.score)) continue;
    children.push_back({points_.replace_range(parent.box, ranges[best]), scores[best].gain,
                        scores[best].mass_fraction});
  }
}

// The parents of a batch share the collectives, and an item's points while they are in the cache.
std::vector<ScoredBox> BoxSearch::expand(std::span<const ScoredBox> parents) const {
  constexpr size_t batch_feature_count = size_t{1} << 19;
  const size_t item_count = scorer_.get_problem().weights.size();
  std::vector<ScoredBox> children;
  while (!parents.empty()) {
    std::vector<BoxNeighbours> batch;
    for (size_t feature_count = 0;
         feature_count < batch_feature_count && batch.size() < parents.size();) {
      batch.push_back({parents[batch.size()].box});
      auto& [box, ranges] = batch.back();
      for (const size_t axis : points_.get_varying_axes()) append_new_sides(box, axis, ranges);
      feature_count += item_count * ranges.size();
    }
    std::vector<CandidateScore> scores = score_neighbours(batch, /*can_widen=*/false);
    for (size_t b = 0, offset = 0; b < batch.size(); offset += batch[b++].ranges.size()) {
      append_children(parents[b], batch[b].ranges,
                      std::span(scores).subspan(offset, batch[b].ranges.size()), children);
    }
    parents = parents.subspan(batch.size());
  }
  return children;
}

// Returns the beams of all levels, best first.
std::vector<ScoredBox> BoxSearch::run_beam(size_t width) const {
  std::vector<ScoredBox> beam(1);
  std::vector<ScoredBox> all_boxes;
  for (size_t depth = 0; depth < max_beam_depth; ++depth) {
    beam = expand(beam);
    keep_best_of_each_size(beam, width);
    all_boxes.append_range(beam);
  }
  keep_best_boxes(all_boxes, all_boxes.size());
  return all_boxes;
}

// Returns the box of the sides that keep most points of `box` and exclude many of all points.
GridBox BoxSearch::describe_points(const GridBox& box, const Int64Vector& all_counts) const {
  constexpr double min_kept_fraction = 0.8;
  constexpr double min_contrast = 0.1;
  const Int64Vector inside_counts = points_.count_points_by_bin(box, scorer_.get_problem().weights);
  std::vector<std::pair<double, BinRange>> sides;
  for (const size_t axis : points_.get_varying_axes()) {
    const size_t bin_count = points_.get_bin_count(axis);
    const auto compute_fractions_below = [&](const Int64Vector& counts) {
      DoubleVector fractions(1);
      for (size_t bin = 0; bin < bin_count; ++bin) {
        fractions.push_back(fractions.back() +
                            static_cast<double>(counts[axis * BinnedPoints::max_bin_count + bin]));
      }
      for (const double total = std::max(fractions.back(), 1.0); double& fraction : fractions)
        fraction /= total;
      return fractions;
    };
    const DoubleVector inside = compute_fractions_below(inside_counts);
    const DoubleVector all = compute_fractions_below(all_counts);
    std::pair<double, BinRange> best{min_contrast, {}};
    for (size_t line = 1; line < bin_count; ++line) {
      // An excluded point of `box` costs more than an excluded other point gains.
      if (1 - inside[line] >= min_kept_fraction)
        best = std::max(best, {all[line] - 2 * inside[line], {axis, line, bin_count}});
      if (inside[line] >= min_kept_fraction)
        best = std::max(best, {1 - all[line] - 2 * (1 - inside[line]), {axis, 0, line}});
    }
    if (best.first > min_contrast) sides.push_back(best);
  }
  std::ranges::sort(sides, std::greater());
  // The subsets of the ranges cost time in proportion to their number and to the item count.
  const auto affordable_count =
      static_cast<size_t>(std::max(4.0, std::log2(2e5 / scorer_.get_problem().total_weight)));
  sides.resize(std::min({sides.size(), max_described_axis_count, affordable_count}));
  GridBox description;
  for (const auto& [contrast, range] : sides)
    description = points_.replace_range(std::move(description), range);
  return description;
}

// Returns the best box that keeps a subset of the ranges of `box`, which have one side each.
ScoredBox BoxSearch::select_ranges(const GridBox& box) const {
  const auto scores =
      scorer_.score(points_.compute_subset_features(box, weights_, scorer_.get_problem().weights),
                    weights_.scale);
  const double side_penalty = get_side_penalty(points_.get_dimension());
  ScoredBox best{{}, -infinity};
  for (size_t dropped = 0; dropped < scores.size(); ++dropped) {
    const size_t side_count = box.size() - std::popcount(dropped);
    const double score = scores[dropped].gain - side_penalty * static_cast<double>(side_count);
    if (side_count > max_axis_count_ || score <= best.score) continue;
    best = {{}, score, scores[dropped].mass_fraction};
    for (size_t r = 0; r < box.size(); ++r) {
      if ((dropped >> r & 1) == 0) best.box.push_back(box[r]);
    }
  }
  return best;
}

std::vector<ScoredBox> BoxSearch::find_boxes(double effort) const {
  constexpr size_t refined_count = 2;
  const auto dimension = static_cast<double>(points_.get_dimension());
  const double expansion_cost =
      dimension *
      (0.3 * static_cast<double>(points_.get_total_point_count()) +
       scorer_.get_problem().total_weight * (200 + 6 * static_cast<double>(scorer_.get_cost())));
  const double full_width =
      std::min({double{max_beam_width}, dimension * dimension, level_budget / expansion_cost});
  const size_t width = std::max<size_t>(2, static_cast<size_t>(effort * full_width));
  std::vector<ScoredBox> boxes = run_beam(width);
  // A rare population whose gate has many sides is hidden by other points until the last of them,
  // so the beam finds only fragments of it. The sides of the gate are among those that describe the
  // points of any fragment.
  std::vector<ScoredBox> fragments = boxes;
  keep_best_of_each_size(fragments, ceil_div(width, 2));
  const Int64Vector all_counts = points_.count_points_by_bin({}, scorer_.get_problem().weights);
  for (const ScoredBox& fragment : fragments) {
    boxes.push_back(select_ranges(describe_points(fragment.box, all_counts)));
  }
  keep_best_boxes(boxes, refined_count);
  // A better box has more points, which describe the population more precisely.
  if (!boxes.empty())
    boxes.push_back(select_ranges(describe_points(boxes.front().box, all_counts)));
  keep_best_boxes(boxes, refined_count);
  for (ScoredBox& entry : boxes) entry = refine(entry.box);
  keep_best_boxes(boxes, refined_count);
  return boxes;
}

}  // namespace ballast
