#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/distributed_panels.hpp>
#include <ballast/learning/ridge/kernel_selection.hpp>

#include <algorithm>
#include <array>
#include <deque>

namespace ballast {
namespace {

/// A geometric path of values, on which a search moves while the loss decreases.
struct SearchPath {
  double ratio;
  double min_value;
  double max_value;
};

constexpr double initial_penalty = 0.25;
constexpr SearchPath penalty_path{4, 1e-5, 2e3};
// The rate of the Laplacian kernel, times the mean distance.
constexpr SearchPath rate_path{2.5, 0.3, 50};
// A search ends after a step that reduces the loss by less than this fraction.
constexpr double min_relative_improvement = 2e-3;
// The shares of a further block in a sum of kernels.
constexpr std::array block_shares{0.5, 0.15};

/// The pair sums of a block, for all pairs of rows of the problem.
struct BlockSums {
  PanelMatrix sums;
  DoubleVector totals;
};

/// A KernelSelection with the sums of each of its kernels.
struct KernelCandidate : KernelSelection {
  std::vector<const BlockSums*> sums;
};

// Computes the panels of this rank, and the diagonal tiles of the other panels.
void add_kernel_matrix(const Communicator& communicator, const KernelFunction& function,
                       const BlockSums& block, PanelMatrix& kernel) {
  parallel_for(kernel.get_panel_count(), [&](size_t panel) {
    const Range columns = kernel.get_columns(panel);
    const bool is_local = get_panel_owner(communicator, panel) == communicator.rank();
    for (size_t row = is_local ? 0 : columns.begin; row < columns.end; ++row) {
      function.add_values(block.sums.get_data(panel, row), block.totals[row],
                          std::span(block.totals).subspan(columns.begin, columns.size()),
                          kernel.get_data(panel, row));
    }
  });
}

// Returns the mean squared distance of the rows from their mean, in the space of `kernel`; 0 if
// that is within rounding error. Collective; reads the entries that `add_kernel_matrix` computes.
double compute_centred_variance(const Communicator& communicator, const PanelMatrix& kernel) {
  // The sum of each column above its diagonal tile. Only its owner has a nonzero term.
  DoubleVector column_sums(kernel.get_panel_count() * ridge_panel_width);
  for (const size_t panel : list_local_panels(communicator, kernel)) {
    const size_t first_column = kernel.get_columns(panel).begin;
    std::array<double, ridge_panel_width> sums{};
    for (size_t row = 0; row < first_column; ++row) {
      for (size_t j = 0; j < ridge_panel_width; ++j) sums[j] += kernel.get_data(panel, row)[j];
    }
    std::ranges::copy(sums, &column_sums[first_column]);
  }
  all_reduce_exact_sums(communicator, column_sums);
  const auto size = static_cast<double>(kernel.get_column_count());
  double trace = 0;
  double upper_sum = 0;
  for (size_t panel = 0; panel < kernel.get_panel_count(); ++panel) {
    const Range columns = kernel.get_columns(panel);
    for (size_t j = columns.begin; j < columns.end; ++j) {
      trace += kernel[j, j];
      upper_sum += column_sums[j];
      for (size_t row = columns.begin; row < j; ++row) upper_sum += kernel[row, j];
    }
  }
  const double variance = (trace - (trace + 2 * upper_sum) / size) / size;
  return variance > 1e-9 * trace / size ? variance : 0;
}

// Moves from `value` along `path`: upwards or, if the first step fails, downwards. `evaluate`
// returns the candidate at a value.
void descend_path(const SearchPath& path, double value, KernelCandidate& best,
                  const std::function<KernelCandidate(double)>& evaluate) {
  for (const double ratio : {path.ratio, 1 / path.ratio}) {
    bool has_moved = false;
    while (path.min_value <= value * ratio && value * ratio <= path.max_value) {
      KernelCandidate candidate = evaluate(value * ratio);
      if (!(candidate.loss < best.loss)) break;
      const bool is_flat = candidate.loss > (1 - min_relative_improvement) * best.loss;
      best = std::move(candidate);
      value *= ratio;
      has_moved = true;
      if (is_flat) break;
    }
    if (has_moved) return;
  }
}

/// All ranks evaluate the same candidates, each collectively.
struct KernelSearch {
  const Communicator& communicator;
  const RidgeProblem& problem;
  double fixed_penalty;

  [[nodiscard]] PanelMatrix build_kernel(const KernelCandidate& candidate) const {
    PanelMatrix kernel = PanelMatrix::make_upper(problem.rows.size());
    for (size_t i = 0; i < candidate.kernels.size(); ++i)
      add_kernel_matrix(communicator, candidate.kernels[i].function, *candidate.sums[i], kernel);
    return kernel;
  }

  [[nodiscard]] KernelCandidate solve(KernelCandidate candidate, PanelMatrix kernel,
                                      double penalty) const {
    candidate.penalty = fixed_penalty > 0 ? fixed_penalty : penalty;
    candidate.solution =
        solve_exact_ridge(communicator, std::move(kernel), problem, candidate.penalty);
    candidate.loss = candidate.solution.compute_loss(problem);
    return candidate;
  }

