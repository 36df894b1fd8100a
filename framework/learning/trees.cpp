#include <ballast/learning/boosting.hpp>
#include <ballast/learning/category_proposal.hpp>
#include <ballast/learning/forest_builder.hpp>
#include <ballast/learning/half_space_proposal.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/sparse/selection_path.hpp>
#include <ballast/learning/trees.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Each validation fold costs one fit. Folds are added until they hold `target_validation_size`
// items or all are used.
constexpr size_t validation_fold_count = 5;
constexpr size_t target_validation_size = 150;
constexpr size_t max_forest_calibration_rounds = 100;

/// The best round count, and the calibration scale of the raw scores at that round.
struct EarlyStoppingResult {
  size_t round_count = 0;
  double scale = 1;
  ChanceTest chance_test;
};

DoubleVector compute_balanced_class_weights(const TrainingSet& training_set) {
  DoubleVector weights = training_set.compute_class_sizes();
  for (double& weight : weights) weight = 1 / std::max(weight, 1.0);
  return weights;
}

/// Callbacks that adapt the features to the labels. Each may be empty.
struct FeatureAdapters {
  /// Appends columns to the matrix, given the gains of a pilot fit.
  std::function<void(const DoubleVector& gains, size_t pass_index)> refine;
  /// Appends to the matrix the columns of a search on the rows of positive weight.
  std::function<void(const DoubleVector& weights)> append_searched;
  /// Like `append_searched`, but appends to a copy of the matrix.
  std::function<std::unique_ptr<BinnedFeatureMatrix>(const DoubleVector& weights)> make_fold_matrix;
};

struct TreeValidationFold {
  RowSplit split;
  /// A copy of the matrix, with the columns of a search on the training rows; null without a
  /// search.
  std::unique_ptr<BinnedFeatureMatrix> searched_matrix;
};

std::vector<TreeValidationFold> make_validation_folds(const BoostingProblem& problem,
                                                      const FeatureAdapters& adapters, Seed seed) {
  std::vector<TreeValidationFold> folds;
  for (size_t validation_size = 0;
       const RowSplit& split : make_row_folds(problem, validation_fold_count, seed)) {
    if (validation_size >= target_validation_size) break;
    validation_size += split.validation_rows.size();
    folds.push_back({split});
    if (!adapters.make_fold_matrix) continue;
    DoubleVector weights = problem.weights;
    for (const RowIndex row : split.validation_rows) weights[row] = 0;
    folds.back().searched_matrix = adapters.make_fold_matrix(weights);
  }
  return folds;
}

void append_forest_predictions(const ScoredForest& forest, const BoostingProblem& problem,
                               HeldOutPredictions& held_out) {
  const size_t output_count = problem.objective.get_output_count();
  for (const RowIndex row : forest.scored_rows) {
    problem.append_prediction(row, {&forest.out_of_sample_scores[row * output_count], output_count},
                              held_out);
  }
}

// A forest does not overfit with more rounds, so only its scale is selected, on a short fit.
EarlyStoppingResult run_early_stopping(const BinnedFeatureMatrix& matrix,
                                       std::span<const TreeValidationFold> folds,
                                       const BoostingProblem& problem,
                                       const EnsembleOptions& options, size_t max_round_count,
                                       Seed seed, const ProgressCallback& on_progress) {
  if (folds.empty()) return {max_round_count};
  std::shared_ptr<const GridMatrix> grid;
  std::vector<Booster> boosters;
  std::vector<size_t> held_out_groups;
  BestRound best{max_round_count};
  for (size_t f = 0; f < folds.size(); ++f) {
    const auto& [split, searched_matrix] = folds[f];
    for (const RowIndex row : split.validation_rows) held_out_groups.push_back(problem.groups[row]);
    const BinnedFeatureMatrix& fold_matrix = searched_matrix ? *searched_matrix : matrix;
    const Seed fold_seed = seed.with(held_out_groups.size());
    if (!options.grower.is_randomised) {
      if (!grid || searched_matrix)
        grid = make_boosting_grid(fold_matrix, matrix.get_row_count(), options);
      boosters.emplace_back(grid, problem, options, split, fold_seed);
      continue;
    }
    append_forest_predictions(
        build_forest(fold_matrix, problem, options, split,
                     std::min(max_round_count, max_forest_calibration_rounds), fold_seed,
                     scale_progress(on_progress, divide_as_double(f, folds.size()),
                                    divide_as_double(f + 1, folds.size()))),
        problem, best.held_out);
  }
  if (options.grower.is_randomised) {
    best.calibration = fit_calibration(problem.objective, best.held_out);
  } else {
    best = boost_until_flat(boosters, problem.objective, max_round_count, on_progress);
  }
  return {
      best.round_count, best.calibration.scale,
      test_held_out_predictions(problem.objective, best.held_out, held_out_groups, folds.size())};
}

