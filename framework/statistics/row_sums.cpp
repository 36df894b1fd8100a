#include <ballast/core/threads.hpp>
#include <ballast/representations/simd.hpp>
#include <ballast/statistics/row_sums.hpp>

#include <algorithm>
#include <array>

namespace ballast {

Matrix compute_row_sums(const Matrix& matrix, std::span<const RowIndexList> row_lists) {
  using simd::tile_width;
  constexpr size_t tile_height = 128;
  Matrix sums{row_lists.size(), matrix.column_count,
              DoubleVector(row_lists.size() * matrix.column_count)};
  // For each block of rows, the sublist of each row list that lies in it.
  const size_t row_block_count = ceil_div(matrix.row_count, tile_height);
  std::vector<std::span<const std::uint32_t>> sublists(row_block_count * row_lists.size());
  parallel_for(row_lists.size(), [&](size_t k) {
    auto begin = row_lists[k].begin();
    for (size_t row_block = 0; row_block < row_block_count; ++row_block) {
      const auto end = std::find_if(begin, row_lists[k].end(), [&](size_t row) {
        return row >= (row_block + 1) * tile_height;
      });
      sublists[row_block * row_lists.size() + k] = {std::exchange(begin, end), end};
    }
  });
  parallel_for_ranges(matrix.column_count, tile_width, [&](size_t first_column, size_t end_column) {
    const size_t width = end_column - first_column;
    // Aligned, because a vector load that spans two cache lines costs twice as much.
    alignas(64) std::array<double, tile_height * tile_width> tile{};
    DoubleVector tile_sums(row_lists.size() * tile_width);

    for (size_t first_row = 0; first_row < matrix.row_count; first_row += tile_height) {
      throw_if_stop_requested();
      const size_t end = std::min(first_row + tile_height, matrix.row_count);
      for (size_t row = first_row; row < end; ++row)
        std::copy_n(&matrix.get_row(row)[first_column], width,
                    &tile[(row - first_row) * tile_width]);
      for (size_t k = 0; k < row_lists.size(); ++k) {
        const size_t index = first_row / tile_height * row_lists.size() + k;
        // Each list is a separate stream, and there are too many for the hardware prefetcher.
        const auto later_sublist = sublists[std::min(index + 4, sublists.size() - 1)];
        for (size_t i = 0; i < later_sublist.size(); i += 16) __builtin_prefetch(&later_sublist[i]);
        const auto sublist = sublists[index];
        if (!sublist.empty())
          simd::add_rows(tile.data(), first_row, sublist, &tile_sums[k * tile_width]);
      }
    }
    for (size_t k = 0; k < row_lists.size(); ++k)
      std::copy_n(&tile_sums[k * tile_width], width,
                  &sums.values[k * matrix.column_count + first_column]);
  });
  return sums;
}

}  // namespace ballast
