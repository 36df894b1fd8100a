#pragma once

#include <ballast/statistics/permutation.hpp>

namespace ballast {

struct ColumnTestResults {
  /// The fraction of each column's variance that is between classes or, for ordinal labels, its
  /// squared correlation with the label ranks.
  DoubleVector statistics;
  DoubleVector p_values;  ///< Adjusted for multiple testing over all columns.
};

/// Returns the column indices by increasing p-value, then by decreasing statistic.
std::vector<size_t> rank_by_significance(std::span<const double> p_values,
                                         std::span<const double> statistics);

/// Returns a row-major matrix, local columns x permutations, of the statistics under the
/// permutations in `range`, or under the observed labelling without it.
using ColumnStatisticFunction = std::function<DoubleVector(std::optional<Range> range)>;

/// The step-down procedure of `test_columns`, for any statistic of magnitude about 1. Collective.
ColumnTestResults run_step_down_test(const Communicator& communicator, size_t permutation_count,
                                     size_t batch_size,
                                     const ColumnStatisticFunction& compute_local,
                                     const ProgressCallback& on_progress);

/// Tests which columns differ between the classes, with Westfall and Young's step-down max-T
/// procedure. Rejecting at p <= alpha bounds the family-wise error rate by alpha, provided that the
/// null columns have the same joint distribution in all classes.
///
/// Collective. Each rank passes a contiguous range of complete columns, and gets the results for
/// all columns.
ColumnTestResults test_columns(const Communicator& communicator, const Relabellings& relabellings,
                               Matrix local_columns, const ProgressCallback& on_progress = {});

/// The one-sided variant of `test_columns`. The statistic of local column j is its correlation with
/// `local_contrasts[j][class]`. The contrasts must not depend on the assignment of labels to rows.
ColumnTestResults test_column_contrasts(const Communicator& communicator,
                                        const Relabellings& relabellings, Matrix local_columns,
                                        std::span<const DoubleVector> local_contrasts,
                                        const ProgressCallback& on_progress = {});

}  // namespace ballast
