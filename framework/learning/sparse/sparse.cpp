#include <ballast/learning/candidate_regions.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/sparse/matrix_columns.hpp>
#include <ballast/learning/sparse/sparse.hpp>
#include <ballast/learning/sparse/sparse_validation.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Each fold repeats the whole search.
constexpr size_t sparse_fold_count = 5;
// `fit_sparse` adds folds until they hold this many groups.
constexpr size_t sparse_validation_size = 150;

DoubleVector compute_item_weights(const TrainingSet& training_set, bool balances_classes) {
  DoubleVector weights = training_set.item_weights;
  weights.resize(training_set.size(), 1);
  if (!balances_classes) return weights;
  const DoubleVector class_sizes = training_set.compute_class_sizes();
  for (size_t row = 0; row < weights.size(); ++row)
    weights[row] /= class_sizes[training_set.get_class_index(row)];
  return weights;
}

// Returns the first of `fold_count` folds that together hold out `held_out_group_count` groups.
std::vector<Split> make_validation_splits(const TrainingSet& training_set, size_t fold_count,
                                          size_t held_out_group_count) {
  const std::vector<LabelledItem> items = make_labelled_rows(training_set);
  const size_t group_count = count_groups(items);
  std::vector<Split> splits;
  size_t held_out_row_count = 0;
  for (Split& split :
       make_stratified_folds(items, fold_count, training_set.seed.with("validation"))) {
    if (split.train.empty() || split.test.empty() ||
        held_out_row_count * group_count >= held_out_group_count * items.size())
      continue;
    held_out_row_count += split.test.size();
    splits.push_back(std::move(split));
  }
  return splits;
}

// Many correlated features need more shrinkage. Few rows do not get it, because their coefficients
// must be large to separate the classes.
double compute_penalty_factor(size_t row_count, size_t max_region_count) {
  const double size_ratio = std::min(divide_as_double(row_count, large_sparse_item_count),
                                     divide_as_double(max_region_count, 10));
  return std::clamp(size_ratio * size_ratio, 1.0, 10.0);
}

// Returns the problem that is trained on a stratified sample of about `max_row_count` of `rows`.
GlmProblem make_problem_on_rows(const TrainingSet& training_set, const DoubleVector& weights,
                                std::span<const size_t> rows, size_t max_row_count) {
  std::vector<size_t> sampled_rows;
  if (rows.size() > max_row_count) {
    std::vector<LabelledItem> items;
    for (const size_t row : rows)
      items.push_back(
          {row, training_set.class_count == 0 ? 0 : training_set.get_class_index(row), row});
    sampled_rows = make_stratified_holdout(items, divide_as_double(max_row_count, rows.size()),
                                           training_set.seed.with("rows"))
                       .test;
    if (!sampled_rows.empty()) rows = sampled_rows;
  }
  DoubleVector row_weights(weights.size());
  for (const size_t row : rows) row_weights[row] = weights[row];
  return {training_set.class_count, training_set.targets, std::move(row_weights)};
}

// Validates the number of regions on `splits`, and then selects that many on all rows.
SparseFit select_regions(const TrainingSet& training_set, const DoubleVector& weights,
                         std::span<const Split> splits, const PathFactory& make_path,
                         const SparseSelectionOptions& options) {
  const double validation_fraction =
      options.use_early_stopping ? divide_as_double(splits.size(), splits.size() + 1) : 0;
  SparseValidation validation{options.max_region_count};
  if (options.use_early_stopping) {
    validation = validate_region_count(training_set.make_phase(0, validation_fraction), weights,
                                       splits, make_path, options.max_region_count);
  }
  SelectionPath path = make_path(make_iota(training_set.size()));
  const TrainingSet final_phase = training_set.make_phase(validation_fraction, 1);
  for (size_t count = 0; count < validation.region_count; ++count) {
    final_phase.on_progress(divide_as_double(count, validation.region_count));
    path.advance();
  }
  path.refine_all();
  return {SparseModel::from_glm(path.get_space(), path.get_regions(), path.get_model(),
                                validation.scale),
          std::move(validation.held_out_scores), std::move(validation.outcome)};
}

