#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/kernel_term.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {

/// An item's total, its sums of minima and kernels with each support row, and its scores.
struct KernelTerm::Comparison {
  double total = 0;
  DoubleVector minimum_sums;
  DoubleVector kernel;
  DoubleVector scores;
};

/// The difference between the scores of two items, as a linear function of the differences between
/// their totals and between their sums of minima.
struct KernelTerm::Linearisation {
  double total_slope = 0;
  DoubleVector minimum_slopes;
};

namespace {

constexpr size_t importance_sample_size = 32;
using SampleValues = std::array<float, importance_sample_size>;

// Sets `curves`, for each bin b and each sampled item, to the sum over the support rows of their
// `slopes` times the minimum of b and their bin in column `index`.
void compute_minimum_curves(const SupportColumns& support, size_t index,
                            std::span<const SampleValues> slopes,
                            std::vector<SampleValues>& curves) {
  const auto add = [](SampleValues& sums, const SampleValues values) {
    for (size_t s = 0; s < importance_sample_size; ++s) sums[s] += values[s];
  };
  curves.assign(support.get_thresholds(index).size() + 1, {});
  support.for_each_entry(index,
                         [&](size_t row, std::uint8_t bin) { add(curves[bin], slopes[row]); });
  for (size_t bin = curves.size() - 1; bin > 1; --bin) add(curves[bin - 1], curves[bin]);
  for (size_t bin = 1; bin < curves.size(); ++bin) add(curves[bin], curves[bin - 1]);
}

}  // namespace

KernelTerm::KernelTerm(std::vector<size_t> column_indices, KernelFunction function,
                       SupportColumns support, DoubleVector coefficients)
    : columns(std::move(column_indices)),
      function_(function),
      support_(std::move(support)),
      coefficients_(std::move(coefficients)),
      is_dense_(support_.find_dense_columns()),
      support_codes_(support_.get_row_count(), is_dense_,
                     [&](size_t index, std::span<std::uint8_t> bins) {
                       support_.decode_column(index, bins);
                     }) {}

KernelTerm KernelTerm::from_solution(const BlockKernel& kernel, const RidgeSolution& solution) {
  DoubleVector coefficients;
  for (size_t i = 0; i < solution.support_rows.size(); ++i) {
    for (const DoubleVector& output : solution.coefficients)
      coefficients.push_back(kernel.function.weight * output[i]);
  }
  std::vector<size_t> columns;
  SupportColumns support = SupportColumns::gather(*kernel.block, solution.support_rows, columns);
  return {std::move(columns),
          {kernel.function.kind, kernel.function.rate},
          std::move(support),
          std::move(coefficients)};
}

KernelTerm::Bins KernelTerm::compute_median_bins() const {
  Bins medians(columns.size());
  std::vector<size_t> counts;
  for (size_t j = 0; j < medians.size(); ++j) {
    counts.assign(support_.get_thresholds(j).size() + 1, 0);
    support_.for_each_entry(j, [&](size_t /*row*/, std::uint8_t bin) { ++counts[bin]; });
    size_t median = counts.size() - 1;
    for (size_t count = counts[median]; median > 0 && 2 * count <= support_.get_row_count();)
      count += counts[--median];
    medians[j] = static_cast<std::uint8_t>(median);
  }
  return medians;
}

KernelTerm::Comparison KernelTerm::compare_with_support(const Bins& bins) const {
  const size_t row_count = support_.get_row_count();
  const size_t output_count = get_output_count();
  const CodedRows codes(is_dense_, bins);
  Comparison result{
      codes.get_totals()[0],
      codes.compute_pair_sums(PairOperation::minimum, {0, 1}, support_codes_, row_count),
      DoubleVector(row_count), DoubleVector(output_count)};
  function_.add_values(result.minimum_sums.data(), result.total, support_codes_.get_totals(),
                       result.kernel.data());
  for (size_t i = 0; i < row_count; ++i) {
    for (size_t k = 0; k < output_count; ++k)
      result.scores[k] += coefficients_[i * output_count + k] * result.kernel[i];
  }
  return result;
}

KernelTerm::Linearisation KernelTerm::linearise(const Comparison& item, const Comparison& reference,
                                                size_t output) const {
  const auto get_normaliser = [](double total) { return 1 / std::sqrt(std::max(total, 1.0)); };
  const size_t output_count = get_output_count();
  const double total_change = item.total - reference.total;
  Linearisation result;
  for (size_t i = 0; i < item.kernel.size(); ++i) {
    const double coefficient = coefficients_[i * output_count + output];
    if (function_.kind == RidgeKernel::laplacian) {
      const double distance_change =
          total_change - 2 * (item.minimum_sums[i] - reference.minimum_sums[i]);
      const double slope = distance_change == 0
                               ? -function_.rate * item.kernel[i]
                               : (item.kernel[i] - reference.kernel[i]) / distance_change;
      result.total_slope += coefficient * slope;
      result.minimum_slopes.push_back(-2 * coefficient * slope);
      continue;
    }
    const double factor = coefficient * get_normaliser(support_codes_.get_totals()[i]);
    result.minimum_slopes.push_back(factor * get_normaliser(item.total));
    if (total_change == 0) continue;
    result.total_slope += factor * reference.minimum_sums[i] *
                          (get_normaliser(item.total) - get_normaliser(reference.total)) /
                          total_change;
  }
  return result;
}