Ensemble build_ensemble(const BinnedFeatureMatrix& matrix, const BoostingProblem& problem,
                        const EnsembleOptions& options, EarlyStoppingResult stopping,
                        bool is_validated, size_t row_count, Seed seed,
                        const ProgressCallback& on_progress) {
  const std::vector<size_t> indices =
      Random(seed).sample_indices(row_count, matrix.get_row_count());
  const RowSplit rows{{indices.begin(), indices.end()}};
  Ensemble ensemble;
  if (options.grower.is_randomised) {
    ScoredForest forest =
        build_forest(matrix, problem, options, rows, stopping.round_count, seed, on_progress);
    if (!is_validated) {
      HeldOutPredictions out_of_bag;
      append_forest_predictions(forest, problem, out_of_bag);
      // Without out-of-bag rows, use 4: the slope of the logit function at probability 1/2.
      const bool has_no_calibration_data =
          out_of_bag.targets.empty() && problem.objective.get_class_count() > 0;
      stopping.scale =
          has_no_calibration_data ? 4 : fit_calibration(problem.objective, out_of_bag).scale;
    }
    ensemble = std::move(forest.ensemble);
  } else {
    Booster booster(make_boosting_grid(matrix, indices.size(), options), problem, options, rows,
                    seed);
    for (size_t round_index = 0; round_index < stopping.round_count; ++round_index) {
      on_progress(divide_as_double(round_index, stopping.round_count));
      booster.add_round();
    }
    ensemble = std::move(booster).finish();
  }
  ensemble.scale(stopping.scale);
  return ensemble;
}

// Returns the feature gains of a short fit with a raised learning rate, on a subsample whose size
// is proportional to the square root of the row count.
DoubleVector compute_pilot_gains(const BinnedFeatureMatrix& matrix, const BoostingProblem& problem,
                                 const TreeOptions& options, Seed seed,
                                 const ProgressCallback& on_progress) {
  constexpr size_t speedup_factor = 5;
  EnsembleOptions pilot_options = options.ensembles.front();
  pilot_options.learning_rate = std::min(0.3, pilot_options.learning_rate * speedup_factor);
  const auto row_count = static_cast<size_t>(60 * std::sqrt(matrix.get_row_count()));
  const EarlyStoppingResult stopping{
      ceil_div(std::min<size_t>(options.max_round_count, 300), speedup_factor)};
  return build_ensemble(matrix, problem, pilot_options, stopping, /*is_validated=*/false, row_count,
                        seed, on_progress)
      .compute_feature_gains(matrix.get_column_count());
}

Ensemble fit_with_refinement(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                             const TreeOptions& options, const FeatureAdapters& adapters) {
  const BoostingProblem problem = make_boosting_problem(
      training_set, options.balances_classes ? compute_balanced_class_weights(training_set)
                                             : options.class_weights);
  const size_t ensemble_count = options.ensembles.size();
  // The search sees a forest's out-of-bag rows, so they cannot calibrate it.
  const auto uses_validation = [&](const EnsembleOptions& ensemble_options) {
    return ensemble_options.grower.is_randomised ? adapters.make_fold_matrix != nullptr
                                                 : options.use_early_stopping;
  };
  const size_t validated_count = std::ranges::count_if(options.ensembles, uses_validation);
  const auto phase_count = static_cast<double>(ensemble_count + validated_count);
  double completed_phase_count = 0;
  const ProgressCallback on_progress = [&](double progress) {
    training_set.on_progress((completed_phase_count + progress) / phase_count);
  };

  // Early stopping runs before refinement: refined regions depend on all labels, which would leak
  // into the validation set.
  std::vector<EarlyStoppingResult> stopping_results(ensemble_count, {options.max_round_count});
  const Seed validation_seed = training_set.seed.with("validation");
  std::vector<TreeValidationFold> folds;
  if (validated_count > 0) folds = make_validation_folds(problem, adapters, validation_seed);
  const bool has_folds = !folds.empty();
  for (size_t e = 0; e < ensemble_count; ++e) {
    if (!uses_validation(options.ensembles[e])) continue;
    stopping_results[e] = training_set.replay_log.get_or_compute([&] {
      return std::vector{run_early_stopping(matrix, folds, problem, options.ensembles[e],
                                            options.max_round_count, validation_seed, on_progress)};
    })[0];
    training_set.on_validation({stopping_results[e].chance_test});
    ++completed_phase_count;
  }
  folds.clear();
  for (size_t pass_index = 0; adapters.refine && pass_index < options.refinement_count;
       ++pass_index) {
    const Seed seed = training_set.seed.with("pilot").with(pass_index);
    const ProgressCallback report_unchanged_progress = [&](double /*progress*/) { on_progress(0); };
    adapters.refine(training_set.replay_log.get_or_compute([&] {
      return compute_pilot_gains(matrix, problem, options, seed, report_unchanged_progress);
    }),
                    pass_index);
  }
  if (adapters.append_searched) adapters.append_searched(problem.weights);
  Ensemble combined;
  for (size_t e = 0; e < ensemble_count; ++e, ++completed_phase_count) {
    Ensemble ensemble =
        build_ensemble(matrix, problem, options.ensembles[e], stopping_results[e],
                       has_folds && uses_validation(options.ensembles[e]), matrix.get_row_count(),
                       training_set.seed.with("trees").with(e), on_progress);
    ensemble.scale(divide_as_double(1, ensemble_count));
    if (e == 0) {
      combined = std::move(ensemble);
    } else {
      combined.add(std::move(ensemble));
    }
  }
  return combined;
}

