#include <ballast/core/threads.hpp>
#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/column_binning.hpp>
#include <ballast/parallel/collectives.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {

BinnedFeatureMatrix::BinnedFeatureMatrix(Communicator communicator, size_t local_row_count,
                                         BinningOptions binning)
    : communicator_(std::move(communicator)),
      binning_(std::move(binning)),
      row_counts_by_rank_(communicator_.all_gather(std::vector{local_row_count})),
      row_count_(std::reduce(row_counts_by_rank_.begin(), row_counts_by_rank_.end())) {}

size_t BinnedFeatureMatrix::compute_block_size(size_t new_column_count) const {
  // Each block revisits every item, so the block size grows with the matrix. At 1/16 of the
  // columns, the float send and receive buffers take half the memory of the binned matrix.
  constexpr size_t min_block_entry_count = size_t{1} << 22;
  const size_t max_local_row_count = std::max<size_t>(1, std::ranges::max(row_counts_by_rank_));
  return std::max({min_block_entry_count / max_local_row_count, ceil_div(new_column_count, 16),
                   communicator_.size()});
}

void BinnedFeatureMatrix::append(size_t new_column_count, const FillRowFunction& fill_row) {
  check_stop_request(communicator_);
  // The send buffer is ordered by owner rank, then column, then row.
  const size_t local_row_count = row_counts_by_rank_[communicator_.rank()];
  std::vector<size_t> send_counts(communicator_.size());
  for (size_t c = 0; c < new_column_count; ++c)
    send_counts[get_owner_rank(column_count_ + c)] += local_row_count;
  std::vector<size_t> next_offsets(communicator_.size());
  std::exclusive_scan(send_counts.begin(), send_counts.end(), next_offsets.begin(), size_t{0});
  std::vector<size_t> column_offsets(new_column_count);
  size_t received_column_count = 0;
  for (size_t c = 0; c < new_column_count; ++c) {
    size_t& offset = next_offsets[get_owner_rank(column_count_ + c)];
    column_offsets[c] = std::exchange(offset, offset + local_row_count);
    received_column_count += is_local_column(column_count_ + c) ? 1 : 0;
  }

  send_buffer_.resize(new_column_count * local_row_count);
  // A tile of 16 rows fills one cache line per column. With few rows, smaller tiles keep all
  // threads busy.
  const size_t tile_height = std::clamp<size_t>(local_row_count / (4 * get_thread_count()), 1, 16);
  parallel_for_ranges(local_row_count, tile_height, [&](size_t begin, size_t end) {
    std::vector<float> tile((end - begin) * new_column_count);
    for (size_t row = begin; row < end; ++row)
      fill_row(row, {&tile[(row - begin) * new_column_count], new_column_count});
    for (size_t c = 0; c < new_column_count; ++c) {
      for (size_t row = begin; row < end; ++row)
        send_buffer_[column_offsets[c] + row] = tile[(row - begin) * new_column_count + c];
    }
  });
  const bool is_distributed = communicator_.size() > 1;
  if (is_distributed) communicator_.all_to_all<float>(send_buffer_, send_counts, receive_buffer_);

  const size_t first_new_column = local_columns_.size();
  local_columns_.resize(first_new_column + received_column_count);
  parallel_for_ranges(received_column_count, 16, [&](size_t begin, size_t end) {
    std::vector<float> values(is_distributed ? row_count_ : 0);
    for (size_t c = begin; c < end; ++c) {
      if (!is_distributed) {
        local_columns_[first_new_column + c] =
            bin_column(std::span(send_buffer_).subspan(c * row_count_, row_count_));
        continue;
      }
      size_t row_offset = 0;
      for (const size_t rank_row_count : row_counts_by_rank_) {
        std::copy_n(
            receive_buffer_.data() + row_offset * received_column_count + c * rank_row_count,
            rank_row_count, values.data() + row_offset);
        row_offset += rank_row_count;
      }
      local_columns_[first_new_column + c] = bin_column(values);
    }
  });
  column_count_ += new_column_count;
}

BinnedFeatureMatrix::Column BinnedFeatureMatrix::bin_column(std::span<const float> values) const {
  return bin_values(values, binning_);
}

}  // namespace ballast
