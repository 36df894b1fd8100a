#pragma once

#include <ballast/learning/predictor.hpp>
#include <ballast/learning/ridge/panel_matrix.hpp>

namespace ballast {

/// Weighted least squares on some rows of a training set, which are sorted by group.
struct RidgeProblem {
  std::vector<size_t> rows;
  /// The ranges of `rows` that are held out together: single rows, unless there are several groups.
  std::vector<Range> groups;
  DoubleVector weights;  ///< with mean 1
  /// One vector per output, with one value per row: the regression target or a class indicator of
  /// -1 or 1, less `target_offset` and divided by `target_scale`.
  std::vector<DoubleVector> targets;
  double target_offset = 0;
  double target_scale = 1;

  static RidgeProblem from_rows(const TrainingSet& training_set, std::vector<size_t> rows);
};

/// The function intercept + sum over i of coefficient[i] kernel(support row i, x), for each output.
struct RidgeSolution {
  std::vector<size_t> support_rows;
  std::vector<DoubleVector> coefficients;
  DoubleVector intercepts;
  /// Each target less its prediction by a fit without its group.
  std::vector<DoubleVector> held_out_residuals;

  /// Returns the weighted sum of the squares of `held_out_residuals`.
  [[nodiscard]] double compute_loss(const RidgeProblem& problem) const;
};

/// Minimises the weighted squared error plus `penalty` times the squared norm in the space of
/// `kernel`, which is the upper triangle for `problem.rows`. The intercept has no penalty.
/// Collective; a rank reads only its own panels of `kernel` (see `get_panel_owner`).
RidgeSolution solve_exact_ridge(const Communicator& communicator, PanelMatrix kernel,
                                const RidgeProblem& problem, double penalty);

/// Replaces each of `vectors` by its product with the inverse of a matrix that is zero but for its
/// positive definite diagonal `blocks`. `matrix` holds their upper triangles.
void solve_diagonal_blocks(const PanelMatrix& matrix, std::span<const Range> blocks,
                           std::span<DoubleVector> vectors);

}  // namespace ballast
