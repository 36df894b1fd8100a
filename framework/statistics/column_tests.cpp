#include <ballast/core/threads.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/statistics/column_tests.hpp>
#include <ballast/statistics/row_sums.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Scales each column to mean 0 and, unless it is constant, sum of squares 1.
void standardise_columns(Matrix& matrix) {
  const auto for_each_entry = [&](const auto& visit) {
    for (size_t i = 0; i < matrix.row_count; ++i) {
      for (size_t j = 0; j < matrix.column_count; ++j)
        visit(matrix.values[i * matrix.column_count + j], j);
    }
  };
  // Values are shifted by the first row before summing, so that a constant column has a variance of
  // exactly 0.
  const DoubleVector first_row(matrix.get_row(0).begin(), matrix.get_row(0).end());
  DoubleVector shifted_sums(matrix.column_count);
  for_each_entry([&](double& entry, size_t j) { shifted_sums[j] += entry -= first_row[j]; });
  DoubleVector norms(matrix.column_count);
  for_each_entry([&](double& entry, size_t j) {
    entry -= divide_as_double(shifted_sums[j], matrix.row_count);
    norms[j] += entry * entry;
  });
  for (double& norm : norms) norm = norm > 0 ? std::sqrt(norm) : 1;
  for_each_entry([&](double& entry, size_t j) { entry /= norms[j]; });
}

using GetLabelling = std::function<Labelling(size_t)>;

// This and `compute_squared_correlations` take standardised columns, and return a row-major matrix
// of columns x labellings.
DoubleVector compute_between_class_variances(const Matrix& standardised, size_t class_count,
                                             size_t labelling_count,
                                             const GetLabelling& get_labelling) {
  std::vector<RowIndexList> row_lists(labelling_count * class_count);
  parallel_for(labelling_count, [&](size_t k) {
    for (std::uint32_t row = 0; const size_t row_class : get_labelling(k))
      row_lists[k * class_count + row_class].push_back(row++);
  });
  const Matrix sums = compute_row_sums(standardised, row_lists);
  DoubleVector statistics_by_column(standardised.column_count * labelling_count);
  for (size_t list_index = 0; list_index < row_lists.size(); ++list_index) {
    for (size_t j = 0; j < sums.column_count; ++j)
      statistics_by_column[j * labelling_count + list_index / class_count] +=
          divide_as_double(sums(list_index, j) * sums(list_index, j), row_lists[list_index].size());
  }
  return statistics_by_column;
}

DoubleVector compute_squared_correlations(const Matrix& standardised,
                                          const Relabellings& relabellings, size_t labelling_count,
                                          const GetLabelling& get_labelling) {
  DoubleVector statistics_by_column(standardised.column_count * labelling_count);
  parallel_for(labelling_count, [&](size_t k) {
    throw_if_stop_requested();
    Matrix labels{standardised.row_count, 1, relabellings.get_label_ranks(get_labelling(k))};
    standardise_columns(labels);
    DoubleVector sums(standardised.column_count);
    for (size_t i = 0; i < standardised.row_count; ++i) {
      const double label = labels.values[i];
      for (size_t j = 0; j < sums.size(); ++j) sums[j] += label * standardised(i, j);
    }
    for (size_t j = 0; j < sums.size(); ++j)
      statistics_by_column[j * labelling_count + k] = sums[j] * sums[j];
  });
  return statistics_by_column;
}

DoubleVector compute_contrast_correlations(const Matrix& standardised,
                                           std::span<const DoubleVector> contrasts,
                                           size_t labelling_count,
                                           const GetLabelling& get_labelling) {
  DoubleVector statistics_by_column(standardised.column_count * labelling_count);
  if (statistics_by_column.empty()) return {};
  parallel_for(labelling_count, [&](size_t k) {
    throw_if_stop_requested();
    Matrix expected{standardised.row_count, standardised.column_count};
    for (const size_t row_class : get_labelling(k)) {
      for (const DoubleVector& contrast : contrasts) expected.values.push_back(contrast[row_class]);
    }
    standardise_columns(expected);
    for (size_t i = 0; i < standardised.row_count; ++i) {
      for (size_t j = 0; j < standardised.column_count; ++j)
        statistics_by_column[j * labelling_count + k] += expected(i, j) * standardised(i, j);
    }
  });
  return statistics_by_column;
}

// Returns a row-major matrix of local columns x labellings.
using ComputeLocalStatistics =
    std::function<DoubleVector(size_t labelling_count, const GetLabelling& get_labelling)>;

