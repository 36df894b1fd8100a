#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/representations/matching.hpp>
#include <ballast/representations/norm.hpp>

namespace ballast::matching {

/// The cost of matching two points: their distance in the `internal_p` norm, to the power `p`.
struct GroundCost {
  double p = 1;
  double internal_p = infinity;

  [[nodiscard]] double operator()(double birth_difference, double death_difference) const {
    NormAccumulator norm(internal_p);
    norm.add(birth_difference);
    norm.add(death_difference);
    return compute_power(norm.get_value(), p);
  }
};

struct MatchCandidate {
  size_t index = 0;
  double cost = 0;  ///< The ground cost, excluding the price.
};

/// The candidates with the lowest reduced cost (ground cost plus price) for one bar.
struct CandidateList {
  std::vector<MatchCandidate> candidates;
  double bound = -infinity;  ///< A lower bound on the reduced cost of all other candidates.
};

/// A k-d tree of the bars of one diagram, each with a price (a dual variable). Prices only
/// increase, so a lower bound remains valid once computed.
class CandidateKdTree {
 public:
  /// Reorders `bars`. The initial price of a bar is minus its diagonal cost, which matching it
  /// saves.
  CandidateKdTree(Points bars, GroundCost ground_cost);

  [[nodiscard]] size_t size() const { return bars_.size(); }
  [[nodiscard]] double compute_diagonal_cost(const Points::value_type& bar) const;
  [[nodiscard]] double compute_diagonal_cost(size_t index) const {
    return compute_diagonal_cost(bars_[index]);
  }
  [[nodiscard]] double get_price(size_t index) const { return prices_[index]; }
  void increase_price(size_t index, double increment) { prices_[index] += increment; }

  /// Returns up to `count` candidates with the lowest reduced cost for `bar`, among those cheaper
  /// than its diagonal cost.
  CandidateList find_cheapest(const Points::value_type& bar, size_t count);

 private:
  struct KdNode {
    size_t begin = 0, end = 0;
    Points::value_type low{infinity, infinity}, high{-infinity, -infinity};
    double min_price = -infinity;
  };
  struct Query;

  void build_subtree(size_t node_index, size_t begin, size_t end);
  [[nodiscard]] double compute_lower_bound(const Points::value_type& bar, size_t node_index) const;
  void search_subtree(size_t node_index, Query& query);

  Points bars_;
  GroundCost ground_cost_;
  double diagonal_factor_;
  DoubleVector prices_;
  std::vector<KdNode> nodes_;  // Node n has the children 2n and 2n + 1.
};

}  // namespace ballast::matching
