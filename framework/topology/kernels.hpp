#pragma once

#include <ballast/measure/measure.hpp>
#include <ballast/measure/sorting.hpp>

#include <array>

namespace ballast {

// SIMD kernels. Lanes hold independent results and fused multiply-add is not used, so results are
// bit-identical on every instruction set.

/// The number of columns that the kernels process together.
inline constexpr size_t panel_width = 8;

/// A symmetric matrix, zero-padded to a multiple of `panel_width`.
struct DenseMatrix {
  explicit DenseMatrix(size_t row_count)
      : size(row_count),
        stride(panel_width * ceil_div(row_count, panel_width)),
        entries(stride * stride) {}

  double& operator()(size_t row, size_t column) { return entries[row * stride + column]; }
  double operator()(size_t row, size_t column) const { return entries[row * stride + column]; }

  size_t size;
  size_t stride;
  std::vector<double> entries;
};

/// A symmetric matrix in compressed sparse row (CSR) format.
struct SparseMatrix {
  std::vector<size_t> row_offsets;
  std::vector<Index> columns;
  std::vector<double> entries;

  [[nodiscard]] size_t size() const { return row_offsets.size() - 1; }
};

/// Returns the product of `a` and `b`, which must commute. The product is then symmetric, so only
/// its lower triangle is computed.
DenseMatrix multiply_commuting(const DenseMatrix& a, const DenseMatrix& b);

/// One entry of each vector of a panel; occupies one cache line.
struct alignas(64) PanelRow {
  std::array<double, panel_width> lanes{};
};

/// A square block of a matrix.
struct alignas(64) Tile {
  double& operator()(size_t row, size_t column) { return entries[row * panel_width + column]; }
  double operator()(size_t row, size_t column) const { return entries[row * panel_width + column]; }

  std::array<double, panel_width * panel_width> entries{};
};

/// sum += a b
void add_product(const Tile& a, const Tile& b, Tile& sum);

/// Scalar products for each vector of a panel.
struct PanelProducts {
  PanelRow cross_products;
  PanelRow squared_norms;
};

/// Applies one step of the Chebyshev recurrence to `rows` of a panel of vectors: previous = factor
/// * matrix * current - previous. Adds the contributions of these rows to dot(previous, current)
/// and dot(previous, previous) to `products`.
void apply_chebyshev_step(const SparseMatrix& matrix, std::span<const Index> rows, double factor,
                          const PanelRow* current, PanelRow* previous, PanelProducts& products);

/// Writes to `smallest` the smallest squared distances from each query of a panel to the points
/// `candidate_indices` of `cloud`: one column per query, in increasing order. `queries` has one row
/// per axis.
void find_smallest_squared_distances(std::span<const double> queries, const Measure& cloud,
                                     std::span<const Index> candidate_indices,
                                     std::span<double> smallest);

/// Adds to `min_distances` and `max_distances` the squared minimum and maximum distances from each
/// of `coordinates` to the interval [`low`, `high`].
void add_interval_distances(std::span<const double> coordinates, double low, double high,
                            double* min_distances, double* max_distances);

size_t count_at_most(std::span<const double> values, double bound);

/// Returns the largest absolute value, or NaN if `values` contains NaN.
double compute_max_magnitude(std::span<const double> values);

/// Writes to `masks` one bit for each of the left, upper left, upper and upper right neighbours of
/// each pixel of `row`, which is set if that neighbour is at most the pixel. Reads one element
/// beyond each end of `previous_row`, and one before `row`.
void compare_earlier_neighbours(const double* row, const double* previous_row,
                                std::span<std::uint8_t> masks);

}  // namespace ballast
