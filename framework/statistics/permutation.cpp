#include <ballast/core/error.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/statistics/permutation.hpp>

#include <cmath>

namespace ballast {
namespace {

using RowsByClass = std::vector<std::vector<size_t>>;

// With M(g, h) the mean of a symmetric matrix over class g by class h, the contrast is the sum over
// g < h of M(g, g) + M(h, h) - 2 M(g, h). Returns the contribution of `row`, whose class is `g`.
double compute_contrast_term(std::span<const double> row, size_t g,
                             const RowsByClass& rows_by_class) {
  double term = 0;
  for (size_t h = g; h < rows_by_class.size(); ++h) {
    double sum = 0;
    for (const size_t j : rows_by_class[h]) sum += row[j];
    term += (g == h ? static_cast<double>(rows_by_class.size() - 1) : -2) *
            divide_as_double(sum, rows_by_class[g].size() * rows_by_class[h].size());
  }
  return term;
}

// Computes the contribution of one matrix row to the statistic under one labelling.
using RowTerm = std::function<double(std::span<const double> row, size_t row_index)>;

RowTerm make_contrast_term(Labelling labelling, size_t class_count) {
  RowsByClass rows_by_class(class_count);
  for (size_t i = 0; i < labelling.size(); ++i) rows_by_class[labelling[i]].push_back(i);
  return [rows_by_class = std::move(rows_by_class), labelling = std::move(labelling)](
             std::span<const double> row, size_t i) {
    return compute_contrast_term(row, labelling[i], rows_by_class);
  };
}

// The statistic is -mean(matrix(i, j) * A(i, j)), where A is |y[i] - y[j]|, doubly centred.
RowTerm make_association_term(DoubleVector y) {
  const auto item_count = static_cast<double>(y.size());
  const double total = sum_sequentially(y);
  DoubleVector row_means(y.size());
  double count_below = 0;
  double sum_below = 0;
  for (const Index i : argsort(y)) {
    row_means[i] = ((2 * count_below - item_count) * y[i] + total - 2 * sum_below) / item_count;
    count_below += 1;
    sum_below += y[i];
  }
  const double mean = sum_sequentially(row_means) / item_count;
  return [=, y = std::move(y), row_means = std::move(row_means)](std::span<const double> row,
                                                                 size_t i) {
    double sum = 0;
    for (size_t j = 0; j < row.size(); ++j)
      sum += row[j] * (std::abs(y[i] - y[j]) - row_means[i] - row_means[j] + mean);
    return -sum / (item_count * item_count);
  };
}

// Each rank computes the terms of its local rows; they are all-gathered and summed in row order.
DoubleVector compute_statistics(const DistributedMatrix& matrix, const Relabellings& relabellings,
                                size_t labelling_count,
                                const std::function<Labelling(size_t)>& get_labelling) {
  std::vector<RowTerm> row_terms(labelling_count);
  parallel_for(labelling_count, [&](size_t k) {
    row_terms[k] = relabellings.is_ordinal()
                       ? make_association_term(relabellings.get_label_ranks(get_labelling(k)))
                       : make_contrast_term(get_labelling(k), relabellings.get_class_count());
  });
  DoubleVector terms(matrix.local_rows.size() * labelling_count);
  run_with_progress(matrix.communicator, matrix.local_rows.size(), [&](size_t local_index) {
    const size_t i = matrix.local_rows.begin + local_index;
    for (size_t k = 0; k < labelling_count; ++k)
      terms[local_index * labelling_count + k] = row_terms[k](matrix.get_row(i), i);
  });
  terms = matrix.communicator.all_gather(terms);
  DoubleVector sums(labelling_count);
  for (size_t i = 0; i < matrix.row_count; ++i) {
    for (size_t k = 0; k < labelling_count; ++k) sums[k] += terms[i * labelling_count + k];
  }
  return sums;
}

TestResult test_pairwise_matrix(const Relabellings& relabellings, const DistributedMatrix& matrix,
                                double sign, const ProgressCallback& on_progress) {
  TestResult result{sign * compute_statistics(matrix, relabellings, 1, [&](size_t) {
                             return relabellings.get_observed();
                           }).front()};
  for (size_t first = 0; first < relabellings.size(); first += labelling_batch_size) {
    const size_t labelling_count = std::min(labelling_batch_size, relabellings.size() - first);
    for (const double statistic :
         compute_statistics(matrix, relabellings, labelling_count,
                            [&](size_t k) { return relabellings[first + k]; }))
      result.null_distribution.push_back(sign * statistic);
    if (on_progress) on_progress(divide_as_double(first + labelling_count, relabellings.size()));
  }
  const size_t class_count = relabellings.is_ordinal() ? 2 : relabellings.get_class_count();
  return add_p_value(
      matrix.communicator, std::move(result),
      find_max_finite_magnitude(matrix) * divide_as_double(class_count * (class_count - 1), 2));
}

}  // namespace

double find_max_finite_magnitude(const DistributedMatrix& matrix) {
  ScoredCandidate max_magnitude{0, 0};
  for (const double entry : matrix.local_block.values) {
    if (std::isfinite(entry)) max_magnitude.score = std::max(max_magnitude.score, std::abs(entry));
  }
  matrix.communicator.all_reduce_argmax({&max_magnitude, 1});
  return max_magnitude.score;
}

// Rejects non-finite statistics: comparisons with NaN are false, which would give a p-value of 0.
TestResult add_p_value(const Communicator& communicator, TestResult result, double magnitude) {
  communicator.run_and_sync_errors([&] {
    const auto is_finite = [](double x) { return std::isfinite(x); };
    if (is_finite(result.statistic + magnitude) &&
        std::ranges::all_of(result.null_distribution, is_finite))
      return;
    throw InputError("the test statistic is not finite; rescale the data or reduce 'p'");
  });
  const double threshold = result.statistic - tie_tolerance * magnitude;
  result.p_value = divide_as_double(
      std::ranges::count_if(result.null_distribution, [&](double x) { return x >= threshold; }),
      result.null_distribution.size());
  return result;
}

void cap_infinite_distances(DistributedMatrix& distances) {
  // The cap ignores the labels, and preserves the triangle inequality.
  const double max_finite = find_max_finite_magnitude(distances);
  std::ranges::replace(distances.local_block.values, infinity, max_finite > 0 ? 2 * max_finite : 1);
}

TestResult permutation_test(const Communicator& communicator, const Relabellings& relabellings,
                            const std::function<double(const Labelling&)>& compute_statistic,
                            double magnitude, const ProgressCallback& on_progress) {
  TestResult result;
  communicator.run_and_sync_errors(
      [&] { result.statistic = compute_statistic(relabellings.get_observed()); });
  result.null_distribution =
      compute_replicated_matrix(
          communicator, relabellings.size(),
          [&](size_t index) { return DoubleVector{compute_statistic(relabellings[index])}; },
          on_progress)
          .values;
  return add_p_value(communicator, std::move(result), magnitude);
}

TestResult apply_square_root(TestResult result) {
  result.statistic = std::sqrt(std::max(0.0, result.statistic));
  for (double& value : result.null_distribution) value = std::sqrt(std::max(0.0, value));
  return result;
}

TestResult test_means(const Relabellings& relabellings, const DistributedMatrix& gram,
                      const ProgressCallback& on_progress) {
  return apply_square_root(test_pairwise_matrix(relabellings, gram, 1, on_progress));
}

TestResult test_energy(const Relabellings& relabellings, DistributedMatrix distances,
                       const ProgressCallback& on_progress) {
  cap_infinite_distances(distances);
  return test_pairwise_matrix(relabellings, distances, -1, on_progress);
}

}  // namespace ballast
