#pragma once

#include <ballast/core/numeric.hpp>

#include <span>

// The inner loops of heat maps, kernels and resampling. Results are bit-identical for every SIMD
// width.
namespace ballast::simd {

/// A padded length is a multiple of `lane_count`.
inline constexpr size_t lane_count = 8;

constexpr size_t pad_to_lanes(size_t count) { return ceil_div(count, lane_count) * lane_count; }

/// Sets values[i] = amplitude exp(-(start + i step)^2 / 2); `count` must be padded. The far tails
/// are flushed to 0, so that a product of two values is never subnormal, which is slow.
void evaluate_gaussian(double start, double step, double amplitude, double* values, size_t count);

/// Adds `term_count` outer products to the row-major `matrix`. For each term, `left` has
/// `row_count` values and `right` has `column_count`; both counts must be padded.
void add_outer_products(const double* left, const double* right, size_t term_count,
                        size_t row_count, size_t column_count, double* matrix);

double dot(const double* a, const double* b, size_t count);

/// Returns the sum of (a - b)^2.
double compute_squared_distance(const double* a, const double* b, size_t count);

/// Returns the sum of (sqrt(a + b) - sqrt(c + d))^2.
double compute_squared_root_distance(const double* a, const double* b, const double* c,
                                     const double* d, size_t count);

/// The number of columns that `add_rows` sums in one call.
inline constexpr size_t tile_width = 32;

/// Adds the `rows` of `table` to `sums`, in order. `table` has `tile_width` columns and starts at
/// row index `first_row`.
void add_rows(const double* table, size_t first_row, std::span<const std::uint32_t> rows,
              double* sums);

/// Sets maxima = max(maxima, |sums|) if `should_update_maxima`; then sums += weight * increments.
void update_partial_sums(bool should_update_maxima, double weight, const double* increments,
                         double* sums, double* maxima, size_t count);

}  // namespace ballast::simd