void KernelTerm::add_scores(std::span<const float> masses, DoubleVector& scores) const {
  const Comparison item = compare_with_support(support_.find_bins(masses, columns));
  for (size_t k = 0; k < scores.size(); ++k) scores[k] += item.scores[k];
}

double KernelTerm::add_contributions(std::span<const float> masses, size_t output,
                                     DoubleVector& contributions) const {
  const Bins bins = support_.find_bins(masses, columns);
  const Bins medians = compute_median_bins();
  const Comparison reference = compare_with_support(medians);
  const Linearisation slopes = linearise(compare_with_support(bins), reference, output);
  for (size_t j = 0; j < bins.size(); ++j) {
    if (bins[j] == medians[j]) continue;
    double contribution = slopes.total_slope * (bins[j] - medians[j]);
    support_.for_each_entry(j, [&](size_t row, std::uint8_t bin) {
      contribution +=
          slopes.minimum_slopes[row] * (std::min(bins[j], bin) - std::min(medians[j], bin));
    });
    contributions[columns[j]] += contribution;
  }
  return reference.scores[output];
}

// The importance of a column is the root mean square of its contributions to the highest score of
// each sampled row.
void KernelTerm::fill_importances(std::vector<RegionImportance>& importances) const {
  const size_t row_count = support_.get_row_count();
  const std::vector<size_t> rows =
      Random(Seed(0)).sample_indices(importance_sample_size, row_count);
  std::vector<Bins> sample(rows.size(), Bins(columns.size()));
  Bins column_bins(row_count);
  for (size_t j = 0; j < columns.size(); ++j) {
    support_.decode_column(j, column_bins);
    for (size_t s = 0; s < rows.size(); ++s) sample[s][j] = column_bins[rows[s]];
  }
  const Bins medians = compute_median_bins();
  const Comparison reference = compare_with_support(medians);
  std::vector<size_t> outputs(rows.size());
  DoubleVector total_slopes(rows.size());
  std::vector<SampleValues> minimum_slopes(row_count);
  parallel_for(rows.size(), [&](size_t s) {
    const Comparison item = compare_with_support(sample[s]);
    outputs[s] = static_cast<size_t>(std::ranges::max_element(item.scores) - item.scores.begin());
    const Linearisation slopes = linearise(item, reference, outputs[s]);
    total_slopes[s] = slopes.total_slope;
    for (size_t i = 0; i < row_count; ++i)
      minimum_slopes[i][s] = static_cast<float>(slopes.minimum_slopes[i]);
  });
  parallel_for_ranges(columns.size(), 256, [&](size_t begin, size_t end) {
    std::vector<SampleValues> curves;
    DoubleVector trends;
    for (size_t j = begin; j < end; ++j) {
      compute_minimum_curves(support_, j, minimum_slopes, curves);
      trends.assign(get_output_count(), 0);
      double square_sum = 0;
      for (size_t s = 0; s < rows.size(); ++s) {
        const int change = sample[s][j] - medians[j];
        const double contribution =
            total_slopes[s] * change + (curves[sample[s][j]][s] - curves[medians[j]][s]);
        square_sum += contribution * contribution;
        trends[outputs[s]] += change > 0 ? contribution : -contribution;
      }
      const auto largest =
          std::ranges::max_element(trends, {}, [](double x) { return std::abs(x); });
      const auto thresholds = support_.get_thresholds(j);
      importances[columns[j]] = {std::sqrt(square_sum / static_cast<double>(rows.size())),
                                 thresholds[std::min<size_t>(medians[j], thresholds.size() - 1)],
                                 static_cast<size_t>(largest - trends.begin()), *largest > 0};
    }
  });
}

DataTree KernelTerm::save() const {
  DataTree tree{.attributes = {{"kernel", std::string(get_kernel_name(function_.kind))},
                               {"rate", function_.rate}},
                .arrays = {{"columns", make_int64_array(columns)},
                           {"coefficients", {coefficients_, get_output_count()}}}};
  support_.save(tree);
  return tree;
}

KernelTerm KernelTerm::load(const DataTree& tree, size_t output_count, size_t column_count) {
  const size_t size = tree.get_int64s("columns").size();
  const size_t row_count =
      std::max<size_t>(1, tree.get_doubles("coefficients").size() / output_count);
  return {tree.get_indices("columns", size, column_count),
          {parse_ridge_kernel(tree.get_string("kernel")), tree.get_double("rate")},
          SupportColumns::load(tree, row_count, size),
          tree.get_doubles("coefficients", row_count * output_count)};
}

}  // namespace ballast
