#pragma once

#include <ballast/core/numeric.hpp>

#include <cstdint>
#include <span>

namespace ballast {

/// The number of columns that `multiply_tile` processes at once.
inline constexpr size_t tile_width = 16;
/// The number of its factors must be a multiple of this.
inline constexpr size_t factor_block_size = 4;

/// Adds to `products[j * tile_width + c]` the sum over rows i of `tile[i * tile_width + c]` times
/// `factors[i * factor_count + j]`. SIMD lanes run across columns, so the bits do not depend on the
/// instruction set or on which columns share a tile.
void multiply_tile(std::span<const float> tile, const float* factors, size_t factor_count,
                   double* products);

/// Returns the dot product of two columns of equal size, summed in an order that does not depend on
/// the instruction set.
double multiply_columns(std::span<const double> a, std::span<const double> b);

/// Adds `factor` times `column` to `sums`, which has the same size.
void add_scaled_column(std::span<double> sums, double factor, std::span<const double> column);

/// Sets bit i of `words` if `bins[i]` is in [`begin`, `end`), and else clears it. It reads 64 bins
/// for each word. Bins and bounds must be below 128.
void mark_bins_in_range(const std::uint8_t* bins, size_t begin, size_t end,
                        std::span<std::uint64_t> words);

}  // namespace ballast
