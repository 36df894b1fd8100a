#include <ballast/learning/ridge/nystrom_solver.hpp>

#include "learning/ridge_table.hpp"
#include "support/simd_targets.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

using DenseMatrix = std::vector<DoubleVector>;

// Gauss-Jordan elimination with partial pivoting. The last column is the right-hand side.
DoubleVector solve_by_elimination(DenseMatrix system) {
  const size_t size = system.size();
  for (size_t k = 0; k < size; ++k) {
    std::swap(system[k], *std::ranges::max_element(std::span(system).subspan(k), {},
                                                   [k](auto& row) { return std::abs(row[k]); }));
    for (size_t i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : system[i][k] / system[k][k];
      for (size_t j = k; j <= size; ++j) system[i][j] -= factor * system[k][j];
    }
  }
  DoubleVector solution(size);
  for (size_t k = 0; k < size; ++k) solution[k] = system[k][size] / system[k][k];
  return solution;
}

// Returns the predictions for all rows of a fit on the rows outside `excluded`, from the normal
// equations of the coefficients of `support` and the intercept. Indices are into `problem.rows`.
DoubleVector predict_by_naive_ridge(const DenseMatrix& kernel, const RidgeProblem& problem,
                                    std::span<const size_t> support, Range excluded,
                                    double penalty) {
  const size_t size = support.size();
  DenseMatrix design;
  for (size_t i = 0; i < kernel.size(); ++i) {
    DoubleVector& row = design.emplace_back();
    for (const size_t j : support) row.push_back(kernel[i][j]);
    row.insert(row.end(), {1, problem.targets[0][i]});
  }
  DenseMatrix system(size + 1, DoubleVector(size + 2));
  for (size_t a = 0; a <= size; ++a) {
    for (size_t b = 0; b < size && a < size; ++b)
      system[a][b] = penalty * kernel[support[a]][support[b]];
    for (size_t i = 0; i < design.size(); ++i) {
      if (excluded.begin <= i && i < excluded.end) continue;
      for (size_t b = 0; b < size + 2; ++b)
        system[a][b] += problem.weights[i] * design[i][a] * design[i][b];
    }
  }
  const DoubleVector solution = solve_by_elimination(system);
  DoubleVector predictions;
  for (const DoubleVector& row : design)
    predictions.push_back(std::inner_product(solution.begin(), solution.end(), row.begin(), 0.0));
  return predictions;
}

DenseMatrix compute_naive_kernel(const BlockKernel& term, std::span<const size_t> rows) {
  std::vector columns(term.block->columns.size(), std::vector<std::uint8_t>(rows.size()));
  for (size_t c = 0; c < columns.size(); ++c)
    term.block->fill_codes(term.function.kind, c, rows, columns[c]);
  DenseMatrix kernel(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < rows.size(); ++j) {
      double product = 0, minimum = 0, distance = 0, left_total = 0, right_total = 0;
      for (const auto& codes : columns) {
        product += codes[i] * codes[j];
        minimum += std::min(codes[i], codes[j]);
        distance += std::abs(codes[i] - codes[j]);
        left_total += codes[i];
        right_total += codes[j];
      }
      const std::array values{product,
                              minimum == 0 ? 0 : minimum / std::sqrt(left_total * right_total),
                              std::exp(-term.function.rate * distance)};
      kernel[i].push_back(term.function.weight * values[std::to_underlying(term.function.kind)]);
    }
  }
  return kernel;
}

PanelMatrix compute_kernel_triangle(const BlockKernel& term, std::span<const size_t> rows) {
  return gather_symmetric_matrix({}, rows.size(),
                                 make_kernel_evaluator({}, {&term, 1}, rows, rows));
}