// The limits on the problem of each fold.
struct SelectionLimits {
  size_t row_count;
  size_t candidate_count;
};

SparseFit select_from_matrix(const BinnedFeatureMatrix& matrix, const RegionSpace& space,
                             std::span<const Region> regions, const TrainingSet& training_set,
                             const SparseSelectionOptions& options, std::span<const Split> splits,
                             SelectionLimits limits) {
  const auto decode = [&](std::span<const size_t> columns) {
    return decode_columns(matrix, columns);
  };
  RegionSearch search(training_set.items, space, regions, options.searched_axis_count,
                      training_set.seed);
  const bool is_screened = regions.size() > limits.candidate_count;
  if (!is_screened) search.set_candidates(regions, make_iota(regions.size()), decode);
  const DoubleVector weights = compute_item_weights(training_set, options.balances_classes);
  const auto make_path = [&](std::span<const size_t> rows) {
    GlmProblem problem = make_problem_on_rows(training_set, weights, rows, limits.row_count);
    problem.penalty *= compute_penalty_factor(training_set.size(), options.max_region_count);
    RegionSearch fold_search = search;
    if (is_screened) {
      fold_search.set_candidates(
          regions, screen_columns(matrix, regions.size(), problem, limits.candidate_count), decode);
    }
    return SelectionPath(std::move(fold_search), std::move(problem), training_set.replay_log,
                         {.defers_refinement = training_set.size() >= large_sparse_item_count,
                          .is_validation = rows.size() < training_set.size()});
  };
  return select_regions(training_set, weights, splits, make_path, options);
}

}  // namespace

SparseModel fit_sparse(const TrainingSet& training_set, const SparseOptions& options) {
  constexpr double matrix_fraction = 0.1;
  RegionSamplerOptions random_options = options.candidates;
  random_options.max_bounded_axes =
      std::min(random_options.max_bounded_axes, max_random_axis_count);
  const auto [space, regions] = propose_regions(training_set, random_options);
  BinnedFeatureMatrix matrix = make_mass_feature_matrix(training_set.items, {});
  append_mass_features(matrix, training_set.items, space, regions,
                       training_set.make_phase(0, matrix_fraction).on_progress);
  SparseFit fit = select_from_matrix(
      matrix, space, regions, training_set.make_phase(matrix_fraction, 1),
      {options.max_region_count, options.candidates.max_bounded_axes, options.use_early_stopping,
       options.balances_classes},
      make_validation_splits(training_set, sparse_fold_count, sparse_validation_size),
      {training_set.size(), max_sparse_candidate_count});
  if (options.use_early_stopping) training_set.on_validation(fit.validation);
  return std::move(fit.model);
}

SparseFit fit_sparse_on_matrix(const BinnedFeatureMatrix& matrix, const RegionSpace& space,
                               std::span<const Region> regions, const TrainingSet& training_set,
                               const SparseSelectionOptions& options) {
  // A step costs in proportion to rows x outputs x candidates.
  const size_t row_count = training_set.size();
  const size_t output_count = Objective(training_set.class_count).get_output_count();
  const SelectionLimits limits{std::clamp<size_t>(100'000 / output_count, 1500, 4000),
                               std::clamp<size_t>(500'000 / (row_count * output_count), 500, 2000)};
  // With many rows, a smaller training fraction costs little accuracy. With many classes, each
  // fold is expensive.
  const size_t fold_count = row_count < 500 && row_count * output_count < 1500
                                ? sparse_fold_count
                                : (row_count < limits.row_count ? 3 : 2);
  const std::vector<Split> splits = make_validation_splits(training_set, fold_count, row_count);
  SparseFit fit = select_from_matrix(matrix, space, regions, training_set, options, splits, limits);
  // A single group cannot be split. The model then has no region, so its scores are constant.
  for (size_t row = 0; options.use_early_stopping && splits.empty() && row < row_count; ++row)
    fit.held_out_scores.append_range(fit.model.get_intercepts());
  return fit;
}

}  // namespace ballast
