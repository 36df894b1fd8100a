#pragma once

#include <ballast/formats/hdf5/group.hpp>

namespace ballast::hdf5 {

/// Reads some columns of an AnnData matrix: a dense array, or a sparse group in CSR or CSC format.
/// It holds only index arrays, so the memory of a read is that of the requested rows. Thread-safe.
class AnnDataMatrix {
 public:
  /// The matrix at `path` must have `shape`. `columns` are distinct column indices.
  AnnDataMatrix(const Group& root, const std::string& path, const Shape& shape,
                std::vector<size_t> columns);

  /// A row to read, and the zero-initialised storage for its value in each of `columns`.
  struct RowRequest {
    size_t row = 0;
    double* values = nullptr;
  };
  /// The rows of `requests` are increasing.
  void read_rows(std::span<const RowRequest> requests) const;

 private:
  enum class Layout { dense, csr, csc };

  // Consecutive entries of one column of a CSC matrix, with the range of their row indices.
  struct ColumnBlock {
    size_t axis = 0;
    size_t begin = 0;
    size_t end = 0;
    size_t min_row = 0;
    size_t max_row = 0;
  };

  void read_offsets(size_t expected_count);
  void index_column_blocks();
  [[nodiscard]] size_t get_row_offset(size_t row) const;
  [[nodiscard]] DoubleVector read_entries(const char* array, size_t begin, size_t end) const;
  [[nodiscard]] std::vector<size_t> read_indices(size_t begin, size_t end, size_t bound) const;
  void read_row_run(std::span<const RowRequest> requests) const;
  void read_column_blocks(std::span<const RowRequest> requests) const;

  Group root_;
  std::string path_;
  size_t row_count_;
  size_t column_count_;
  std::vector<size_t> columns_;
  Layout layout_ = Layout::dense;
  std::vector<size_t> offsets_;         // `indptr`
  std::vector<size_t> axis_by_column_;  // the position in `columns_`, or its size
  std::vector<ColumnBlock> column_blocks_;
};

}  // namespace ballast::hdf5
