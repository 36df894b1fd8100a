#include <ballast/learning/ridge/distributed_panels.hpp>
#include <ballast/learning/ridge/nystrom_solver.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t design_batch_size = 256;

/// This rank's rows of the weighted least-squares problem. A row has the kernel with each landmark
/// and a 1, which are the features, and the targets; all times the square root of its weight. Each
/// column is rounded to a multiple of its step, so that sums of products over the rows are exact,
/// and do not depend on how the rows are partitioned.
struct DesignMatrix {
  Range rows;
  size_t feature_count = 0;
  size_t width = 0;
  std::vector<float> values;  // row-major
  DoubleVector steps;

  [[nodiscard]] const float* get_row(size_t row) const {
    return values.data() + (row - rows.begin) * width;
  }
};

// Returns consecutive ranges of whole groups, of about equal size.
std::vector<Range> partition_groups(std::span<const Range> groups, size_t rank_count) {
  std::vector<Range> ranges;
  const size_t row_count = groups.back().end;
  for (size_t rank = 0, begin = 0; rank < rank_count; ++rank, begin = ranges.back().end) {
    const size_t min_end = row_count * (rank + 1) / rank_count;
    ranges.push_back({begin, std::ranges::lower_bound(groups, min_end, {}, &Range::end)->end});
  }
  return ranges;
}

void quantise_design(const Communicator& communicator, size_t row_count, DesignMatrix& design) {
  std::vector<float> maxima(design.width);
  for (size_t row = design.rows.begin; row < design.rows.end; ++row) {
    const float* const values = design.get_row(row);
    for (size_t j = 0; j < design.width; ++j) maxima[j] = std::max(maxima[j], std::abs(values[j]));
  }
  const std::vector<float> rank_maxima = communicator.all_gather(maxima);
  for (size_t i = 0; i < rank_maxima.size(); ++i)
    maxima[i % design.width] = std::max(maxima[i % design.width], rank_maxima[i]);
  const int bit_count = std::min(23, (53 - std::bit_width(row_count)) / 2);
  for (const float maximum : maxima)
    design.steps.push_back(std::ldexp(1.0, std::ilogb(std::max(maximum, 1e-9F)) + 1 - bit_count));
  // Adding 1.5 * 2^52 steps rounds to a multiple of the step.
  for (size_t first = 0; first < design.values.size(); first += design.width) {
    for (size_t j = 0; j < design.width; ++j) {
      const double offset = 0x1.8p52 * design.steps[j];
      design.values[first + j] = static_cast<float>((design.values[first + j] + offset) - offset);
    }
  }
}

// The kernel with each landmark is centred by its entry of `centres`, which preserves precision.
DesignMatrix build_design(const Communicator& communicator, const ComputeRowsFunction& compute_rows,
                          const RidgeProblem& problem, const DoubleVector& centres,
                          const ProgressCallback& on_progress) {
  const std::vector<Range> partition = partition_groups(problem.groups, communicator.size());
  DesignMatrix design{partition[communicator.rank()], centres.size() + 1,
                      centres.size() + 1 + problem.targets.size()};
  design.values.reserve(design.rows.size() * design.width);
  const size_t max_size = std::ranges::max(partition, {}, &Range::size).size();
  const size_t step = std::max<size_t>(64, 512 / communicator.size());
  for (size_t offset = 0; offset < max_size; offset += step) {
    on_progress(divide_as_double(offset, max_size));
    std::vector<Range> ranges = partition;
    for (Range& range : ranges)
      range = Range{range.begin + offset, range.begin + offset + step}.clamp_to(range);
    const DoubleVector kernel = compute_rows(ranges, centres.size());
    const Range rows = ranges[communicator.rank()];
    for (size_t row = rows.begin, i = 0; row < rows.end; ++row) {
      const double factor = std::sqrt(problem.weights[row]);
      for (const double centre : centres)
        design.values.push_back(static_cast<float>(factor * (kernel[i++] - centre)));
      design.values.push_back(static_cast<float>(factor));
      for (const DoubleVector& targets : problem.targets)
        design.values.push_back(static_cast<float>(factor * targets[row]));
    }
  }
  quantise_design(communicator, problem.rows.size(), design);
  return design;
}

