#include <ballast/core/threads.hpp>
#include <ballast/learning/column_exchange.hpp>
#include <ballast/learning/column_pool.hpp>

#include <algorithm>
#include <cstring>

namespace ballast {

void ColumnPool::load(std::span<const std::span<const size_t>> columns_by_rank) {
  const std::span<const size_t> indices = columns_by_rank[matrix_.get_communicator().rank()];
  const bool is_distributed = columns_by_rank.size() > 1;
  std::vector<BinnedFeatureMatrix::Column> fetched;
  if (is_distributed) {
    std::vector<ColumnRequest> requests;
    requests.reserve(columns_by_rank.size());
    for (const std::span<const size_t> columns : columns_by_rank)
      requests.push_back({columns, {0, matrix_.get_row_count()}});
    fetched = fetch_columns(matrix_, requests);
  }
  if (indices.empty()) return;
  fetched_columns_ = std::move(fetched);
  feature_indices_.assign(indices.begin(), indices.end());
  columns_.clear();
  for (size_t i = 0; i < indices.size(); ++i)
    columns_.push_back(is_distributed ? &fetched_columns_[i] : &matrix_.get_column(indices[i]));
  block_rows_.resize(get_block_count() * matrix_.get_row_count());
  parallel_for(get_block_count(), [&](size_t block_index) { transpose_block(block_index); });
  for (BinnedFeatureMatrix::Column& column : fetched_columns_)
    column.bins = std::vector<std::uint8_t>();
}

// The compiler vectorises the interleaving of 8 columns, which are then copied as one word per row.
void ColumnPool::transpose_block(size_t block_index) {
  constexpr size_t group_width = 8;
  constexpr size_t tile_height = 256;
  const size_t row_count = matrix_.get_row_count();
  std::array<const std::uint8_t*, block_width> bins{};
  for (size_t lane = 0; lane < block_width; ++lane) {
    bins[lane] = columns_[block_index * block_width + lane]->bins.data();
    __builtin_prefetch(bins[lane]);
  }
  std::array<std::uint8_t, tile_height * group_width> tile;
  for (size_t first_row = 0; first_row < row_count; first_row += tile_height) {
    const size_t height = std::min(tile_height, row_count - first_row);
    BlockRow* const output = &block_rows_[block_index * row_count + first_row];
    for (size_t lane = 0; lane < block_width; lane += group_width) {
      for (size_t row = 0; row < height; ++row) {
        for (size_t i = 0; i < group_width; ++i)
          tile[row * group_width + i] = bins[lane + i][first_row + row];
      }
      for (size_t row = 0; row < height; ++row)
        std::memcpy(&output[row].bins[lane], &tile[row * group_width], group_width);
    }
  }
}

}  // namespace ballast
