#pragma once

#include <ballast/learning/ridge/kernel_matrix.hpp>
#include <ballast/learning/ridge/ridge_solver.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

/// Like `solve_exact_ridge`, but the support is only `landmark_rows` (the Nystrom method), so time
/// and memory are linear in the rows, which are partitioned among the ranks. Collective.
RidgeSolution solve_nystrom_ridge(const Communicator& communicator,
                                  std::span<const BlockKernel> kernels, const RidgeProblem& problem,
                                  std::span<const size_t> landmark_rows, double penalty,
                                  const ProgressCallback& on_progress);

}  // namespace ballast
