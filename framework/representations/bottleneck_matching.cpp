#include <ballast/core/data_tree.hpp>
#include <ballast/representations/matching.hpp>

#include <algorithm>

// The bottleneck distance is at most d if a matching with edges of length at most d covers every
// bar further than d from the diagonal. By the Mendelsohn-Dulmage theorem, one exists if the long
// bars of each diagram can be covered separately. So the bars of each diagram are matched in turn,
// longest first, and d increases only when necessary.
namespace ballast::matching {
namespace {

constexpr size_t invalid_index = SIZE_MAX;

double compute_diagonal_cost(const Points::value_type& bar) { return (bar.second - bar.first) / 2; }

class BottleneckMatcher {
 public:
  BottleneckMatcher(Points bars, const Points& candidates)
      : bars_(std::move(bars)),
        candidates_(candidates),
        bar_to_candidate_(bars_.size(), invalid_index),
        candidate_to_bar_(candidates.size(), invalid_index),
        predecessors_(candidates.size()) {}

  /// Increases `cost` until every bar further than `cost` from the diagonal is matched. Returns
  /// false if that takes more than `max_comparisons` comparisons.
  bool match_long_bars(double& cost, size_t max_comparisons) {
    // Usually few bars are examined, so a heap is cheaper than a full sort.
    std::ranges::make_heap(bars_, {}, compute_diagonal_cost);
    for (auto end = bars_.end(); end != bars_.begin() && compute_diagonal_cost(bars_[0]) > cost;
         --end) {
      std::ranges::pop_heap(bars_.begin(), end, {}, compute_diagonal_cost);
      augment_matching(find_augmenting_path(end - 1 - bars_.begin(), cost));
      if (comparison_count_ > max_comparisons) return false;
    }
    return true;
  }

 private:
  // Follows alternating paths from `start_bar` to an unmatched candidate, or to a bar that can be
  // matched to the diagonal. Returns the unmatched or released candidate, or `invalid_index` if
  // `start_bar` itself is matched to the diagonal.
  size_t find_augmenting_path(size_t start_bar, double& cost) {
    constexpr double visited = -1;
    distances_.assign(candidates_.size(), infinity);
    size_t shortest = start_bar;
    for (size_t bar = start_bar;;) {
      comparison_count_ += candidates_.size();
      if (compute_diagonal_cost(bars_[bar]) < compute_diagonal_cost(bars_[shortest]))
        shortest = bar;
      const auto [birth, death] = bars_[bar];
      size_t nearest = invalid_index;
      double min_distance = infinity;
      for (size_t j = 0; j < candidates_.size(); ++j) {
        if (distances_[j] == visited) continue;
        const double distance = std::max(std::abs(birth - candidates_[j].first),
                                         std::abs(death - candidates_[j].second));
        if (distance < distances_[j]) distances_[j] = distance, predecessors_[j] = bar;
        if (distances_[j] <= cost && candidate_to_bar_[j] == invalid_index) return j;
        if (distances_[j] < min_distance) min_distance = distances_[j], nearest = j;
      }
      cost = std::max(cost, std::min(min_distance, compute_diagonal_cost(bars_[shortest])));
      if (compute_diagonal_cost(bars_[shortest]) <= cost)
        return std::exchange(bar_to_candidate_[shortest], invalid_index);
      if (candidate_to_bar_[nearest] == invalid_index) return nearest;
      distances_[nearest] = visited;
      bar = candidate_to_bar_[nearest];
    }
  }

  void augment_matching(size_t candidate) {
    while (candidate != invalid_index) {
      candidate_to_bar_[candidate] = predecessors_[candidate];
      std::swap(candidate, bar_to_candidate_[predecessors_[candidate]]);
    }
  }

  Points bars_;
  const Points& candidates_;
  std::vector<size_t> bar_to_candidate_;
  std::vector<size_t> candidate_to_bar_;
  // For each candidate, the nearest bar visited by the current search, and its distance.
  std::vector<size_t> predecessors_;
  DoubleVector distances_;
  size_t comparison_count_ = 0;
};

}  // namespace

std::optional<double> try_bottleneck_by_augmentation(const Points& a, const Points& b,
                                                     size_t max_comparisons) {
  double cost = 0;
  const bool is_within_budget = BottleneckMatcher(a, b).match_long_bars(cost, max_comparisons) &&
                                BottleneckMatcher(b, a).match_long_bars(cost, max_comparisons);
  return is_within_budget ? std::optional(cost) : std::nullopt;
}

}  // namespace ballast::matching
