#include <ballast/representations/candidate_kd_tree.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace ballast::matching {
namespace {

constexpr size_t max_leaf_size = 16;

}  // namespace

struct CandidateKdTree::Query {
  struct Result {
    MatchCandidate candidate;
    double reduced_cost = 0;
  };

  Points::value_type bar;
  size_t count = 0;
  double bound = 0;
  std::vector<Result> results;

  void keep_cheapest() {
    if (results.size() <= count) return;
    std::ranges::nth_element(results, results.begin() + checked_cast<std::ptrdiff_t>(count), {},
                             &Result::reduced_cost);
    bound = results[count].reduced_cost;
    results.resize(count);
  }
};

CandidateKdTree::CandidateKdTree(Points bars, GroundCost ground_cost)
    : bars_(std::move(bars)),
      ground_cost_(ground_cost),
      diagonal_factor_(compute_diagonal_factor(ground_cost.internal_p)),
      nodes_(2 * std::bit_ceil(bars_.size() / max_leaf_size + 1)) {
  build_subtree(1, 0, bars_.size());
  for (const auto& bar : bars_) prices_.push_back(-compute_diagonal_cost(bar));
}

double CandidateKdTree::compute_diagonal_cost(const Points::value_type& bar) const {
  return compute_power(diagonal_factor_ * (bar.second - bar.first), ground_cost_.p);
}

void CandidateKdTree::build_subtree(size_t node_index, size_t begin, size_t end) {
  KdNode& tree_node = nodes_[node_index] = {begin, end};
  const auto bars = std::span(bars_).subspan(begin, end - begin);
  for (const auto& [birth, death] : bars) {
    tree_node.low = {std::min(tree_node.low.first, birth), std::min(tree_node.low.second, death)};
    tree_node.high = {std::max(tree_node.high.first, birth),
                      std::max(tree_node.high.second, death)};
  }
  if (bars.size() <= max_leaf_size) return;
  const bool is_wide =
      tree_node.high.first - tree_node.low.first > tree_node.high.second - tree_node.low.second;
  std::ranges::nth_element(bars, bars.begin() + std::ssize(bars) / 2, {},
                           is_wide ? &Points::value_type::first : &Points::value_type::second);
  build_subtree(2 * node_index, begin, begin + bars.size() / 2);
  build_subtree(2 * node_index + 1, begin + bars.size() / 2, end);
}

double CandidateKdTree::compute_lower_bound(const Points::value_type& bar,
                                            size_t node_index) const {
  const KdNode& tree_node = nodes_[node_index];
  return tree_node.min_price +
         ground_cost_(
             bar.first - std::clamp(bar.first, tree_node.low.first, tree_node.high.first),
             bar.second - std::clamp(bar.second, tree_node.low.second, tree_node.high.second));
}

// Also refreshes `min_price` of each node that it visits.
void CandidateKdTree::search_subtree(size_t node_index, Query& query) {
  KdNode& tree_node = nodes_[node_index];
  if (tree_node.end - tree_node.begin > max_leaf_size) {
    const std::array lower_bounds{compute_lower_bound(query.bar, 2 * node_index),
                                  compute_lower_bound(query.bar, 2 * node_index + 1)};
    const size_t nearer_child = lower_bounds[1] < lower_bounds[0] ? 1 : 0;
    for (const size_t child : {nearer_child, 1 - nearer_child}) {
      if (lower_bounds[child] < query.bound) search_subtree(2 * node_index + child, query);
    }
    tree_node.min_price =
        std::min(nodes_[2 * node_index].min_price, nodes_[2 * node_index + 1].min_price);
    return;
  }
  tree_node.min_price = infinity;
  for (size_t j = tree_node.begin; j < tree_node.end; ++j) {
    tree_node.min_price = std::min(tree_node.min_price, prices_[j]);
    const double cost =
        ground_cost_(query.bar.first - bars_[j].first, query.bar.second - bars_[j].second);
    if (cost + prices_[j] < query.bound) query.results.push_back({{j, cost}, cost + prices_[j]});
  }
  if (query.results.size() >= 2 * query.count) query.keep_cheapest();
}

CandidateList CandidateKdTree::find_cheapest(const Points::value_type& bar, size_t count) {
  Query query{bar, count, compute_diagonal_cost(bar)};
  query.results.reserve(2 * count + max_leaf_size);
  search_subtree(1, query);
  query.keep_cheapest();
  CandidateList candidate_list{std::vector<MatchCandidate>(query.results.size()), query.bound};
  std::ranges::transform(query.results, candidate_list.candidates.begin(),
                         &Query::Result::candidate);
  return candidate_list;
}

}  // namespace ballast::matching
