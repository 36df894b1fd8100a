#pragma once

#include <ballast/core/data_tree.hpp>

#include <functional>
#include <span>

namespace ballast {

/// A row goes to the right child if its value of feature `feature_index` exceeds `threshold`.
struct ForestNode {
  std::uint32_t feature_index = 0;
  float threshold = 0;
  std::uint32_t right_child = 0;  ///< 0 in a leaf. The left child is the next node.
  std::uint32_t first_entry = 0;  ///< The index of the first `LeafEntry` of the subtree.

  [[nodiscard]] bool is_leaf() const { return right_child == 0; }
};

/// Training rows of one leaf. Their mean encoded target is `value` in output `output_index`, and 0
/// in the other outputs.
struct LeafEntry {
  std::uint32_t output_index = 0;
  float weight = 0;
  double value = 0;
};

/// One tree for all outputs. A leaf has one entry for each class that it contains, so the size does
/// not depend on the class count. Both arrays are in preorder.
struct ForestTree {
  std::vector<ForestNode> nodes;
  std::vector<LeafEntry> entries;

  [[nodiscard]] size_t find_leaf(std::span<const float> row) const;
  [[nodiscard]] std::span<const LeafEntry> get_leaf_entries(size_t leaf_index) const;
};

/// A split of a tree, and the output that it changes the most.
struct SplitSummary {
  size_t feature_index = 0;
  double threshold = 0;
  double gain = 0;  ///< The loss reduction.
  size_t output_index = 0;
  bool increases_output = true;  ///< Whether that output is larger above `threshold`.
};

using SplitVisitor = std::function<void(const SplitSummary&)>;

/// Trees whose leaf values are summed and multiplied by `scale`. A node's value is the weighted
/// mean of its entries and of `prior`, which has the weight `prior_weight`.
struct Forest {
  std::vector<ForestTree> trees;
  DoubleVector prior;  ///< One value per output.
  double prior_weight = 0;
  double scale = 1;

  /// Adds the value of the leaf with these `entries`, times `scale`, to `raw_scores`.
  void add_leaf_value(std::span<const LeafEntry> entries, std::span<double> raw_scores) const;
  /// See `Ensemble::add_contributions`.
  double add_contributions(std::span<const float> row, size_t output_index,
                           std::span<double> contributions) const;
  void visit_splits(const SplitVisitor& visit) const;
};

DataTree to_tree(const Forest& forest);
Forest deserialise_forest(const DataTree& data_tree, size_t output_count, size_t feature_count);

}  // namespace ballast
