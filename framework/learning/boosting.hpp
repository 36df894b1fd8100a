#pragma once

#include <ballast/learning/boosting_problem.hpp>
#include <ballast/learning/tree_grower.hpp>
#include <ballast/parallel/progress.hpp>

#include <memory>

namespace ballast {

/// Distributes `matrix` over the process grid that suits boosting on `row_count` rows. Collective.
std::shared_ptr<const GridMatrix> make_boosting_grid(const BinnedFeatureMatrix& matrix,
                                                     size_t row_count,
                                                     const EnsembleOptions& options);

/// Runs gradient boosting one round at a time. Each rank tracks the raw scores of its row block.
class Booster {
 public:
  /// Keeps a reference to `problem`.
  Booster(std::shared_ptr<const GridMatrix> grid, const BoostingProblem& problem,
          const EnsembleOptions& options, RowSplit rows, Seed seed);

  /// Collective.
  void add_round();
  /// Appends the raw scores, targets and weights of the validation rows to `held_out`. Collective.
  void append_held_out_predictions(HeldOutPredictions& held_out) const;
  [[nodiscard]] Ensemble finish() && { return std::move(ensemble_); }

 private:
  [[nodiscard]] std::span<const RowIndex> select_local_rows(std::span<const RowIndex> rows) const;
  size_t subsample_rows(Seed seed);
  void compute_gradients(std::span<const RowIndex> rows);

  std::shared_ptr<const GridMatrix> grid_;
  const BoostingProblem& problem_;
  EnsembleOptions options_;
  RowSplit split_;
  Seed seed_;
  Range local_rows_;
  TreeGrower grower_;
  Ensemble ensemble_;
  std::vector<DoubleVector> raw_scores_;              // By output and local row.
  std::vector<RowIndex> rows_;                        // Relative to the first local row.
  std::vector<std::vector<GradientPair>> gradients_;  // By output, for the slice's in-bag rows.
};

/// The round count with the lowest validation loss.
struct BestRound {
  size_t round_count = 0;
  Calibration calibration;
  HeldOutPredictions held_out;  ///< Of all boosters in order, before calibration.
};

/// Adds rounds to `boosters` in lockstep until their pooled validation loss stops decreasing by a
/// significant amount. Collective.
BestRound boost_until_flat(std::span<Booster> boosters, const Objective& objective,
                           size_t max_round_count, const ProgressCallback& on_progress);

}  // namespace ballast
