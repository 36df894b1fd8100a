#pragma once

// The split search of extremely randomised trees, vectorised over columns.

#include <ballast/core/numeric.hpp>

#include <array>
#include <span>

namespace ballast {

inline constexpr size_t block_width = 64;

/// One row's bins in a block of columns: one cache line.
struct alignas(block_width) BlockRow {
  std::array<std::uint8_t, block_width> bins;
};

/// Consecutive rows of a node that have equal targets and weights.
struct RowRun {
  static constexpr size_t max_size = 255;  ///< The rows are counted in one byte.

  std::uint32_t size = 0;
  float weight = 0;  ///< Of one row, as is `value`.
  float value = 0;   ///< The weight times the target of the run's output.
  bool ends_output = false;
  float output_total = 0;  ///< If `ends_output`, the sum of the values of the output's rows.
};

/// The rows of a node, ordered by output, and the runs that partition them.
struct RunEncodedRows {
  std::span<const std::uint32_t> rows;
  std::span<const RowRun> runs;
  float total_weight = 0;
  float unsplit_score = 0;  ///< The sum over the outputs of `output_total`^2 / `total_weight`.
  float min_child_weight = 0;
};

struct BlockSplit {
  /// The reduction of the weighted sum of squared errors; negative if no split is allowed.
  float gain = -1;
  size_t lane = 0;
  std::uint8_t bin = 0;  ///< Rows with a greater bin go to the right child.
  size_t tried_column_count = 0;
};

/// Returns the best of one random split for each of up to `max_column_count` columns of `block`
/// that vary among the rows of `node`. Lane i splits its range of bins at the fraction
/// `fractions[i]` / 2^16. `random_bits` selects the columns and breaks ties.
BlockSplit find_block_split(const BlockRow* block, const RunEncodedRows& node,
                            const std::uint16_t* fractions, size_t max_column_count,
                            std::uint32_t random_bits);

}  // namespace ballast