// Subtracts the Gram matrix of the columns of `design`, over `rows`, from `gram`.
void subtract_design_gram(const DesignMatrix& design, Range rows, PanelMatrix& gram) {
  constexpr size_t depth = 2 * design_batch_size;
  for (size_t begin = rows.begin; begin < rows.end; begin += depth) {
    const size_t count = std::min(depth, rows.end - begin);
    PanelMatrix batch = PanelMatrix::make_full(count, design.width);
    for (size_t panel = 0; panel < batch.get_panel_count(); ++panel) {
      const Range columns = batch.get_columns(panel);
      for (size_t i = 0; i < count; ++i) {
        std::copy_n(design.get_row(begin + i) + columns.begin, columns.size(),
                    batch.get_data(panel, i));
      }
    }
    subtract_product(batch, batch, gram);
  }
}

PanelMatrix build_normal_equations(const Communicator& communicator, const DesignMatrix& design) {
  PanelMatrix gram = PanelMatrix::make_upper(design.width);
  communicator.run_and_sync_errors([&] { subtract_design_gram(design, design.rows, gram); });
  for (size_t panel = 0; panel < gram.get_panel_count(); ++panel) {
    const std::span values(gram.get_data(panel, 0),
                           gram.get_rows(panel).size() * ridge_panel_width);
    DoubleVector sums(values.begin(), values.end());
    all_reduce_exact_sums(communicator, sums);
    std::ranges::transform(sums, values.begin(), [](double sum) { return 0 - sum; });
  }
  return gram;
}

struct NormalSolution {
  PanelMatrix factor;
  std::vector<DoubleVector> coefficients;
};

NormalSolution solve_normal_equations(const Communicator& communicator,
                                      const PanelMatrix& equations, size_t feature_count) {
  NormalSolution solution{PanelMatrix::make_upper(feature_count)};
  for (size_t panel = 0; panel < solution.factor.get_panel_count(); ++panel) {
    const Range columns = solution.factor.get_columns(panel);
    for (size_t row = 0; row < columns.end; ++row) {
      std::copy_n(equations.get_data(panel, row), columns.size(),
                  solution.factor.get_data(panel, row));
    }
  }
  for (size_t column = feature_count; column < equations.get_column_count(); ++column) {
    DoubleVector& values = solution.coefficients.emplace_back(feature_count);
    for (size_t row = 0; row < feature_count; ++row) values[row] = equations[row, column];
  }
  factorise_cholesky(communicator, solution.factor);
  solve_cholesky(communicator, solution.factor, solution.coefficients);
  return solution;
}

// Returns the residuals of `rows` for each output. With `groups`, which partition the indices into
// `rows`, they are those of a fit without the group: inverse(I - H) times the residuals, where H is
// the group's block of the hat matrix.
std::vector<DoubleVector> compute_design_residuals(const DesignMatrix& design, Range rows,
                                                   const NormalSolution& solution,
                                                   std::span<const Range> groups) {
  const size_t output_count = solution.coefficients.size();
  PanelMatrix features = PanelMatrix::make_full(design.feature_count, rows.size());
  PanelMatrix coefficients = PanelMatrix::make_full(design.feature_count, output_count);
  PanelMatrix differences = PanelMatrix::make_full(output_count, rows.size());
  for (size_t j = 0; j < design.feature_count; ++j) {
    for (size_t i = 0; i < rows.size(); ++i) features[j, i] = design.get_row(rows.begin + i)[j];
    for (size_t k = 0; k < output_count; ++k) coefficients[j, k] = solution.coefficients[k][j];
  }
  subtract_product(coefficients, features, differences);
  std::vector<DoubleVector> residuals(output_count, DoubleVector(rows.size()));
  for (size_t k = 0; k < output_count; ++k) {
    for (size_t i = 0; i < rows.size(); ++i)
      residuals[k][i] =
          design.get_row(rows.begin + i)[design.feature_count + k] + differences[k, i];
  }
  if (groups.empty()) return residuals;
  solve_transposed(solution.factor, features, make_iota(features.get_panel_count()));
  PanelMatrix blocks = PanelMatrix::make_block_diagonal(groups);
  for (size_t i = 0; i < rows.size(); ++i) blocks[i, i] = 1;
  subtract_product(features, features, blocks);
  solve_diagonal_blocks(blocks, groups, residuals);
  return residuals;
}