// Returns, for each permutation, the statistics of the columns of all ranks.
std::vector<DoubleVector> compute_column_statistics(const Communicator& communicator,
                                                    const ColumnStatisticFunction& compute_local,
                                                    std::optional<Range> range) {
  DoubleVector statistics_by_column;
  communicator.run_and_sync_errors([&] { statistics_by_column = compute_local(range); });
  std::vector<DoubleVector> statistics(range ? range->size() : 1);
  for (size_t i = 0; const double statistic : communicator.all_gather(statistics_by_column))
    statistics[i++ % statistics.size()].push_back(statistic);
  return statistics;
}

ColumnTestResults test_relabelled_columns(const Communicator& communicator,
                                          const Relabellings& relabellings,
                                          const ComputeLocalStatistics& compute_local,
                                          const ProgressCallback& on_progress) {
  // Each class needs its own row sums, so the batch size decreases with the class count.
  const size_t class_count = relabellings.is_ordinal() ? 1 : relabellings.get_class_count();
  const auto compute_batch = [&](std::optional<Range> range) {
    if (!range) return compute_local(1, [&](size_t) { return relabellings.get_observed(); });
    return compute_local(range->size(),
                         [&, first = range->begin](size_t k) { return relabellings[first + k]; });
  };
  return run_step_down_test(
      communicator, relabellings.size(),
      std::clamp<size_t>(8 * resample_batch_size / class_count, 1, resample_batch_size),
      compute_batch, on_progress);
}

}  // namespace

ColumnTestResults run_step_down_test(const Communicator& communicator, size_t permutation_count,
                                     size_t batch_size,
                                     const ColumnStatisticFunction& compute_local,
                                     const ProgressCallback& on_progress) {
  ColumnTestResults results{
      compute_column_statistics(communicator, compute_local, std::nullopt).front()};
  const std::vector<Index> ascending_order = argsort(results.statistics);

  // Each column is compared with the maximum null statistic over itself and the columns with a
  // smaller observed statistic.
  std::vector<size_t> exceedance_counts(ascending_order.size());
  for (size_t first = 0; first < permutation_count; first += batch_size) {
    const size_t end = std::min(first + batch_size, permutation_count);
    for (const DoubleVector& null_statistics :
         compute_column_statistics(communicator, compute_local, Range{first, end})) {
      double max_statistic = -infinity;
      for (const Index j : ascending_order) {
        max_statistic = std::max(max_statistic, null_statistics[j]);
        if (max_statistic >= results.statistics[j] - tie_tolerance) ++exceedance_counts[j];
      }
    }
    if (on_progress) on_progress(divide_as_double(end, permutation_count));
  }

  results.p_values.resize(exceedance_counts.size());
  size_t max_count = 0;
  for (size_t order_index = exceedance_counts.size(); order_index-- > 0;) {
    max_count = std::max(max_count, exceedance_counts[ascending_order[order_index]]);
    results.p_values[ascending_order[order_index]] = divide_as_double(max_count, permutation_count);
  }
  return results;
}

std::vector<size_t> rank_by_significance(std::span<const double> p_values,
                                         std::span<const double> statistics) {
  std::vector<size_t> order = make_iota(p_values.size());
  std::ranges::stable_sort(order, {},
                           [&](size_t j) { return std::pair(p_values[j], -statistics[j]); });
  return order;
}

ColumnTestResults test_columns(const Communicator& communicator, const Relabellings& relabellings,
                               Matrix local_columns, const ProgressCallback& on_progress) {
  standardise_columns(local_columns);
  const auto compute_local = [&](size_t labelling_count, const GetLabelling& get_labelling) {
    return relabellings.is_ordinal()
               ? compute_squared_correlations(local_columns, relabellings, labelling_count,
                                              get_labelling)
               : compute_between_class_variances(local_columns, relabellings.get_class_count(),
                                                 labelling_count, get_labelling);
  };
  return test_relabelled_columns(communicator, relabellings, compute_local, on_progress);
}

ColumnTestResults test_column_contrasts(const Communicator& communicator,
                                        const Relabellings& relabellings, Matrix local_columns,
                                        std::span<const DoubleVector> local_contrasts,
                                        const ProgressCallback& on_progress) {
  standardise_columns(local_columns);
  const auto compute_local = [&](size_t labelling_count, const GetLabelling& get_labelling) {
    return compute_contrast_correlations(local_columns, local_contrasts, labelling_count,
                                         get_labelling);
  };
  return test_relabelled_columns(communicator, relabellings, compute_local, on_progress);
}

}  // namespace ballast
