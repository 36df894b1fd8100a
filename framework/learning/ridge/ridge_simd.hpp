#pragma once

#include <ballast/core/numeric.hpp>

#include <new>
#include <span>
#include <vector>

// The inner loops of ridge regression. Their bits do not depend on the instruction set: byte sums
// are integers, and floating-point lanes run across the columns of a tile.
namespace ballast {

/// Aligns to cache lines, so that no vector load spans two.
template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  [[nodiscard]] T* allocate(size_t count) const {
    return static_cast<T*>(::operator new(count * sizeof(T), alignment));
  }
  void deallocate(T* data, size_t /*count*/) const { ::operator delete(data, alignment); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using CacheAlignedVector = std::vector<T, CacheLineAllocator<T>>;

/// The row length of a tile, and of a panel of tiles.
inline constexpr size_t ridge_panel_width = 32;
/// `subtract_tile_product` rounds its `tile_height` up to a multiple of this.
inline constexpr size_t tile_height_step = 4;

/// Subtracts from `tile[i][j]` the sum over k < `depth` of `left[k][i] * right[k][j]`.
void subtract_tile_product(const double* left, const double* right, size_t depth, double* tile,
                           size_t tile_height);

/// Replaces `tile` by the solution X of transpose(`upper`) X = `tile`; `upper` is triangular.
void solve_tile(const double* upper, double* tile, size_t tile_height);

enum class PairOperation : std::uint8_t { product, minimum };

/// The length of a row of bytes must be a multiple of this.
inline constexpr size_t byte_row_alignment = 64;

/// A row-major matrix of bytes.
struct ByteRows {
  const std::uint8_t* data;
  size_t row_count;
};

/// Adds to `sums[i * right.row_count + j]` the sum of `operation` over the `width` columns of row i
/// of `left` and row j of `right`.
void add_byte_pair_sums(PairOperation operation, ByteRows left, ByteRows right, size_t width,
                        double* sums);

/// Sets `bins[j]` to the number of `thresholds` in [`offsets[j]`, `offsets[j + 1]`) that are below
/// `masses[columns[j]]`.
void find_column_bins(std::span<const float> thresholds, const size_t* offsets, const float* masses,
                      std::span<const size_t> columns, std::uint8_t* bins);

}  // namespace ballast
