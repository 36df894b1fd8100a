#pragma once

#include <ballast/learning/memory_estimate.hpp>
#include <ballast/learning/ridge/ridge_model.hpp>

namespace ballast {

struct RidgeOptions {
  /// The candidates for each block of columns.
  std::vector<RidgeKernel> kernels{RidgeKernel::linear, RidgeKernel::intersection,
                                   RidgeKernel::laplacian};
  /// Relative to a kernel of variance 1 and a sum of squared errors; 0 selects it.
  double penalty = 0;
  /// With more rows, the fit uses the Nystrom method with `landmark_count` random rows.
  size_t max_exact_row_count = 5000;
  size_t landmark_count = 1500;
  /// The size of the sample of rows on which the kernels and the penalty are selected.
  size_t selection_row_count = 800;
};

struct RidgeFit {
  RidgeFunction function;
  /// Rows x outputs: the calibrated raw scores of a fit without the row, or without its group.
  DoubleVector held_out_scores;
  size_t candidate_kernel_count = 1;  ///< over all blocks
};

/// Returns the block of each of `regions`. Counts of categories are sparse and small, so they get
/// another kernel than the other masses, which would dominate a common distance. So do the few
/// columns of the covariates among `channels`.
std::vector<size_t> assign_ridge_blocks(std::span<const Region> regions, const Channels& channels);

/// Fits ridge regression on the first columns of `matrix`, one for each entry of `column_blocks`.
/// Each block gets its own kernel. Collective; every rank gets the same result.
RidgeFit fit_ridge_function(const BinnedFeatureMatrix& matrix,
                            std::span<const size_t> column_blocks, const TrainingSet& training_set,
                            const RidgeOptions& options);

/// Tests whether the held-out scores of `fit` are better than chance. They also selected the
/// kernel, so the p-value has a Bonferroni correction.
ChanceTest test_ridge_fit(const RidgeFit& fit, const TrainingSet& training_set);

/// Returns the memory of `fit_ridge_function` and of its result, without that of the matrix.
MemoryEstimate estimate_ridge_memory(const RidgeOptions& options, size_t row_count,
                                     size_t column_count, size_t class_count);

}  // namespace ballast
