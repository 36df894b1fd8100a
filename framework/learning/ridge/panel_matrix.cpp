#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/panel_matrix.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

// Subtracts from the tile of `values` at `tile_rows` its products with the rows above it.
void subtract_solved_rows(const PanelMatrix& factor, Range tile_rows, PanelMatrix& values,
                          size_t panel) {
  const size_t first_row = values.get_rows(panel).begin;
  subtract_tile_product(factor.get_data(tile_rows.begin / ridge_panel_width, first_row),
                        values.get_data(panel, first_row), tile_rows.begin - first_row,
                        values.get_data(panel, tile_rows.begin), tile_rows.size());
}

void substitute_forward(const PanelMatrix& factor, size_t panel, DoubleVector& vector) {
  const Range columns = factor.get_columns(panel);
  std::array<double, ridge_panel_width> sums{};
  for (size_t k = 0; k < columns.end; ++k) {
    const double* const row = factor.get_data(panel, k);
    if (k >= columns.begin)
      vector[k] = (vector[k] - sums[k - columns.begin]) / row[k - columns.begin];
    const double value = vector[k];
    for (size_t j = 0; j < ridge_panel_width; ++j) sums[j] += row[j] * value;
  }
}

void substitute_backward(const PanelMatrix& factor, size_t panel, DoubleVector& vector) {
  constexpr size_t lane_count = 4;
  const Range columns = factor.get_columns(panel);
  std::array<double, ridge_panel_width> solved{};
  for (size_t k = columns.end; k-- > 0;) {
    const double* const row = factor.get_data(panel, k);
    std::array<double, lane_count> sums{};
    for (size_t j = 0; j < ridge_panel_width; j += lane_count) {
      for (size_t lane = 0; lane < lane_count; ++lane)
        sums[lane] += row[j + lane] * solved[j + lane];
    }
    vector[k] -= (sums[0] + sums[2]) + (sums[1] + sums[3]);
    if (k >= columns.begin) solved[k - columns.begin] = vector[k] /= row[k - columns.begin];
  }
}

}  // namespace

void PanelMatrix::append_panel(Range rows) {
  const size_t padded_row_count = ceil_div(rows.size(), tile_height_step) * tile_height_step;
  panels_.push_back({rows, CacheAlignedVector<double>(padded_row_count * ridge_panel_width)});
}

PanelMatrix PanelMatrix::make_full(size_t row_count, size_t column_count) {
  PanelMatrix matrix(column_count);
  for (size_t first = 0; first < column_count; first += ridge_panel_width)
    matrix.append_panel({0, row_count});
  return matrix;
}

PanelMatrix PanelMatrix::make_upper(size_t size) {
  return make_block_diagonal(std::array{Range{0, size}});
}

PanelMatrix PanelMatrix::make_lower(size_t size) {
  PanelMatrix matrix(size);
  for (size_t first = 0; first < size; first += ridge_panel_width)
    matrix.append_panel({first, size});
  return matrix;
}

PanelMatrix PanelMatrix::make_block_diagonal(std::span<const Range> blocks) {
  PanelMatrix matrix(blocks.back().end);
  for (size_t first = 0; first < matrix.column_count_; first += ridge_panel_width) {
    const size_t first_row = std::ranges::upper_bound(blocks, first, {}, &Range::end)->begin;
    matrix.append_panel({first_row / ridge_panel_width * ridge_panel_width,
                         std::min(first + ridge_panel_width, matrix.column_count_)});
  }
  return matrix;
}

void substitute_tile(const PanelMatrix& factor, size_t step, PanelMatrix& values, size_t panel) {
  const Range rows = factor.get_columns(step);
  subtract_solved_rows(factor, rows, values, panel);
  solve_tile(factor.get_data(step, rows.begin), values.get_data(panel, rows.begin), rows.size());
}

void factorise_diagonal_tile(PanelMatrix& matrix, size_t step) {
  const Range rows = matrix.get_columns(step);
  double* const tile = matrix.get_data(step, rows.begin);
  std::array<double, ridge_panel_width> min_pivots{};
  for (size_t k = 0; k < rows.size(); ++k)
    min_pivots[k] = std::max(1e-14 * tile[k * ridge_panel_width + k], 1e-100);
  subtract_solved_rows(matrix, rows, matrix, step);
  for (size_t k = 0; k < rows.size(); ++k) {
    double* const row = tile + k * ridge_panel_width;
    row[k] = std::sqrt(std::max(row[k], min_pivots[k]));
    for (size_t j = k + 1; j < rows.size(); ++j) row[j] /= row[k];
    for (size_t i = k + 1; i < rows.size(); ++i) {
      for (size_t j = i; j < rows.size(); ++j) tile[i * ridge_panel_width + j] -= row[i] * row[j];
    }
  }
}

void subtract_product(const PanelMatrix& left, const PanelMatrix& right, PanelMatrix& target) {
  subtract_product(left, right, target, make_iota(target.get_panel_count()));
}

void subtract_product(const PanelMatrix& left, const PanelMatrix& right, PanelMatrix& target,
                      std::span<const size_t> panels) {
  parallel_for(panels.size(), [&](size_t i) {
    const size_t panel = panels[i];
    throw_if_stop_requested();
    const Range rows = target.get_rows(panel);
    for (size_t row = rows.begin; row < rows.end; row += ridge_panel_width) {
      const Range depth = left.get_rows(row / ridge_panel_width).clamp_to(right.get_rows(panel));
      subtract_tile_product(
          left.get_data(row / ridge_panel_width, depth.begin), right.get_data(panel, depth.begin),
          depth.size(), target.get_data(panel, row), std::min(ridge_panel_width, rows.end - row));
    }
  });
}

void factorise_cholesky(PanelMatrix& matrix) {
  // Several panels advance together, so that each earlier panel is read from memory once for all.
  constexpr size_t block_size = 4;
  const size_t panel_count = matrix.get_panel_count();
  for (size_t begin = 0; begin < panel_count; begin += block_size) {
    throw_if_stop_requested();
    const size_t end = std::min(begin + block_size, panel_count);
    for (size_t panel = begin; panel < end; ++panel) {
      for (size_t step = begin; step < panel; ++step) substitute_tile(matrix, step, matrix, panel);
      factorise_diagonal_tile(matrix, panel);
    }
    if (end == panel_count) break;
    parallel_for(panel_count - end, [&](size_t i) {
      for (size_t step = begin; step < end; ++step) substitute_tile(matrix, step, matrix, end + i);
    });
  }
}

void solve_transposed(const PanelMatrix& factor, PanelMatrix& values,
                      std::span<const size_t> panels) {
  parallel_for_ranges(panels.size(), 2, [&](size_t begin, size_t end) {
    throw_if_stop_requested();
    for (size_t step = 0; step < factor.get_panel_count(); ++step) {
      for (const size_t panel : panels.subspan(begin, end - begin)) {
        if (step * ridge_panel_width >= values.get_rows(panel).begin)
          substitute_tile(factor, step, values, panel);
      }
    }
  });
}

void solve_cholesky(const PanelMatrix& factor, std::span<DoubleVector> vectors) {
  parallel_for_ranges(vectors.size(), 16, [&](size_t begin, size_t end) {
    for (size_t panel = 0; panel < factor.get_panel_count(); ++panel) {
      for (size_t i = begin; i < end; ++i) substitute_forward(factor, panel, vectors[i]);
    }
    for (size_t panel = factor.get_panel_count(); panel-- > 0;) {
      for (size_t i = begin; i < end; ++i) substitute_backward(factor, panel, vectors[i]);
    }
  });
}

}  // namespace ballast
