#pragma once

#include <ballast/topology/kernels.hpp>

namespace ballast {

/// Returns the eigenvalues of the symmetric `matrix` in increasing order. They must lie in [-1, 1].
std::vector<double> compute_eigenvalues(const SparseMatrix& matrix);

}  // namespace ballast
