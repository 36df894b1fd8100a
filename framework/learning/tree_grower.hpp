#pragma once

#include <ballast/core/random.hpp>
#include <ballast/learning/growing_tree.hpp>
#include <ballast/learning/replay_log.hpp>

namespace ballast {

/// The first and second derivatives of the loss for one row.
struct GradientPair {
  double gradient = 0;
  double hessian = 0;
};

/// The input and output of one tree, for the local rows.
struct TreeTask {
  std::span<const GradientPair> gradients;  ///< Of the in-bag rows in this rank's slice.
  Seed seed;
  std::span<double> scores;  ///< By local row. The tree's output is added to them.
};

/// Returns the number of row blocks that minimises the estimated time of boosting on `row_count`
/// rows: more blocks divide the per-row work, but exchange more histograms.
size_t choose_row_block_count(size_t rank_count, size_t row_count, size_t column_count,
                              const TreeGrowerOptions& options);

/// Grows trees level-wise on a process grid, with Newton steps times `learning_rate` as values.
class TreeGrower {
 public:
  /// Keeps a reference to `grid`.
  TreeGrower(const GridMatrix& grid, const TreeGrowerOptions& options, double learning_rate,
             ReplayLog replay_log = {})
      : grid_(grid),
        options_(options),
        learning_rate_(learning_rate),
        replay_log_(std::move(replay_log)) {}

  /// Returns the part of `in_bag_rows` that is in the grid's slice for `row_peer`.
  [[nodiscard]] std::span<const RowIndex> select_slice_rows(std::span<const RowIndex> in_bag_rows,
                                                            size_t row_peer) const;

  /// Grows one tree per task. `rows` are relative to the first local row, and start with
  /// `in_bag_count` in-bag rows in increasing order. Collective; the trees share each collective.
  std::vector<Tree> grow(std::span<const RowIndex> rows, size_t in_bag_count,
                         std::span<const TreeTask> tasks);

 private:
  [[nodiscard]] std::vector<GradientPair> sum_magnitudes(std::span<const RowIndex> slice_rows,
                                                         std::span<const TreeTask> tasks) const;
  void gather_gradients(std::span<const RowIndex> in_bag_rows, std::span<const TreeTask> tasks);
  void initialise_roots(std::span<const RowIndex> rows, size_t in_bag_count);
  void sample_columns(GrowingTree& tree, Seed seed) const;
  void grow_levels(std::span<const TreeTask> tasks, bool is_replay);
  void set_level_nodes(GrowingTree& tree, std::span<double> scores) const;
  [[nodiscard]] std::vector<std::uint64_t> gather_split_bits(std::vector<size_t>& offsets) const;
  void partition_levels();
  std::array<LevelNode, 2> partition_rows(GrowingTree& tree, const LevelNode& node,
                                          const std::uint64_t* split_bits);

  const GridMatrix& grid_;
  TreeGrowerOptions options_;
  double learning_rate_;
  ReplayLog replay_log_;
  // The buffers below are reused between calls.
  std::vector<GrowingTree> trees_;
  HistogramMessages messages_;
  std::vector<RowIndex> right_rows_;
  std::vector<std::int64_t> right_gradients_;
};

}  // namespace ballast
