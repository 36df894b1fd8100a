#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/parallel/partitioning.hpp>

namespace ballast {

/// A feature matrix on a 2-D process grid. Each rank holds one contiguous block of the rows, in one
/// round-robin block of the columns.
class GridMatrix {
 public:
  /// Row blocks consist of whole chunks. Floating-point sums over rows are taken per chunk and then
  /// in chunk order, so they do not depend on the grid's shape.
  static constexpr size_t chunk_count = 256;

  /// `row_block_count` must divide the rank count. With one row block, or a backend that cannot
  /// split, the grid refers to the columns of `matrix`; otherwise it copies them. Collective.
  GridMatrix(const BinnedFeatureMatrix& matrix, size_t row_block_count);

  [[nodiscard]] const BinnedFeatureMatrix& get_matrix() const { return matrix_; }
  /// The ranks with this rank's rows, ordered by column block.
  [[nodiscard]] const Communicator& get_row_peers() const { return row_peers_; }
  /// The ranks with this rank's columns, ordered by row block.
  [[nodiscard]] const Communicator& get_column_peers() const { return column_peers_; }

  [[nodiscard]] Range get_local_chunks() const { return get_block_chunks(column_peers_.rank()); }
  [[nodiscard]] Range get_local_rows() const { return get_chunk_rows(get_local_chunks()); }
  /// The row peers divide the local chunks into consecutive slices, for work that needs no column.
  [[nodiscard]] Range get_slice_chunks(size_t row_peer) const {
    const Range chunks = get_local_chunks();
    return {chunks.begin + chunks.size() * row_peer / row_peers_.size(),
            chunks.begin + chunks.size() * (row_peer + 1) / row_peers_.size()};
  }
  [[nodiscard]] Range get_chunk_rows(Range chunks) const {
    return {matrix_.get_row_count() * chunks.begin / chunk_count,
            matrix_.get_row_count() * chunks.end / chunk_count};
  }

  [[nodiscard]] size_t get_column_block(size_t column) const {
    // A 32-bit division is several times as fast as a 64-bit one.
    return static_cast<std::uint32_t>(column) % static_cast<std::uint32_t>(row_peers_.size());
  }
  [[nodiscard]] bool is_local_column(size_t column) const {
    return get_column_block(column) == row_peers_.rank();
  }
  /// Requires `is_local_column(column)`. The bins are those of the local rows.
  [[nodiscard]] const BinnedFeatureMatrix::Column& get_column(size_t column) const {
    return column_peers_.size() == 1 ? matrix_.get_column(column)
                                     : columns_[column / row_peers_.size()];
  }

 private:
  [[nodiscard]] Range get_block_chunks(size_t row_block) const {
    return {chunk_count * row_block / column_peers_.size(),
            chunk_count * (row_block + 1) / column_peers_.size()};
  }
  void copy_columns();

  const BinnedFeatureMatrix& matrix_;
  Communicator row_peers_;
  Communicator column_peers_;
  std::vector<BinnedFeatureMatrix::Column> columns_;
};

}  // namespace ballast
