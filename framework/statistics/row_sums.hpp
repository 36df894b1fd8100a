#pragma once

#include <ballast/statistics/matrix.hpp>

namespace ballast {

/// Row indices in non-decreasing order; repeats are allowed.
using RowIndexList = std::vector<std::uint32_t>;

/// The number of resamples or labellings over which one pass through a matrix is amortised.
inline constexpr size_t resample_batch_size = 128;

/// Returns one row per entry of `row_lists`: the sum of those rows of `matrix`, added in order.
/// This is the hot loop of resampling, so all lists use each tile while it is in the cache. It
/// polls for stop signals, so call it inside `run_and_sync_errors`.
Matrix compute_row_sums(const Matrix& matrix, std::span<const RowIndexList> row_lists);

}  // namespace ballast
