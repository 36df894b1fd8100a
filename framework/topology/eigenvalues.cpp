#include <ballast/topology/eigenvalues.hpp>

#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include <cmath>

// Eigen tridiagonalises one column at a time, which is memory-bound. LAPACK is faster, but its
// rounding depends on the processor. Here blocked Householder transformations reduce the matrix to
// band form, and Givens rotations reduce the band to tridiagonal form (Bischof, Lang and Sun, 2000;
// Schwarz, 1968).

namespace ballast {
namespace {

constexpr size_t band_width = panel_width;

/// A column of tiles.
using Panel = std::vector<Tile>;

Tile transpose(const Tile& tile, double factor = 1) {
  Tile result;
  for (size_t i = 0; i < band_width; ++i) {
    for (size_t j = 0; j < band_width; ++j) result(j, i) = factor * tile(i, j);
  }
  return result;
}

Panel transpose_tiles(const Panel& panel, double factor = 1) {
  Panel result;
  result.reserve(panel.size());
  for (const Tile& tile : panel) result.push_back(transpose(tile, factor));
  return result;
}

Tile sum_tile_products(const Panel& left, const Panel& right) {
  Tile sum;
  for (size_t i = 0; i < left.size(); ++i) add_product(left[i], right[i], sum);
  return sum;
}

/// The orthogonal matrix I - U V', a product of Householder reflections.
struct BlockReflector {
  Panel u;
  Panel v;
};

/// The tiles on and below the diagonal of a symmetric matrix.
class TiledMatrix {
 public:
  explicit TiledMatrix(const SparseMatrix& matrix)
      : tiles_per_axis_(ceil_div(matrix.size(), band_width)),
        tiles_(tiles_per_axis_ * (tiles_per_axis_ + 1) / 2) {
    for (size_t row = 0; row < matrix.size(); ++row) {
      for (size_t k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
        if (matrix.columns[k] / band_width <= row / band_width)
          get_entry(row, matrix.columns[k]) = matrix.entries[k];
      }
    }
  }

  double& get_entry(size_t row, size_t column) {
    return get_tile(row / band_width, column / band_width)(row % band_width, column % band_width);
  }

  /// Preserves the eigenvalues. Afterwards only the entries at most `band_width` below the diagonal
  /// are valid.
  void reduce_to_band() {
    for (size_t first_tile = 1; first_tile < tiles_per_axis_; ++first_tile)
      apply_reflector(first_tile, factorise_panel(first_tile));
  }

 private:
  Tile& get_tile(size_t i, size_t j) { return tiles_[i * (i + 1) / 2 + j]; }

  // QR-factorises the panel below the diagonal in tile column `first_tile` - 1. Stores R in its top
  // tile, and returns Q.
  BlockReflector factorise_panel(size_t first_tile) {
    const size_t row_count = (tiles_per_axis_ - first_tile) * band_width;
    const auto get_element = [](auto& matrix, size_t i, size_t j) -> decltype(auto) {
      return matrix(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j));
    };
    Eigen::MatrixXd panel(row_count, band_width);
    for (size_t i = 0; i < row_count; ++i) {
      for (size_t j = 0; j < band_width; ++j)
        get_element(panel, i, j) =
            get_entry(first_tile * band_width + i, (first_tile - 1) * band_width + j);
    }
    const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> qr(panel);
    BlockReflector q{Panel(tiles_per_axis_ - first_tile), Panel(tiles_per_axis_ - first_tile)};
    for (size_t i = 0; i < row_count; ++i) {
      for (size_t j = 0; j < band_width; ++j) {
        if (i <= j) get_tile(first_tile, first_tile - 1)(i, j) = get_element(panel, i, j);
        if (i >= j) q.v[i / band_width](i % band_width, j) = i == j ? 1 : get_element(panel, i, j);
      }
    }
    // U = V T, where T is the triangular factor of Schreiber and Van Loan's compact WY
    // representation.
    const Tile gram = sum_tile_products(transpose_tiles(q.v), q.v);
    Tile triangular_factor;
    for (size_t j = 0; j < band_width; ++j) {
      const double tau = triangular_factor(j, j) = get_element(qr.hCoeffs(), j, 0);
      for (size_t i = 0; i < j; ++i) {
        for (size_t k = i; k < j; ++k)
          triangular_factor(i, j) -= tau * triangular_factor(i, k) * gram(k, j);
      }
    }
    for (size_t i = 0; i < q.v.size(); ++i) add_product(q.v[i], triangular_factor, q.u[i]);
    return q;
  }

