#include <ballast/learning/boosting.hpp>
#include <ballast/learning/forest_builder.hpp>
#include <ballast/learning/predictor.hpp>
#include <ballast/learning/scored_ensemble.hpp>

#include <algorithm>

namespace ballast {

EnsembleOptions get_default_forest_options() {
  return {.grower = {.max_depth = 64,
                     .feature_fraction = 0.03,
                     .l2 = 0,
                     .min_child_weight = 0.1,
                     .is_randomised = true},
          .subsample = 0.9};
}

EnsembleOptions get_default_boosting_options() {
  return {.grower = {.max_depth = 4, .feature_fraction = 0.1, .l2 = 1, .min_child_weight = 0.1},
          .learning_rate = 0.06,
          .subsample = 0.7};
}

ScoredEnsemble fit_forest(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                          const EnsembleOptions& options, size_t tree_count) {
  ScoredForest forest = build_forest(matrix, make_boosting_problem(training_set), options,
                                     {make_iota<RowIndex>(training_set.size())}, tree_count,
                                     training_set.seed.with("forest"), training_set.on_progress);
  return {std::move(forest.ensemble), std::move(forest.out_of_sample_scores)};
}

ScoredEnsemble fit_boosted_trees(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                                 const EnsembleOptions& options, size_t max_round_count,
                                 size_t fold_count) {
  const BoostingProblem problem = make_boosting_problem(training_set);
  const size_t output_count = problem.objective.get_output_count();
  const Seed seed = training_set.seed.with("boosting");
  // A constant model remains if the rows form a single group.
  const DoubleVector base_scores = problem.objective.apply_link(
      problem.compute_mean_targets(make_iota<RowIndex>(training_set.size())));
  ScoredEnsemble result{{base_scores}};
  for (size_t row = 0; row < training_set.size(); ++row)
    result.out_of_sample_scores.append_range(base_scores);
  const std::vector<RowSplit> folds = make_row_folds(problem, fold_count, seed);
  if (folds.empty()) return result;

  const auto grid = make_boosting_grid(matrix, matrix.get_row_count(), options);
  std::vector<Booster> boosters;
  boosters.reserve(folds.size());
  for (const RowSplit& fold : folds)
    boosters.emplace_back(grid, problem, options, fold, seed.with(boosters.size()));
  const BestRound best =
      boost_until_flat(boosters, problem.objective, max_round_count, training_set.on_progress);
  std::ranges::fill(result.ensemble.base_scores, 0);
  const double* scores = best.held_out.raw_scores.data();
  for (size_t f = 0; f < folds.size(); ++f) {
    Ensemble ensemble = std::move(boosters[f]).finish();
    ensemble.trees.resize(best.round_count * output_count);
    ensemble.scale(divide_as_double(1, folds.size()));
    result.ensemble.add(std::move(ensemble));
    for (const RowIndex row : folds[f].validation_rows) {
      std::copy_n(scores, output_count, &result.out_of_sample_scores[row * output_count]);
      scores += output_count;
    }
  }
  return result;
}

}  // namespace ballast
