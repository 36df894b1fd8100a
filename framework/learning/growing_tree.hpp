#pragma once

// The state of a boosted tree during its level-wise growth, and the split search of one level.

#include <ballast/learning/ensemble.hpp>
#include <ballast/learning/grid_matrix.hpp>
#include <ballast/learning/split_gain.hpp>
#include <ballast/learning/split_search.hpp>

namespace ballast {

/// The best split of a node. It is equal on all ranks.
struct NodeSplit {
  float score = 0;  ///< 0 if no split is allowed.
  std::uint32_t feature_index = UINT32_MAX;
  std::uint32_t bin = 0;
  float threshold = 0;
  QuantisedGradientPair left_total;
};

struct LevelNode {
  /// The node's range in `GrowingTree::rows`. Its in-bag rows come first.
  size_t begin = 0;
  size_t in_bag_end = 0;
  size_t end = 0;
  QuantisedGradientPair total;  ///< Over the rows of all ranks.
  size_t parent_index = 0;      ///< The index of the parent within its level.
};

struct GrowingTree {
  Tree tree;
  std::vector<NodeSplit> splits;  ///< By node index, for the levels that have been searched.
  /// The nodes at the current depth, which are the last of `tree`. Siblings are adjacent.
  std::vector<LevelNode> level;

  std::vector<RowIndex> rows;           ///< Relative to the first local row.
  std::vector<std::int64_t> gradients;  ///< Packed, and parallel to `rows`.
  double gradient_scale = 1;
  double hessian_scale = 1;
  Regularisation regularisation;

  /// The sampled local columns that are not constant, and their indices in the matrix.
  std::vector<const BinnedFeatureMatrix::Column*> columns;
  std::vector<size_t> feature_indices;
  size_t stride = 0;  ///< The maximum padded split count of `columns`.

  /// The cumulative histograms of each column and node, for the previous and the current level.
  std::vector<std::int32_t> parent_histograms;
  std::vector<std::int32_t> level_histograms;
  size_t cached_node_count = 0;  ///< The node count of the previous level if it was cached, else 0.
};

/// Buffers that are reused between levels.
struct HistogramMessages {
  std::vector<std::int64_t> sent;
  std::vector<std::int64_t> received;
};

/// Appends the best split of each node of the current level to the `splits` of each of `trees`.
/// Column peers sum their histograms, and each scores a part of the columns; one all-reduce then
/// selects the splits. Collective; the trees share each collective.
void search_level(const GridMatrix& grid, std::span<GrowingTree> trees, bool is_last_level,
                  HistogramMessages& messages);

}  // namespace ballast
