#pragma once

#include <ballast/topology/kernels.hpp>

namespace ballast {

/// The Chebyshev moments v' T_k(A) v of a panel of unit vectors v. Each step of the recurrence
/// gives two of them, since T_(2k) = 2 T_k T_k - T_0 and T_(2k-1) = 2 T_k T_(k-1) - T_1.
class ChebyshevMoments {
 public:
  /// Prepares the moments from 0 to `max_order` of `matrix`, which must outlive this object.
  ChebyshevMoments(const SparseMatrix& matrix, size_t max_order);

  /// Computes the moments of the basis vectors of the rows in [`begin`, `end`), at most
  /// `panel_width`. Step k of a large matrix visits only the rows within k edges of those.
  void compute_for_rows(size_t begin, size_t end);
  /// Computes the moments of `vectors`, which has one entry per row.
  void compute_for_vectors(std::vector<PanelRow> vectors);

  [[nodiscard]] double get_moment(size_t order, size_t lane) const;

 private:
  void apply_step(size_t step, std::span<const Index> rows);
  void apply_steps_to_all_rows(size_t first_step);

  const SparseMatrix& matrix_;
  std::vector<Index> blocked_rows_;
  std::vector<PanelProducts> products_;  // per step
  // These three are all zero between computations.
  std::vector<PanelRow> current_;
  std::vector<PanelRow> previous_;
  std::vector<bool> is_in_support_;
};

}  // namespace ballast
