#pragma once

#include <ballast/statistics/matrix.hpp>

// Cholesky's method for small matrices. See ridge/panel_matrix.hpp for large ones.
namespace ballast {

/// Replaces the lower triangle of the positive definite `matrix` by its Cholesky factor.
void factorise_cholesky(Matrix& matrix);

/// Replaces `values` by the solution x of `factor` transpose(`factor`) x = `values`.
void solve_cholesky(const Matrix& factor, std::span<double> values);

}  // namespace ballast
