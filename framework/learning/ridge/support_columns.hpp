#pragma once

#include <ballast/learning/ridge/kernel_matrix.hpp>

namespace ballast {

/// The thresholds of some columns of a binned feature matrix, and their bins at the support rows of
/// a kernel. Runs of zeros are compressed: each is a 0, followed by its length less 1.
class SupportColumns {
 public:
  /// Collects the columns of `block` from all ranks, in increasing order. Collective.
  static SupportColumns gather(const ColumnBlock& block, std::span<const size_t> rows,
                               std::vector<size_t>& columns);
  static SupportColumns load(const DataTree& tree, size_t row_count, size_t column_count);
  void save(DataTree& tree) const;

  [[nodiscard]] size_t get_row_count() const { return row_count_; }
  [[nodiscard]] size_t get_column_count() const { return threshold_offsets_.size() - 1; }
  [[nodiscard]] std::span<const float> get_thresholds(size_t index) const {
    return {thresholds_.data() + threshold_offsets_[index],
            thresholds_.data() + threshold_offsets_[index + 1]};
  }
  /// Returns the bin of `masses[columns[index]]` for each index.
  [[nodiscard]] std::vector<std::uint8_t> find_bins(std::span<const float> masses,
                                                    std::span<const size_t> columns) const;

  /// Calls `visit(row, bin)` for each nonzero bin of column `index`, in increasing order of rows.
  template <class Visit>
  void for_each_entry(size_t index, const Visit& visit) const {
    const std::uint8_t* const end = bytes_.data() + byte_offsets_[index + 1];
    size_t row = 0;
    for (const std::uint8_t* cursor = bytes_.data() + byte_offsets_[index]; cursor != end;
         ++cursor, ++row) {
      if (*cursor == 0) {
        row += *++cursor;
      } else {
        visit(row, *cursor);
      }
    }
  }

  /// Returns whether each column is dense, approximately as `is_dense_column` does.
  [[nodiscard]] std::vector<bool> find_dense_columns() const;
  void decode_column(size_t index, std::span<std::uint8_t> bins) const;

 private:
  void append_column(std::span<const float> thresholds, std::span<const std::uint8_t> bytes);

  size_t row_count_ = 0;
  std::vector<size_t> threshold_offsets_{0};
  std::vector<float> thresholds_;
  std::vector<size_t> byte_offsets_{0};
  std::vector<std::uint8_t> bytes_;
};

}  // namespace ballast