// Checks the exact solver, or the Nystrom solver if `landmark_count` is positive.
void check_solver_against_refits(size_t group_count, size_t landmark_count, double tolerance) {
  RidgeTable table(70, 0, make_linear_target);
  table.add_weights_and_groups(group_count);
  const BinnedFeatureMatrix matrix = table.make_matrix();
  const auto blocks = make_column_blocks(matrix, table.blocks, false);
  const BlockKernel term{blocks.data(), {RidgeKernel::laplacian, 0.01, 2}};
  const auto problem = RidgeProblem::from_rows(table.training_set, make_iota(70));
  BOOST_TEST(problem.groups.size() == (group_count > 0 ? group_count : 70));
  const auto support = make_iota(landmark_count > 0 ? landmark_count : 70);
  const RidgeSolution solution =
      landmark_count > 0
          ? solve_nystrom_ridge({}, {&term, 1}, problem,
                                std::span(problem.rows).first(landmark_count), 0.3, [](double) {})
          : solve_exact_ridge({}, compute_kernel_triangle(term, problem.rows), problem, 0.3);
  const DenseMatrix kernel = compute_naive_kernel(term, problem.rows);
  const DoubleVector fitted = predict_by_naive_ridge(kernel, problem, support, {}, 0.3);
  const RidgeFunction function(0, {&term, 1}, solution, 0, 1);
  for (size_t index = 0; index < problem.groups.size(); index += 1 + problem.groups.size() / 5) {
    const Range group = problem.groups[index];
    const DoubleVector refitted = predict_by_naive_ridge(kernel, problem, support, group, 0.3);
    for (size_t i = group.begin; i < group.end; ++i) {
      check_near(function.compute_raw_scores(table.rows[problem.rows[i]])[0], fitted[i], tolerance);
      check_near(problem.targets[0][i] - solution.held_out_residuals[0][i], refitted[i], tolerance);
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ridge_solver)

BOOST_AUTO_TEST_CASE(kernels_match_definitions_on_dense_and_sparse_columns) {
  const RidgeTable table(75, 0, make_linear_target);
  const BinnedFeatureMatrix matrix = table.make_matrix();
  const auto rows = make_iota(75);
  const auto blocks = make_column_blocks(matrix, table.blocks, true);
  BOOST_TEST(std::ranges::contains(blocks[1].is_dense, true));
  BOOST_TEST(std::ranges::contains(blocks[1].is_dense, false));
  for (const ColumnBlock& block : blocks) {
    for (const RidgeKernel kind : all_ridge_kernels) {
      const BlockKernel term{&block, {kind, 0.02, 0.5}};
      const DenseMatrix expected = compute_naive_kernel(term, rows);
      const PanelMatrix actual = compute_kernel_triangle(term, rows);
      double max_error = 0;
      for (const size_t j : rows) {
        for (size_t i = 0; i <= j; ++i)
          max_error = std::max(std::abs(actual[i, j] - expected[i][j]), max_error);
      }
      BOOST_TEST(max_error < 1e-11, get_kernel_name(kind));
    }
  }
}

BOOST_AUTO_TEST_CASE(byte_sums_do_not_overflow) {
  constexpr size_t width = 1 << 17;
  const std::vector<std::uint8_t> bytes(width, 255);
  for_each_simd_target([&] {
    double sum = 0;
    add_byte_pair_sums(PairOperation::product, {bytes.data(), 1}, {bytes.data(), 1}, width, &sum);
    BOOST_TEST(sum == 255.0 * 255 * width);
  });
}

BOOST_AUTO_TEST_CASE(column_bins_match_matrix_at_every_simd_width) {
  const RidgeTable table(40, 0, make_linear_target);
  const BinnedFeatureMatrix matrix = table.make_matrix();
  const auto blocks =
      make_column_blocks(matrix, std::vector<size_t>(RidgeTable::column_count), false);
  std::vector<size_t> columns;
  const auto support = SupportColumns::gather(blocks[0], {}, columns);
  for_each_simd_target([&] {
    for (size_t row = 0; row < 40; ++row) {
      std::vector<std::uint8_t> expected(columns.size());
      for (size_t j = 0; j < columns.size(); ++j)
        expected[j] = matrix.get_column(columns[j]).bins[row];
      BOOST_TEST(support.find_bins(table.rows[row], columns) == expected);
    }
  });
}

BOOST_AUTO_TEST_CASE(exact_leave_one_out_matches_refits) {
  check_solver_against_refits(0, 0, 1e-8);
}

BOOST_AUTO_TEST_CASE(exact_leave_group_out_matches_refits) {
  check_solver_against_refits(2, 0, 1e-8);
  check_solver_against_refits(9, 0, 1e-8);
}

BOOST_AUTO_TEST_CASE(nystrom_leave_one_out_matches_refits) {
  check_solver_against_refits(0, 40, 1e-5);
}

BOOST_AUTO_TEST_CASE(nystrom_leave_group_out_matches_refits) {
  check_solver_against_refits(9, 40, 1e-5);
  check_solver_against_refits(5, 12, 1e-5);  // some groups have more rows than there are landmarks
}

BOOST_AUTO_TEST_CASE(linear_fit_matches_primal_ridge_on_standardised_masses) {
  RidgeTable table(150, 0, make_linear_target);
  table.blocks.resize(6);
  constexpr double penalty = 5;
  DenseMatrix design(150);
  for (size_t j = 0; j < 6; ++j) {
    double mean = 0, mean_square = 0;
    for (const auto& row : table.rows) mean += row[j] / 150.0;
    for (const auto& row : table.rows) mean_square += std::pow(row[j] - mean, 2) / 150;
    for (size_t i = 0; i < 150; ++i)
      design[i].push_back((table.rows[i][j] - mean) / std::sqrt(6 * mean_square));
  }
  DenseMatrix system(7, DoubleVector(8));
  for (size_t i = 0; i < 150; ++i) {
    design[i].insert(design[i].end(), {1, table.training_set.targets[i]});
    for (size_t a = 0; a < 7; ++a) {
      for (size_t b = 0; b < 8; ++b) system[a][b] += design[i][a] * design[i][b];
    }
  }
  for (size_t a = 0; a < 6; ++a) system[a][a] += penalty;
  const DoubleVector weights = solve_by_elimination(system);
  for (RidgeOptions options : {RidgeOptions{}, nystrom_options}) {
    options.kernels = {RidgeKernel::linear};
    options.penalty = penalty;
    options.selection_row_count = 150;
    const RidgeFunction function = table.fit(options).function;
    for (size_t i = 0; i < 150; ++i) {
      const double expected =
          std::inner_product(weights.begin(), weights.end(), design[i].begin(), 0.0);
      BOOST_TEST(std::abs(function.compute_raw_scores(table.rows[i])[0] - expected) < 0.02);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
