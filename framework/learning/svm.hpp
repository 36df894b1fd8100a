#pragma once

#include <ballast/learning/linear_models.hpp>
#include <ballast/learning/memory_estimate.hpp>

namespace ballast {

/// If there are several `costs` or `widths`, a grid search with cross-validation on the training
/// items selects them. It reuses the pairwise matrix, which dominates the run time.
struct SvmOptions {
  Kernel::Type kernel_type{};
  DoubleVector widths;  ///< Multiples of the width given by the median heuristic.
  DoubleVector costs;
  size_t fold_count = 0;
};

/// A one-versus-one multiclass support vector machine.
struct SvmModel {
  Kernel kernel;
  double cost = 0;
  std::vector<size_t> support_indices;  ///< Row indices in the training set.
  LinearDecisionFunction
      decision_function;  ///< Takes the kernel values against the support vectors.
};

/// Fits the model with LIBSVM. `pairwise_matrix` holds the kernel's argument (distance or scalar
/// product) for all pairs of training items. Collective; the rank that solves a class pair fetches
/// its submatrix.
SvmModel fit_svm(const TrainingSet& training_set, const DistributedMatrix& pairwise_matrix,
                 const SvmOptions& options);

/// Estimates the memory that `fit_svm` needs in addition to the pairwise matrix.
MemoryEstimate estimate_svm_memory(const DatasetSize& training_size, const SvmOptions& options);

/// Returns each class's vote count plus a tie-breaking term in (-1/2, 1/2) that increases with its
/// summed decision values. `decision_values` is in the order (1, 0), (2, 0), (2, 1), ..., and a
/// positive value is a vote for the first class of the pair.
DoubleVector compute_one_versus_one_scores(std::span<const double> decision_values,
                                           size_t class_count);

/// Throws an InputError in a build without LIBSVM.
void require_libsvm();

}  // namespace ballast
