#pragma once

#include <ballast/measure/sorting.hpp>

namespace ballast {

/// Union-find with the elder rule: the root of each set is its oldest node.
class UnionFind {
 public:
  explicit UnionFind(size_t node_count) : parents_(make_iota<Index>(node_count)) {}

  /// Adds the singleton `node` to the set of the older node `parent`.
  void attach(Index node, Index parent) { parents_[node] = parents_[parent]; }

  void prefetch(Index node) const { __builtin_prefetch(&parents_[node]); }

  Index find(Index node) {
    // Two steps almost always reach the root, so taking them unconditionally makes the loop branch
    // predictable.
    Index root = parents_[parents_[node]];
    while (parents_[root] != root) root = parents_[root] = parents_[parents_[root]];
    return parents_[node] = root;
  }

  /// Merges the sets of `a` and `b`. Returns the younger root, whose component dies, or
  /// `invalid_index` if they were already in the same set.
  template <class IsOlder>
  Index merge(Index a, Index b, const IsOlder& is_older) {
    a = find(a);
    b = find(b);
    if (a == b) return invalid_index;
    // Branchless selection: the result of `is_older` is unpredictable.
    const Index younger = a ^ ((a ^ b) * Index{is_older(a, b)});
    parents_[younger] = a ^ b ^ younger;
    return younger;
  }

  /// Merges the sets of `a` and `b`, for nodes that are indexed in order of birth.
  Index merge(Index a, Index b) {
    return merge(a, b, [](Index x, Index y) { return x < y; });
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace ballast
