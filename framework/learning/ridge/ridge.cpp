#include <ballast/learning/ridge/kernel_selection.hpp>
#include <ballast/learning/ridge/nystrom_solver.hpp>
#include <ballast/learning/ridge/ridge.hpp>
#include <ballast/measure/covariates.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

bool uses_landmarks(const RidgeOptions& options, size_t row_count) {
  return row_count > std::max(options.max_exact_row_count, options.landmark_count);
}

RidgeSolution solve_all_rows(const Communicator& communicator, const KernelSelection& selection,
                             const RidgeProblem& problem, const RidgeOptions& options, Seed seed,
                             const ProgressCallback& on_progress) {
  const size_t row_count = problem.rows.size();
  if (uses_landmarks(options, row_count)) {
    return solve_nystrom_ridge(communicator, selection.kernels, problem,
                               Random(seed).sample_indices(options.landmark_count, row_count),
                               selection.penalty, on_progress);
  }
  PanelMatrix kernel = gather_symmetric_matrix(
      communicator, row_count,
      make_kernel_evaluator(communicator, selection.kernels, problem.rows, problem.rows));
  on_progress(0.4);
  return solve_exact_ridge(communicator, std::move(kernel), problem, selection.penalty);
}

// Returns the uncalibrated scores, in the order of the training set.
HeldOutPredictions collect_held_out_scores(const TrainingSet& training_set,
                                           const RidgeProblem& problem,
                                           const RidgeSolution& solution) {
  const size_t output_count = problem.targets.size();
  HeldOutPredictions held_out{DoubleVector(training_set.size() * output_count),
                              training_set.targets, DoubleVector(training_set.size())};
  for (size_t i = 0; i < problem.rows.size(); ++i) {
    held_out.weights[problem.rows[i]] = problem.weights[i];
    for (size_t k = 0; k < output_count; ++k) {
      held_out.raw_scores[problem.rows[i] * output_count + k] =
          problem.target_offset +
          problem.target_scale * (problem.targets[k][i] - solution.held_out_residuals[k][i]);
    }
  }
  return held_out;
}

// Shrinkage draws the scores towards the class frequencies, which a temperature alone cannot undo.
// So a fraction of each output's mean target is subtracted from `held_out` and from `intercepts`,
// if that reduces the calibrated loss. Returns the calibration scale.
double calibrate_class_scores(const Objective& objective, const RidgeProblem& problem,
                              HeldOutPredictions& held_out, DoubleVector& intercepts) {
  constexpr size_t step_count = 8;
  DoubleVector steps;
  for (const DoubleVector& targets : problem.targets) {
    steps.push_back(
        std::inner_product(targets.begin(), targets.end(), problem.weights.begin(), 0.0) /
        static_cast<double>(targets.size() * step_count));
  }
  Calibration best = fit_calibration(objective, held_out);
  for (size_t step = 1; step < step_count; ++step) {
    HeldOutPredictions shifted = held_out;
    for (size_t i = 0; i < shifted.raw_scores.size(); ++i)
      shifted.raw_scores[i] -= steps[i % steps.size()];
    const Calibration calibration = fit_calibration(objective, shifted);
    if (!(calibration.loss < 0.999 * best.loss)) break;
    best = calibration;
    held_out = std::move(shifted);
    for (size_t k = 0; k < steps.size(); ++k) intercepts[k] -= steps[k];
  }
  return best.scale;
}

}  // namespace

std::vector<size_t> assign_ridge_blocks(std::span<const Region> regions, const Channels& channels) {
  // A ball depends on all axes and a box on few, and the data often favours one of the two.
  std::vector<size_t> blocks;
  blocks.reserve(regions.size());
  for (const Region& region : regions) {
    const bool is_local = std::holds_alternative<Categories>(region.shape) ||
                          std::holds_alternative<Ball>(region.shape);
    blocks.push_back(is_covariate(channels[region.channel]) ? 2 : (is_local ? 1 : 0));
  }
  return blocks;
}

RidgeFit fit_ridge_function(const BinnedFeatureMatrix& matrix,
                            std::span<const size_t> column_blocks, const TrainingSet& training_set,
                            const RidgeOptions& options) {
  const Communicator& communicator = matrix.get_communicator();
  const ProgressCallback on_progress = [&](double progress) {
    check_stop_request(communicator);
    training_set.on_progress(progress);
  };
  const size_t row_count = training_set.size();
  const std::vector<ColumnBlock> blocks = make_column_blocks(
      matrix, column_blocks, std::ranges::contains(options.kernels, RidgeKernel::linear));
  RidgeProblem problem = RidgeProblem::from_rows(
      training_set, Random(training_set.seed.with("ridge selection"))
                        .sample_indices(options.selection_row_count, row_count));
  const double selection_fraction = divide_as_double(problem.rows.size(), row_count);
  KernelSelection selection =
      select_kernels(communicator, blocks, problem, options.kernels, options.penalty,
                     scale_progress(on_progress, 0, selection_fraction));
  if (problem.rows.size() < row_count || uses_landmarks(options, row_count)) {
    problem = RidgeProblem::from_rows(training_set, make_iota(row_count));
    selection.solution = solve_all_rows(communicator, selection, problem, options,
                                        training_set.seed.with("ridge landmarks"),
                                        scale_progress(on_progress, selection_fraction, 1));
  }
  HeldOutPredictions held_out = collect_held_out_scores(training_set, problem, selection.solution);
  const double scale = training_set.class_count == 0
                           ? 1
                           : calibrate_class_scores(Objective(training_set.class_count), problem,
                                                    held_out, selection.solution.intercepts);
  for (double& score : held_out.raw_scores) score *= scale;
  return {RidgeFunction(training_set.class_count, selection.kernels, selection.solution,
                        problem.target_offset, scale * problem.target_scale),
          std::move(held_out.raw_scores),
          std::max<size_t>(1, blocks.size() * options.kernels.size())};
}

ChanceTest test_ridge_fit(const RidgeFit& fit, const TrainingSet& training_set) {
  ChanceTest test = test_held_out_predictions(
      fit.function.get_objective(), {fit.held_out_scores, training_set.targets},
      training_set.groups.empty() ? make_iota(training_set.size()) : training_set.groups,
      training_set.size());
  test.p_value = std::min(test.p_value * static_cast<double>(fit.candidate_kernel_count), 1.0);
  return test;
}

MemoryEstimate estimate_ridge_memory(const RidgeOptions& options, size_t row_count,
                                     size_t column_count, size_t class_count) {
  const size_t output_count = Objective(class_count).get_output_count();
  const bool has_landmarks = uses_landmarks(options, row_count);
  const size_t support_count = has_landmarks ? options.landmark_count : row_count;
  const size_t sample_size = std::min(row_count, options.selection_row_count);
  const bool has_support = std::ranges::any_of(
      options.kernels, [](RidgeKernel kind) { return kind != RidgeKernel::linear; });
  // A triangle of doubles takes 4 bytes for each entry of the square. Selection holds up to 8, the
  // exact solver 3 and the Nystrom solver 5.
  const size_t triangle_bytes =
      4 * std::max(8 * sample_size * sample_size,
                   (has_landmarks ? 5 : 3) * support_count * support_count);
  // The support rows are held compressed and as CodedRows, and are copied when they are saved.
  const size_t column_bytes =
      std::max(16 * (output_count + 4), has_support ? 3 * support_count + 1024 : 0);
  return {row_count * (column_count + (has_landmarks ? sizeof(float) * support_count : 0)),
          triangle_bytes + column_count * column_bytes + 48 * row_count * (output_count + 2)};
}

}  // namespace ballast
