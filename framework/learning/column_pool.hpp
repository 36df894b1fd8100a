#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/forest_kernels.hpp>

namespace ballast {

/// The columns from which some of a forest's trees sample their splits, stored on one rank in
/// row-major blocks of `block_width` columns.
class ColumnPool {
 public:
  /// Keeps a reference to `matrix`.
  explicit ColumnPool(const BinnedFeatureMatrix& matrix) : matrix_(matrix) {}

  /// Replaces the contents by `columns_by_rank[rank]`, unless that is empty. Its size must be a
  /// multiple of `block_width`. Collective; all ranks must pass the same argument.
  void load(std::span<const std::span<const size_t>> columns_by_rank);

  [[nodiscard]] size_t get_block_count() const { return feature_indices_.size() / block_width; }
  /// Returns the rows of a block.
  [[nodiscard]] const BlockRow* get_block(size_t block_index) const {
    return &block_rows_[block_index * matrix_.get_row_count()];
  }
  /// `position` is the block index times `block_width`, plus the lane.
  [[nodiscard]] size_t get_feature_index(size_t position) const {
    return feature_indices_[position];
  }
  [[nodiscard]] float get_threshold(size_t position, size_t bin) const {
    return columns_[position]->thresholds[bin];
  }

 private:
  void transpose_block(size_t block_index);

  const BinnedFeatureMatrix& matrix_;
  std::vector<size_t> feature_indices_;
  std::vector<const BinnedFeatureMatrix::Column*> columns_;
  std::vector<BinnedFeatureMatrix::Column> fetched_columns_;
  std::vector<BlockRow> block_rows_;
};

}  // namespace ballast
