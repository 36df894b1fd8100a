#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/learning/ridge/ridge_simd.hpp>
#include <ballast/parallel/partitioning.hpp>

// Dense linear algebra in which every sum has a fixed order, so that results do not depend on the
// thread count or the instruction set, as those of a BLAS do. The functions poll for stop requests:
// with several ranks, call them inside `Communicator::run_and_sync_errors`.
namespace ballast {

/// A matrix that is stored as row-major panels of `ridge_panel_width` columns. A panel stores a
/// range of the rows, which starts at a multiple of `ridge_panel_width`; its other entries are zero
/// or unused.
class PanelMatrix {
 public:
  // The entries of a new matrix are zero.
  static PanelMatrix make_full(size_t row_count, size_t column_count);
  static PanelMatrix make_upper(size_t size);
  static PanelMatrix make_lower(size_t size);
  /// Stores the upper triangles of the diagonal `blocks`, which partition the rows.
  static PanelMatrix make_block_diagonal(std::span<const Range> blocks);

  [[nodiscard]] size_t get_column_count() const { return column_count_; }
  [[nodiscard]] size_t get_panel_count() const { return panels_.size(); }
  [[nodiscard]] Range get_rows(size_t panel) const { return panels_[panel].rows; }
  [[nodiscard]] Range get_columns(size_t panel) const {
    return {panel * ridge_panel_width, std::min((panel + 1) * ridge_panel_width, column_count_)};
  }
  /// Returns the entries of `panel` from `row` on.
  template <class Self>
  [[nodiscard]] auto* get_data(this Self& self, size_t panel, size_t row) {
    return self.panels_[panel].values.data() +
           (row - self.panels_[panel].rows.begin) * ridge_panel_width;
  }
  template <class Self>
  [[nodiscard]] auto& operator[](this Self& self, size_t row, size_t column) {
    return self.get_data(column / ridge_panel_width, row)[column % ridge_panel_width];
  }

 private:
  struct Panel {
    Range rows;
    CacheAlignedVector<double> values;
  };

  explicit PanelMatrix(size_t column_count) : column_count_(column_count) {}
  void append_panel(Range rows);

  size_t column_count_;
  std::vector<Panel> panels_;
};

/// Subtracts transpose(`left`) `right` from the stored entries of `target`.
void subtract_product(const PanelMatrix& left, const PanelMatrix& right, PanelMatrix& target);
/// Updates only the `panels` of `target`.
void subtract_product(const PanelMatrix& left, const PanelMatrix& right, PanelMatrix& target,
                      std::span<const size_t> panels);

/// One step of forward substitution: solves tile `step` of `panel` of `values`, given the tiles
/// above it and panel `step` of `factor`.
void substitute_tile(const PanelMatrix& factor, size_t step, PanelMatrix& values, size_t panel);

/// Completes panel `step` of a Cholesky factor, given the tiles above its diagonal tile.
void factorise_diagonal_tile(PanelMatrix& matrix, size_t step);

/// Replaces the upper triangle of a positive definite matrix A by its Cholesky factor U, such that
/// A = transpose(U) U. A pivot that rounding has cancelled is raised to a small positive number.
void factorise_cholesky(PanelMatrix& matrix);

/// Replaces the `panels` of `values` by those of the solution X of transpose(`factor`) X =
/// `values`.
void solve_transposed(const PanelMatrix& factor, PanelMatrix& values,
                      std::span<const size_t> panels);

/// Replaces each of `vectors` by the solution x of transpose(`factor`) `factor` x = that vector.
void solve_cholesky(const PanelMatrix& factor, std::span<DoubleVector> vectors);

}  // namespace ballast
