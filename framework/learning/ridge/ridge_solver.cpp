#include <ballast/core/summation.hpp>
#include <ballast/learning/ridge/distributed_panels.hpp>
#include <ballast/learning/ridge/ridge_solver.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::vector<Range> sort_rows_by_group(const TrainingSet& training_set, std::vector<size_t>& rows) {
  const std::vector<size_t>& ids = training_set.groups;
  if (!ids.empty()) std::ranges::stable_sort(rows, {}, [&](size_t row) { return ids[row]; });
  const bool has_groups = !ids.empty() && ids[rows.front()] != ids[rows.back()];
  std::vector<Range> groups;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || !has_groups || ids[rows[i]] != ids[rows[i - 1]]) groups.push_back({i, i});
    ++groups.back().end;
  }
  return groups;
}

// Returns the diagonal `blocks` of the inverse of transpose(`factor`) `factor`, negated.
PanelMatrix compute_negated_inverse_blocks(const Communicator& communicator,
                                           const PanelMatrix& factor,
                                           std::span<const Range> blocks) {
  const std::vector<size_t> panels = list_local_panels(communicator, factor);
  PanelMatrix inverse_factor = PanelMatrix::make_lower(factor.get_column_count());
  for (size_t i = 0; i < factor.get_column_count(); ++i) inverse_factor[i, i] = 1;
  communicator.run_and_sync_errors([&] { solve_transposed(factor, inverse_factor, panels); });
  const bool has_multi_panel_block = std::ranges::any_of(blocks, [](Range block) {
    return block.begin / ridge_panel_width != (block.end - 1) / ridge_panel_width;
  });
  if (has_multi_panel_block) all_gather_panels(communicator, inverse_factor);
  PanelMatrix inverse = PanelMatrix::make_block_diagonal(blocks);
  communicator.run_and_sync_errors(
      [&] { subtract_product(inverse_factor, inverse_factor, inverse, panels); });
  all_gather_panels(communicator, inverse);
  return inverse;
}

}  // namespace

RidgeProblem RidgeProblem::from_rows(const TrainingSet& training_set, std::vector<size_t> rows) {
  RidgeProblem problem{std::move(rows)};
  problem.groups = sort_rows_by_group(training_set, problem.rows);
  const Objective objective(training_set.class_count);
  if (training_set.class_count == 0) {
    const auto [low, high] = std::ranges::minmax(training_set.targets);
    problem.target_offset = low / 2 + high / 2;
    problem.target_scale = low < high ? high / 2 - low / 2 : 1;
  }
  problem.targets.resize(objective.get_output_count());
  for (const size_t row : problem.rows) {
    problem.weights.push_back(training_set.item_weights.empty() ? 1
                                                                : training_set.item_weights[row]);
    for (size_t k = 0; k < problem.targets.size(); ++k) {
      const double target = objective.encode_target(training_set.targets[row], k);
      problem.targets[k].push_back(training_set.class_count == 0
                                       ? (target - problem.target_offset) / problem.target_scale
                                       : 2 * target - 1);
    }
  }
  const double mean_weight =
      sum_sequentially(problem.weights) / static_cast<double>(problem.rows.size());
  for (double& weight : problem.weights) weight /= mean_weight;
  return problem;
}

double RidgeSolution::compute_loss(const RidgeProblem& problem) const {
  double loss = 0;
  for (const DoubleVector& residuals : held_out_residuals) {
    for (size_t i = 0; i < residuals.size(); ++i)
      loss += problem.weights[i] * residuals[i] * residuals[i];
  }
  return loss;
}

void solve_diagonal_blocks(const PanelMatrix& matrix, std::span<const Range> blocks,
                           std::span<DoubleVector> vectors) {
  for (const Range block : blocks) {
    if (block.size() == 1) {
      const double pivot = std::max(matrix[block.begin, block.begin], 1e-14);
      for (DoubleVector& vector : vectors) vector[block.begin] /= pivot;
      continue;
    }
    PanelMatrix factor = PanelMatrix::make_upper(block.size());
    for (size_t j = 0; j < block.size(); ++j) {
      for (size_t i = 0; i <= j; ++i) factor[i, j] = matrix[block.begin + i, block.begin + j];
    }
    factorise_cholesky(factor);
    std::vector<DoubleVector> parts;
    for (const DoubleVector& vector : vectors)
      parts.emplace_back(vector.data() + block.begin, vector.data() + block.end);
    solve_cholesky(factor, parts);
    for (size_t k = 0; k < vectors.size(); ++k)
      std::ranges::copy(parts[k], vectors[k].data() + block.begin);
  }
}

// With A = kernel + penalty / weights and u = inverse(A) 1, the coefficients are P y, where
// P = inverse(A) - u transpose(u) / sum(u). The held-out residuals of a group are the inverse of
// its diagonal block of P times its coefficients.
RidgeSolution solve_exact_ridge(const Communicator& communicator, PanelMatrix kernel,
                                const RidgeProblem& problem, double penalty) {
  const size_t size = problem.rows.size();
  for (size_t i = 0; i < size; ++i) kernel[i, i] += penalty / problem.weights[i];
  factorise_cholesky(communicator, kernel);
  RidgeSolution solution{problem.rows, problem.targets};
  solution.coefficients.emplace_back(size, 1.0);
  solve_cholesky(communicator, kernel, solution.coefficients);
  const DoubleVector solved_ones = std::move(solution.coefficients.back());
  solution.coefficients.pop_back();
  const double solved_sum = sum_sequentially(solved_ones);
  for (DoubleVector& coefficients : solution.coefficients) {
    const double intercept = sum_sequentially(coefficients) / solved_sum;
    for (size_t i = 0; i < size; ++i) coefficients[i] -= intercept * solved_ones[i];
    solution.intercepts.push_back(intercept);
  }

  PanelMatrix blocks = compute_negated_inverse_blocks(communicator, kernel, problem.groups);
  for (const Range group : problem.groups) {
    for (size_t j = group.begin; j < group.end; ++j) {
      for (size_t i = group.begin; i <= j; ++i)
        blocks[i, j] = -blocks[i, j] - solved_ones[i] * solved_ones[j] / solved_sum;
    }
  }
  // A fit on no rows predicts 0.
  solution.held_out_residuals = size > 1 ? solution.coefficients : problem.targets;
  if (size > 1) {
    communicator.run_and_sync_errors(
        [&] { solve_diagonal_blocks(blocks, problem.groups, solution.held_out_residuals); });
  }
  return solution;
}

}  // namespace ballast
