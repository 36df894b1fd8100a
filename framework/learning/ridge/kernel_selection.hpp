#pragma once

#include <ballast/learning/ridge/kernel_matrix.hpp>
#include <ballast/learning/ridge/ridge_solver.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

struct KernelSelection {
  /// The centred variance of their sum is 1. Empty if all rows are equal.
  std::vector<BlockKernel> kernels;
  double penalty = 1;
  RidgeSolution solution;
  double loss = infinity;  ///< the held-out loss of `solution`
};

/// Minimises the held-out loss of `problem`: selects one of `kinds` for each of `blocks`, then
/// mixes the blocks greedily. The penalty is selected too if `fixed_penalty` is 0. Collective.
KernelSelection select_kernels(const Communicator& communicator,
                               std::span<const ColumnBlock> blocks, const RidgeProblem& problem,
                               std::span<const RidgeKernel> kinds, double fixed_penalty,
                               const ProgressCallback& on_progress);

}  // namespace ballast
