#pragma once

#include <ballast/learning/binning.hpp>
#include <ballast/parallel/communicator.hpp>

namespace ballast {

/// A binned feature matrix with one row per training item. Values are computed data-parallel on the
/// rank that owns the item, then transposed with an all-to-all, so each column is stored on one
/// rank.
class BinnedFeatureMatrix {
 public:
  struct Column {
    std::vector<float> thresholds;
    /// For each row, the number of thresholds below its value.
    std::vector<std::uint8_t> bins;
    /// For each bin, the mean of its values; 0 if it is empty.
    std::vector<float> bin_means;

    /// Returns the threshold that a row's value exceeds if and only if its bin exceeds `bin`.
    [[nodiscard]] double get_upper_threshold(size_t bin) const {
      return bin < thresholds.size() ? thresholds[bin] : infinity;
    }
  };

  /// Writes the `values` of the new columns for `local_row`. It must be thread-safe.
  using FillRowFunction = std::function<void(size_t local_row, std::span<float> values)>;

  /// Global row indices are assigned in rank order.
  BinnedFeatureMatrix(Communicator communicator, size_t local_row_count, BinningOptions binning);

  /// Appends `new_column_count` columns whose values come from `fill_row`. Collective.
  void append(size_t new_column_count, const FillRowFunction& fill_row);
  /// Returns how many of `new_column_count` columns to append per call to keep the buffers small.
  [[nodiscard]] size_t compute_block_size(size_t new_column_count) const;

  [[nodiscard]] const Communicator& get_communicator() const { return communicator_; }
  [[nodiscard]] size_t get_row_count() const { return row_count_; }
  [[nodiscard]] size_t get_column_count() const { return column_count_; }

  /// Columns are assigned round-robin, so that any subset of the candidates is balanced over the
  /// ranks.
  [[nodiscard]] size_t get_owner_rank(size_t column) const { return column % communicator_.size(); }
  [[nodiscard]] bool is_local_column(size_t column) const {
    return get_owner_rank(column) == communicator_.rank();
  }
  [[nodiscard]] size_t get_local_column_count() const { return local_columns_.size(); }
  /// Requires `is_local_column(column_index)`.
  [[nodiscard]] const Column& get_column(size_t column_index) const {
    return local_columns_[column_index / communicator_.size()];
  }

 private:
  [[nodiscard]] Column bin_column(std::span<const float> values) const;

  Communicator communicator_;
  BinningOptions binning_;
  std::vector<size_t> row_counts_by_rank_;
  size_t row_count_;
  size_t column_count_ = 0;
  std::vector<Column> local_columns_;
  // Reused between blocks: page faults on new buffers cost more than filling them.
  std::vector<float> send_buffer_;
  std::vector<float> receive_buffer_;
};

}  // namespace ballast