// The feature that counts all infinite bars is duplicated.
void append_infinite_bar_regions(const DistributedItems& items,
                                 std::span<const Weighting> weightings,
                                 std::vector<Region>& regions) {
  for (const Weighting weighting : weightings) {
    if (weighting == Weighting::persistence) continue;
    for (const Region& region : propose_infinite_bar_regions(items, weighting)) {
      const bool is_total_count = std::get<Box>(region.shape).intervals.size() == 1;
      regions.insert(regions.end(), is_total_count ? feature_copy_count : 1, region);
    }
  }
}

}  // namespace

size_t count_validation_folds(size_t item_count) {
  const size_t fold_size = std::max<size_t>(1, item_count / validation_fold_count);
  return std::min(validation_fold_count, ceil_div(target_validation_size, fold_size));
}

Ensemble fit_ensemble(const BinnedFeatureMatrix& matrix, const TrainingSet& training_set,
                      const TreeOptions& options) {
  return fit_with_refinement(matrix, training_set, options, {});
}

TreeModel fit_trees(const TrainingSet& training_set, const TreeOptions& options) {
  const auto samples =
      sample_channels(training_set.items, tree_sample_size, training_set.seed.with("sample"));
  const auto space = RegionSpace::from_samples(training_set.items.channels, samples);
  const RegionSampler sampler(space, samples, options.candidates);
  std::vector<Region> regions = sampler.sample_coarse_regions(training_set.seed.with("regions"));
  regions.append_range(
      propose_half_spaces(training_set.items, samples, options.candidates, training_set.seed));
  regions.append_range(propose_categories(training_set.items, options.candidates.category_count,
                                          options.candidates.category_axis_names));
  append_infinite_bar_regions(training_set.items, options.candidates.weightings, regions);
  BinnedFeatureMatrix matrix = make_mass_feature_matrix(training_set.items, options.binning);
  constexpr double matrix_time_fraction = 0.1;
  append_mass_features(matrix, training_set.items, space, regions,
                       scale_progress(training_set.on_progress, 0, matrix_time_fraction));

  const size_t refined_count = ceil_div(regions.size(), 4);
  TrainingSet boosting_phase = training_set.make_phase(matrix_time_fraction, 1);
  // The searches repeat the last reported progress, which must not decrease.
  double last_progress = 0;
  boosting_phase.on_progress = [&, report = boosting_phase.on_progress](double progress) {
    report(last_progress = progress);
  };
  FeatureAdapters adapters{[&](const DoubleVector& gains, size_t pass_index) {
    const auto refined_regions = sampler.sample_refined_regions(
        regions, gains, refined_count, training_set.seed.with("finer").with(pass_index));
    append_mass_features(matrix, training_set.items, space, refined_regions);
    regions.append_range(refined_regions);
  }};
  std::unique_ptr<const RegionSearch> search;
  const auto append_searched_columns = [&](BinnedFeatureMatrix& target,
                                           const DoubleVector& weights) {
    std::vector<Region> copies;
    for (const Region& region :
         search_regions(*search, {training_set.class_count, training_set.targets, weights},
                        options.searched_region_count, training_set.replay_log,
                        [&](double /*progress*/) { boosting_phase.on_progress(last_progress); }))
      copies.insert(copies.end(), feature_copy_count, region);
    append_mass_features(target, training_set.items, space, copies);
    return copies;
  };
  if (options.searched_region_count > 0) {
    search = std::make_unique<RegionSearch>(
        training_set.items, make_search_options(options.candidates.weightings), training_set.seed);
    adapters.append_searched = [&](const DoubleVector& weights) {
      regions.append_range(append_searched_columns(matrix, weights));
    };
    adapters.make_fold_matrix = [&](const DoubleVector& weights) {
      auto fold_matrix = std::make_unique<BinnedFeatureMatrix>(matrix);
      append_searched_columns(*fold_matrix, weights);
      return fold_matrix;
    };
  }
  Ensemble ensemble = fit_with_refinement(matrix, boosting_phase, options, adapters);
  return TreeModel::from_candidates(space, regions, std::move(ensemble),
                                    Objective(training_set.class_count));
}

}  // namespace ballast