  // Scales the kernel to variance 1. The loss is infinite if it is constant.
  [[nodiscard]] KernelCandidate solve_single(const BlockKernel& term, const BlockSums& sums,
                                             double penalty) const {
    KernelCandidate candidate{{{term}}, {&sums}};
    PanelMatrix kernel = build_kernel(candidate);
    const double variance = compute_centred_variance(communicator, kernel);
    if (variance == 0) return candidate;
    const double weight = candidate.kernels[0].function.weight = 1 / variance;
    for (const size_t panel : list_local_panels(communicator, kernel)) {
      for (double& value :
           std::span(kernel.get_data(panel, 0), kernel.get_rows(panel).size() * ridge_panel_width))
        value *= weight;
    }
    return solve(std::move(candidate), std::move(kernel), penalty);
  }

  void tune_penalty(KernelCandidate& best) const {
    if (fixed_penalty > 0 || best.loss == infinity) return;
    const PanelMatrix kernel = build_kernel(best);
    descend_path(penalty_path, best.penalty, best,
                 [&](double penalty) { return solve(best, kernel, penalty); });
  }

  [[nodiscard]] KernelCandidate tune_kernel(const ColumnBlock& block, RidgeKernel kind,
                                            const BlockSums& sums, double penalty) const {
    if (kind != RidgeKernel::laplacian) {
      KernelCandidate best = solve_single({&block, {kind}}, sums, penalty);
      tune_penalty(best);
      return best;
    }
    const double mean_distance = 2 * compute_centred_variance(communicator, sums.sums);
    if (mean_distance == 0) return {};
    const auto evaluate = [&](double rate) {
      return solve_single({&block, {kind, rate / mean_distance}}, sums, penalty);
    };
    KernelCandidate best = evaluate(1);
    descend_path(rate_path, 1, best, evaluate);
    tune_penalty(best);
    return best;
  }

  void mix_block(KernelCandidate& best, const KernelCandidate& other) const {
    const KernelCandidate base = best;
    for (const double share : block_shares) {
      KernelCandidate mixture = base;
      for (BlockKernel& term : mixture.kernels) term.function.weight *= 1 - share;
      mixture.kernels.push_back(other.kernels[0]);
      mixture.kernels.back().function.weight *= share;
      mixture.sums.push_back(other.sums[0]);
      mixture = solve(mixture, build_kernel(mixture), base.penalty);
      if (mixture.loss < best.loss) best = std::move(mixture);
    }
    if (best.loss < base.loss) tune_penalty(best);
  }
};

BlockSums gather_block_sums(const ColumnBlock& block, RidgeKernel kind,
                            std::span<const size_t> rows) {
  const PairSums pair_sums(block, kind, rows, rows);
  return {gather_symmetric_matrix(block.matrix->get_communicator(), rows.size(),
                                  [&](std::span<const Range> ranges, size_t support_count) {
                                    return pair_sums.reduce(ranges, support_count);
                                  }),
          pair_sums.get_totals()};
}

}  // namespace

KernelSelection select_kernels(const Communicator& communicator,
                               std::span<const ColumnBlock> blocks, const RidgeProblem& problem,
                               std::span<const RidgeKernel> kinds, double fixed_penalty,
                               const ProgressCallback& on_progress) {
  const KernelSearch search{communicator, problem, fixed_penalty};
  std::deque<BlockSums> sums;
  std::vector<KernelCandidate> block_optima;
  size_t step_count = 0;
  for (const ColumnBlock& block : blocks) {
    KernelCandidate best;
    double penalty = initial_penalty;
    bool has_minimum_sums = false;
    for (const RidgeKernel kind :
         {RidgeKernel::linear, RidgeKernel::intersection, RidgeKernel::laplacian}) {
      on_progress(divide_as_double(step_count++, ridge_kernel_names.size() * blocks.size()));
      if (!std::ranges::contains(kinds, kind)) continue;
      if (!has_minimum_sums) sums.push_back(gather_block_sums(block, kind, problem.rows));
      has_minimum_sums = kind != RidgeKernel::linear;
      KernelCandidate candidate = search.tune_kernel(block, kind, sums.back(), penalty);
      // A large penalty means that this kernel finds little, and would hide what the next finds.
      penalty = std::min(candidate.penalty, initial_penalty);
      if (candidate.loss < best.loss) best = std::move(candidate);
    }
    if (best.loss < infinity) block_optima.push_back(std::move(best));
  }
  std::ranges::stable_sort(block_optima, {}, &KernelCandidate::loss);
  KernelCandidate best =
      block_optima.empty() ? search.solve({}, search.build_kernel({}), 1) : block_optima[0];
  for (size_t i = 1; i < block_optima.size(); ++i) search.mix_block(best, block_optima[i]);
  return {std::move(best.kernels), best.penalty, std::move(best.solution), best.loss};
}

}  // namespace ballast