  // Returns the product of the trailing submatrix that starts at `first_tile` with `panel`.
  Panel multiply_trailing_submatrix(size_t first_tile, const Panel& panel) {
    const Panel transposed_panel = transpose_tiles(panel);
    Panel sums(panel.size());  // Transposed; accumulates the tiles above the diagonal.
    for (size_t i = 0; i < panel.size(); ++i) {
      Tile sum;
      const Tile* const row = &get_tile(first_tile + i, first_tile);
      for (size_t j = 0; j <= i; ++j) {
        add_product(row[j], panel[j], sum);
        if (j < i) add_product(transposed_panel[i], row[j], sums[j]);
      }
      sums[i] = transpose(sum);
    }
    return transpose_tiles(sums);
  }

  // Replaces the trailing submatrix A by Q' A Q = A - V W' - W V', where W = A U - V U' A U / 2.
  void apply_reflector(size_t first_tile, const BlockReflector& q) {
    Panel w = multiply_trailing_submatrix(first_tile, q.u);
    const Tile correction = sum_tile_products(transpose_tiles(q.u, -0.5), w);
    for (size_t i = 0; i < w.size(); ++i) add_product(q.v[i], correction, w[i]);
    const Panel minus_v = transpose_tiles(q.v, -1);
    const Panel minus_w = transpose_tiles(w, -1);
    for (size_t i = 0; i < w.size(); ++i) {
      Tile* const row = &get_tile(first_tile + i, first_tile);
      for (size_t j = 0; j <= i; ++j) {
        add_product(q.v[i], minus_w[j], row[j]);
        add_product(w[i], minus_v[j], row[j]);
      }
    }
  }

  size_t tiles_per_axis_;
  std::vector<Tile> tiles_;
};

/// Lower band storage of a symmetric matrix, with `band_width` subdiagonals and one more for the
/// bulge.
class BandMatrix {
 public:
  explicit BandMatrix(const SparseMatrix& matrix)
      : size_(matrix.size()), entries_(size_ * leading_dimension) {
    TiledMatrix tiled(matrix);
    tiled.reduce_to_band();
    for (size_t column = 0; column < size_; ++column) {
      for (size_t row = column; row < std::min(size_, column + band_width + 1); ++row)
        get_entry(row, column) = tiled.get_entry(row, column);
    }
  }

  // Bulge chasing: each Givens rotation eliminates an entry and creates fill-in further down, until
  // that leaves the matrix.
  void reduce_to_tridiagonal() {
    constexpr double zero_threshold = 1e-30;
    for (size_t start = 0; start < size_; ++start) {
      for (size_t offset = band_width; offset > 1; --offset) {
        for (size_t row = start + offset, column = start;
             row < size_ && std::abs(get_entry(row, column)) > zero_threshold;
             column = row - 1, row += band_width)
          eliminate_entry(row, column);
      }
    }
  }

  [[nodiscard]] Eigen::VectorXd get_diagonal(size_t offset) const {
    return Eigen::Map<const Eigen::VectorXd, 0, Eigen::InnerStride<leading_dimension>>(
        &entries_[offset], checked_cast<Eigen::Index>(size_ - offset));
  }

 private:
  static constexpr size_t leading_dimension = band_width + 2;

  double& get_entry(size_t row, size_t column) {
    return entries_[column * leading_dimension + row - column];
  }

  void eliminate_entry(size_t row, size_t column) {
    const size_t previous_row = row - 1;
    const double length =
        std::sqrt(get_entry(previous_row, column) * get_entry(previous_row, column) +
                  get_entry(row, column) * get_entry(row, column));
    const double cosine = get_entry(previous_row, column) / length;
    const double sine = get_entry(row, column) / length;
    const auto rotate = [=](double& x, double& y) {
      const double previous_x = x;
      x = cosine * previous_x + sine * y;
      y = cosine * y - sine * previous_x;
    };
    for (size_t j = column; j < previous_row; ++j)
      rotate(get_entry(previous_row, j), get_entry(row, j));
    get_entry(row, column) = 0;
    double upper_entry = get_entry(row, previous_row);
    rotate(get_entry(previous_row, previous_row), get_entry(row, previous_row));
    rotate(upper_entry, get_entry(row, row));
    rotate(get_entry(previous_row, previous_row), upper_entry);
    for (size_t i = row; i < std::min(size_, row + band_width + 1); ++i)
      rotate(get_entry(i, previous_row), get_entry(i, row));
  }

  size_t size_;
  std::vector<double> entries_;
};

}  // namespace

std::vector<double> compute_eigenvalues(const SparseMatrix& matrix) {
  if (matrix.size() == 0) return {};
  BandMatrix band(matrix);
  band.reduce_to_tridiagonal();
  // The spectrum is shifted away from 0, since the QR iteration stalls on a cluster of eigenvalues
  // there.
  constexpr double shift = 2;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(band.get_diagonal(0).array() + shift, band.get_diagonal(1),
                                Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success)
    throw std::runtime_error("the QR iteration did not converge");
  std::vector<double> values;
  for (const double value : solver.eigenvalues()) values.push_back(value - shift);
  return values;
}

}  // namespace ballast
