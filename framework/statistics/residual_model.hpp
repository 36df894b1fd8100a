#pragma once

#include <ballast/statistics/block_permutations.hpp>

namespace ballast {

/// The linear model of Freedman and Lane's permutation test: a response is averaged by unit, and
/// regressed on the blocks, the nuisance variables and the label. Permuting the residuals of the
/// model without the label is equivalent to permuting the rows of the design matrix. All vectors
/// have one entry per unit.
class ResidualModel {
 public:
  /// Enumerates the permutations if there are at most 8 * (`permutation_count` + 1).
  /// Throws an InputError if the blocks and the nuisance variables determine the label, or leave no
  /// residual degree of freedom.
  ResidualModel(const StudyDesign& design, size_t permutation_count, Seed seed);

  [[nodiscard]] const BlockPermutations& get_permutations() const { return permutations_; }
  [[nodiscard]] const DesignUnits& get_units() const { return permutations_.get_units(); }
  /// Returns an orthonormal basis of the design matrix, which is orthogonal to the blocks. The
  /// first `get_nuisance_rank()` vectors span the nuisance variables.
  [[nodiscard]] const std::vector<DoubleVector>& get_basis() const { return basis_; }
  [[nodiscard]] size_t get_nuisance_rank() const { return nuisance_rank_; }

  /// Replaces `values` by their residuals from the blocks and the nuisance variables.
  void residualise(DoubleVector& values) const;
  /// Returns those residuals, scaled to norm 1; all zeros if they are only rounding errors.
  [[nodiscard]] DoubleVector compute_normalised_residuals(DoubleVector values) const;

  /// Returns the partial R^2 of the label, for residuals with the sum of squares `total`.
  /// `sums_of_squares` has their squared projection onto each permuted basis vector.
  [[nodiscard]] double compute_partial_r_squared(std::span<const double> sums_of_squares,
                                                 double total) const;

 private:
  void subtract_projections(DoubleVector& values, size_t vector_count) const;
  [[nodiscard]] DoubleVector orthonormalise(DoubleVector values, size_t vector_count) const;
  void extend_basis(const DoubleVector& row_values);

  BlockPermutations permutations_;
  std::vector<DoubleVector> basis_;
  size_t nuisance_rank_ = 0;
};

}  // namespace ballast
