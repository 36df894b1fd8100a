#pragma once

#include <ballast/learning/forest.hpp>
#include <ballast/learning/objective.hpp>

namespace ballast {

/// A node of a tree with one output. A row goes to the right child if its value of feature
/// `feature_index` exceeds `threshold`.
struct TreeNode {
  size_t feature_index = 0;
  double threshold = 0;
  size_t left_child = 0;  ///< The right child is at `left_child + 1`; 0 in a leaf.
  double value = 0;       ///< The tree's output if this node were a leaf.
  double gain = 0;        ///< The loss reduction of the split.

  [[nodiscard]] bool is_leaf() const { return left_child == 0; }
};

/// The root is at index 0, and children come after their parent.
using Tree = std::vector<TreeNode>;

/// An additive model of decision trees: rounds of one of `trees` per output, followed by rounds of
/// one tree of `forest`.
struct Ensemble {
  DoubleVector base_scores;  ///< The initial raw score of each output.
  std::vector<Tree> trees;
  /// True if the rounds are averaged: their values are already divided by the round count.
  bool is_averaged = false;
  Forest forest;

  [[nodiscard]] size_t get_round_count() const {
    return trees.size() / base_scores.size() + forest.trees.size();
  }
  /// Adds the values of one round for the feature values in `row` to `raw_scores`.
  void add_round_scores(size_t round_index, std::span<const float> row,
                        std::span<double> raw_scores) const;
  [[nodiscard]] DoubleVector compute_raw_scores(std::span<const float> row) const;
  /// Saabas attribution: each split on the decision path of `row` adds the change in node value to
  /// its feature's entry of `contributions`. Returns the rest of the raw score: the base value.
  double add_contributions(std::span<const float> row, size_t output_index,
                           std::span<double> contributions) const;

  /// Multiplies all raw scores by `factor`.
  void scale(double factor);
  /// Adds the raw scores of `other` by appending its rounds. At most one of the two may have a
  /// forest. A prefix of the result is a partial sum, not the blend of two shorter ensembles.
  void add(Ensemble other);

  /// Visits every split. The gains of `trees` and `forest` measure different losses, so if there
  /// are both, each is normalised to sum to 1.
  void visit_splits(const SplitVisitor& visit) const;
  /// Returns the total split gain of each of the `feature_count` features.
  [[nodiscard]] DoubleVector compute_feature_gains(size_t feature_count) const;
  /// Sets the entry of `is_used` of each feature that has a split.
  void mark_used_features(std::vector<bool>& is_used) const;
  /// Replaces each feature index i by `new_indices[i]`.
  void reindex_features(std::span<const size_t> new_indices);
};

struct TreeGrowerOptions {
  size_t max_depth = 0;
  /// The fraction of the features that is sampled as split candidates.
  double feature_fraction = 0;
  double l2 = 0;
  double min_child_weight = 0;  ///< The minimum sum of Hessians in a leaf.
  /// Extremely randomised trees: each node samples its own features, and one random threshold for
  /// each. Otherwise features are sampled once per tree, and each node tries every threshold.
  bool is_randomised = false;
};

struct EnsembleOptions {
  TreeGrowerOptions grower;  ///< Randomised trees are bagged into a forest; others are boosted.
  double learning_rate = 0;
  double subsample = 0;  ///< The fraction of the groups that each round is trained on.
};

}  // namespace ballast