// Returns the held-out residuals of the rows of `design`, in row-major order.
DoubleVector compute_held_out_residuals(const DesignMatrix& design, const RidgeProblem& problem,
                                        const PanelMatrix& equations,
                                        const NormalSolution& solution) {
  DoubleVector values;
  const auto append_residuals = [&](Range rows, const NormalSolution& fit,
                                    std::span<const Range> groups) {
    const auto residuals = compute_design_residuals(design, rows, fit, groups);
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const DoubleVector& output : residuals)
        values.push_back(output[i] / std::sqrt(problem.weights[rows.begin + i]));
    }
  };
  auto group = std::ranges::lower_bound(problem.groups, design.rows.begin, {}, &Range::begin);
  for (Range rows{0, design.rows.begin}; rows.end < design.rows.end;) {
    rows.begin = rows.end;
    if (group->size() > design.feature_count) {
      // A refit is cheaper than the block of the hat matrix.
      rows = *group++;
      PanelMatrix reduced_equations = equations;
      subtract_design_gram(design, rows, reduced_equations);
      const NormalSolution refit =
          solve_normal_equations(Communicator(), reduced_equations, design.feature_count);
      for (size_t begin = rows.begin; begin < rows.end; begin += design_batch_size)
        append_residuals({begin, std::min(begin + design_batch_size, rows.end)}, refit, {});
      continue;
    }
    std::vector<Range> groups;
    for (; rows.end < design.rows.end && rows.size() < design_batch_size &&
           group->size() <= design.feature_count;
         rows.end = group++->end)
      groups.push_back({group->begin - rows.begin, group->end - rows.begin});
    append_residuals(rows, solution, groups);
  }
  return values;
}

DoubleVector compute_symmetric_row_means(const PanelMatrix& matrix) {
  DoubleVector means(matrix.get_column_count());
  for (size_t j = 0; j < means.size(); ++j) {
    for (size_t i = 0; i <= j; ++i) {
      means[j] += matrix[i, j];
      if (i < j) means[i] += matrix[i, j];
    }
  }
  for (double& mean : means) mean /= static_cast<double>(means.size());
  return means;
}

}  // namespace

RidgeSolution solve_nystrom_ridge(const Communicator& communicator,
                                  std::span<const BlockKernel> kernels, const RidgeProblem& problem,
                                  std::span<const size_t> landmark_rows, double penalty,
                                  const ProgressCallback& on_progress) {
  const size_t landmark_count = landmark_rows.size();
  const PanelMatrix landmark_kernel = gather_symmetric_matrix(
      communicator, landmark_count,
      make_kernel_evaluator(communicator, kernels, landmark_rows, landmark_rows));
  const DoubleVector centres = compute_symmetric_row_means(landmark_kernel);
  const DesignMatrix design = build_design(
      communicator, make_kernel_evaluator(communicator, kernels, problem.rows, landmark_rows),
      problem, centres, scale_progress(on_progress, 0, 0.4));
  PanelMatrix equations = build_normal_equations(communicator, design);
  on_progress(0.7);
  const auto row_count = static_cast<double>(problem.rows.size());
  for (size_t j = 0; j < landmark_count; ++j) {
    for (size_t i = 0; i <= j; ++i) equations[i, j] += penalty * landmark_kernel[i, j];
    // About 100 times the sum of the squared rounding errors, which must not be fitted.
    equations[j, j] += 8 * row_count * design.steps[j] * design.steps[j];
  }

  RidgeSolution solution{{landmark_rows.begin(), landmark_rows.end()}};
  DoubleVector residuals;
  NormalSolution fit = solve_normal_equations(communicator, equations, design.feature_count);
  communicator.run_and_sync_errors(
      [&] { residuals = compute_held_out_residuals(design, problem, equations, fit); });
  solution.coefficients = std::move(fit.coefficients);
  residuals = communicator.all_gather(residuals);
  const size_t output_count = problem.targets.size();
  for (size_t k = 0; k < output_count; ++k) {
    DoubleVector& coefficients = solution.coefficients[k];
    double intercept = coefficients.back();
    coefficients.pop_back();
    for (size_t j = 0; j < landmark_count; ++j) intercept -= coefficients[j] * centres[j];
    solution.intercepts.push_back(intercept);
    DoubleVector& output = solution.held_out_residuals.emplace_back(problem.rows.size());
    for (size_t i = 0; i < output.size(); ++i) output[i] = residuals[i * output_count + k];
  }
  return solution;
}

}  // namespace ballast
