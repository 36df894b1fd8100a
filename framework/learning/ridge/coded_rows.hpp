#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/learning/ridge/ridge_simd.hpp>
#include <ballast/parallel/partitioning.hpp>

#include <cstring>
#include <functional>

namespace ballast {

/// The minimum number of codes for each nonzero code in a sparse column.
inline constexpr size_t min_sparsity = 12;

/// Returns whether a column is stored densely: whether SIMD over all pairs of its `codes` is faster
/// than a loop over the nonzero pairs. The choice changes no result.
bool is_dense_column(std::span<const std::uint8_t> codes);

/// Calls `visit(index)` for each nonzero entry of `codes`, in increasing order.
template <class Visit>
void for_each_nonzero(std::span<const std::uint8_t> codes, const Visit& visit) {
  for (size_t first = 0; first < codes.size(); first += sizeof(std::uint64_t)) {
    std::uint64_t word = 1;
    if (first + sizeof(word) <= codes.size()) std::memcpy(&word, &codes[first], sizeof(word));
    if (word == 0) continue;
    for (size_t i = first; i < std::min(first + sizeof(word), codes.size()); ++i) {
      if (codes[i] != 0) visit(i);
    }
  }
}

/// A matrix of one-byte codes, with dense and sparse columns, for exact sums over pairs of rows.
class CodedRows {
 public:
  /// Writes all `codes` of `column`.
  using FillColumnFunction = std::function<void(size_t column, std::span<std::uint8_t> codes)>;

  /// `is_dense` has one entry per column.
  CodedRows(size_t row_count, const std::vector<bool>& is_dense,
            const FillColumnFunction& fill_column);

  /// A single row, which cannot be a support.
  CodedRows(const std::vector<bool>& is_dense, std::span<const std::uint8_t> codes);

  /// Returns the sum of each row.
  [[nodiscard]] const DoubleVector& get_totals() const { return totals_; }

  /// Returns the sums of `operation` over the columns, for each of `rows` with each of the first
  /// `support_count` rows of `support`, in row-major order. Both must have the same `is_dense`.
  [[nodiscard]] DoubleVector compute_pair_sums(PairOperation operation, Range rows,
                                               const CodedRows& support,
                                               size_t support_count) const;

 private:
  struct Entry {
    std::uint32_t index;
    std::uint8_t code;
  };
  /// The nonzero entries of the sparse columns, by row or by column.
  struct SparseLists {
    std::vector<size_t> offsets;
    std::vector<Entry> entries;

    [[nodiscard]] std::span<const Entry> get_list(size_t index) const {
      return {entries.data() + offsets[index], entries.data() + offsets[index + 1]};
    }
  };

  void fill_dense_columns(std::span<const size_t> columns, const FillColumnFunction& fill_column);
  void fill_sparse_columns(std::span<const size_t> columns, const FillColumnFunction& fill_column);

  DoubleVector totals_;
  size_t dense_width_ = 0;
  CacheAlignedVector<std::uint8_t> dense_codes_;  // row-major
  SparseLists sparse_rows_;
  SparseLists sparse_columns_;
};

}  // namespace ballast
