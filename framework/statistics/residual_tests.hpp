#pragma once

#include <ballast/statistics/column_tests.hpp>
#include <ballast/statistics/residual_model.hpp>

// Permutation tests for paired, blocked and adjusted designs. The statistic is the partial R^2 of
// the label. Row i of a matrix corresponds to row i of the design. The functions are collective.
namespace ballast {

/// Tests the objects whose scalar products are `gram`.
TestResult test_residual_means(const ResidualModel& model, const DistributedMatrix& gram,
                               const ProgressCallback& on_progress = {});

/// Tests objects without a scalar product. Distances take the role of squared distances, as in
/// `test_energy`.
TestResult test_residual_energy(const ResidualModel& model, DistributedMatrix distances,
                                const ProgressCallback& on_progress = {});

/// The counterpart of `test_columns`.
ColumnTestResults test_residual_columns(const Communicator& communicator,
                                        const ResidualModel& model, Matrix local_columns,
                                        const ProgressCallback& on_progress = {});

}  // namespace ballast
