#include <ballast/core/error.hpp>
#include <ballast/learning/adaboost_model.hpp>
#include <ballast/learning/exhaustive_search.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_stored_round_count = 1'000'000;

std::vector<BinaryProblem> make_binary_problems(size_t class_count, MulticlassStrategy multiclass) {
  std::vector<BinaryProblem> problems;
  for (size_t positive_class = 0; positive_class < class_count; ++positive_class) {
    if (multiclass == MulticlassStrategy::one_versus_all && class_count > 2) {
      problems.push_back({positive_class, class_count});
      continue;
    }
    for (size_t negative_class = 0; negative_class < positive_class; ++negative_class)
      problems.push_back({positive_class, negative_class});
  }
  return problems;
}

BinaryProblemRows select_problem_rows(const BinaryProblem& problem,
                                      const TrainingSet& training_set) {
  BinaryProblemRows problem_rows{.seed = training_set.seed.with("contest")
                                             .with(problem.positive_class)
                                             .with(problem.negative_class),
                                 .replay_log = training_set.replay_log};
  for (size_t row = 0; row < training_set.size(); ++row) {
    const size_t class_index = training_set.get_class_index(row);
    if (class_index == problem.positive_class || class_index == problem.negative_class ||
        problem.negative_class == training_set.class_count) {
      problem_rows.rows.push_back(checked_cast<RowIndex>(row));
      problem_rows.labels.push_back(class_index == problem.positive_class ? 1 : -1);
    }
  }
  return problem_rows;
}

double compute_total_alpha(const BinaryProblem& problem) {
  double total_alpha = 0;
  for (const WeightedStump& stump : problem.stumps) total_alpha += stump.alpha;
  return total_alpha;
}

std::vector<Region> collect_regions(const std::vector<BinaryProblem>& problems) {
  std::vector<Region> regions;
  for (const BinaryProblem& problem : problems) {
    for (const WeightedStump& stump : problem.stumps) regions.push_back(stump.rule.region);
  }
  return regions;
}

}  // namespace

std::optional<WeakClassifier> fit_weak_classifier(const BinnedFeatureMatrix& matrix,
                                                  std::span<const Region> regions,
                                                  std::span<const size_t> columns,
                                                  const BinaryProblemRows& problem_rows,
                                                  std::span<const size_t> subsample_indices,
                                                  std::span<const double> weights) {
  std::vector<RowIndex> rows;
  std::vector<std::int64_t> values;
  rows.reserve(subsample_indices.size());
  values.reserve(subsample_indices.size());
  for (const size_t i : subsample_indices) {
    rows.push_back(problem_rows.rows[i]);
    values.push_back(problem_rows.labels[i] * static_cast<std::int64_t>(weights[i] * 0x1p52));
  }
  const auto stump = find_best_stump(matrix, columns, {rows, values}, problem_rows.replay_log);
  if (!stump) return std::nullopt;
  SplitResult split_result = apply_split(matrix, stump->split_point, problem_rows.rows);
  return WeakClassifier{
      {regions[stump->split_point.feature_index], split_result.threshold, stump->sign},
      std::move(split_result.is_above)};
}

AdaBoostModel::AdaBoostModel(RegionSpace space, std::vector<BinaryProblem> problems,
                             DoubleVector class_sizes, size_t round_count)
    : RegionPredictor(std::move(space), collect_regions(problems)),
      problems_(std::move(problems)),
      class_sizes_(std::move(class_sizes)),
      round_count_(round_count) {}

AdaBoostModel AdaBoostModel::fit(const TrainingSet& training_set, RegionSpace space,
                                 MulticlassStrategy multiclass, size_t round_count,
                                 const BinaryProblemLearner& weak_learner) {
  std::vector<BinaryProblem> problems = make_binary_problems(training_set.class_count, multiclass);
  for (size_t c = 0; c < problems.size(); ++c) {
    const BinaryProblemRows problem_rows = select_problem_rows(problems[c], training_set);
    if (problem_rows.rows.empty()) continue;
    DoubleVector item_weights;
    if (!training_set.item_weights.empty()) {
      for (const RowIndex row : problem_rows.rows)
        item_weights.push_back(training_set.item_weights[row]);
    }
    problems[c].stumps = fit_adaboost(
        problem_rows.labels, round_count,
        [&](auto weights, size_t round_index) {
          training_set.on_progress(
              divide_as_double(c * round_count + round_index, problems.size() * round_count));
          return weak_learner(problem_rows, weights, round_index);
        },
        std::move(item_weights));
  }

  return {std::move(space), std::move(problems), training_set.compute_class_sizes(), round_count};
}

Prediction AdaBoostModel::aggregate_margins(std::span<const double> margins) const {
  const size_t class_count = get_class_count();
  Prediction prediction{.scores = DoubleVector(class_count)};
  for (size_t c = 0; c < problems_.size(); ++c) {
    const BinaryProblem& problem = problems_[c];
    const double weighted_margin = margins[c] * get_margin_weight(problem);
    prediction.scores[problem.positive_class] +=
        weighted_margin + (is_one_versus_one(problem) && weighted_margin > 0 ? 1 : 0);
    if (problem.negative_class == class_count) continue;
    prediction.scores[problem.negative_class] +=
        -weighted_margin + (is_one_versus_one(problem) && weighted_margin < 0 ? 1 : 0);
  }
  const auto get_ranking_key = [&](size_t k) {
    return std::pair(prediction.scores[k], class_sizes_[k]);
  };
  size_t best_class = 0;
  for (size_t k = 1; k < class_count; ++k)
    best_class = get_ranking_key(k) > get_ranking_key(best_class) ? k : best_class;
  prediction.value = static_cast<double>(best_class);
  return prediction;
}

Prediction AdaBoostModel::predict(const Item& item, bool is_staged) const {
  struct MarginAccumulator {
    const float* masses;
    size_t stump_index = 0;
    double sum = 0;
    double total_alpha = 0;
  };
  const std::vector<float> masses = compute_masses(item);
  std::vector<MarginAccumulator> accumulators;
  for (const float* next_masses = masses.data(); const BinaryProblem& problem : problems_) {
    accumulators.push_back({std::exchange(next_masses, next_masses + problem.stumps.size())});
  }
  DoubleVector margins(problems_.size());
  DoubleVector staged_values;
  for (size_t stage = is_staged ? 1 : round_count_; stage <= round_count_; ++stage) {
    for (size_t c = 0; c < problems_.size(); ++c) {
      const std::vector<WeightedStump>& stumps = problems_[c].stumps;
      for (MarginAccumulator& accumulator = accumulators[c];
           accumulator.stump_index < stumps.size() &&
           stumps[accumulator.stump_index].round_index < stage;
           ++accumulator.stump_index) {
        const WeightedStump& stump = stumps[accumulator.stump_index];
        accumulator.sum += stump.predict(accumulator.masses[accumulator.stump_index]);
        accumulator.total_alpha += stump.alpha;
        margins[c] = accumulator.sum / accumulator.total_alpha;
      }
    }
    if (is_staged) staged_values.push_back(aggregate_margins(margins).value);
  }
  Prediction prediction = aggregate_margins(margins);
  prediction.staged_values = std::move(staged_values);
  return prediction;
}

std::vector<RegionImportance> AdaBoostModel::compute_importances() const {
  std::vector<RegionImportance> importances;
  for (const BinaryProblem& problem : problems_) {
    const double total_alpha = compute_total_alpha(problem);
    for (const WeightedStump& stump : problem.stumps) {
      // A stump with an infinite threshold is constant, so its region has no importance.
      const double importance = stump.rule.threshold < infinity ? stump.alpha / total_alpha : 0;
      const bool favours_negative =
          stump.rule.sign < 0 && problem.negative_class < get_class_count();
      importances.push_back({importance, stump.rule.threshold,
                             favours_negative ? problem.negative_class : problem.positive_class,
                             favours_negative || stump.rule.sign > 0});
    }
  }
  return importances;
}

Attribution AdaBoostModel::compute_attribution(const Item& item, size_t class_index) const {
  Attribution attribution{"score", 0, compute_masses(item), DoubleVector(get_regions().size())};
  for (size_t region_index = 0; const BinaryProblem& problem : problems_) {
    const double class_sign = problem.positive_class == class_index   ? 1
                              : problem.negative_class == class_index ? -1
                                                                      : 0;
    const double contribution_scale =
        class_sign * get_margin_weight(problem) / compute_total_alpha(problem);
    double sum = 0;
    for (const WeightedStump& stump : problem.stumps) {
      const double weighted_prediction = stump.predict(attribution.masses[region_index]);
      sum += weighted_prediction;
      (stump.rule.threshold < infinity ? attribution.contributions[region_index]
                                       : attribution.base_value) +=
          contribution_scale * weighted_prediction;
      ++region_index;
    }
    if (is_one_versus_one(problem) && class_sign * sum > 0) ++attribution.base_value;
  }
  return attribution;
}

DataTree AdaBoostModel::save() const {
  Int64Vector positive_classes, negative_classes, problem_indices, round_indices, signs;
  DoubleVector thresholds, errors, alphas;
  for (const BinaryProblem& problem : problems_) {
    for (const WeightedStump& stump : problem.stumps) {
      problem_indices.push_back(std::ssize(positive_classes));
      round_indices.push_back(checked_cast<std::int64_t>(stump.round_index));
      signs.push_back(stump.rule.sign);
      thresholds.push_back(stump.rule.threshold);
      errors.push_back(stump.error);
      alphas.push_back(stump.alpha);
    }
    positive_classes.push_back(checked_cast<std::int64_t>(problem.positive_class));
    negative_classes.push_back(checked_cast<std::int64_t>(problem.negative_class));
  }
  DataTree tree = save_regions(kind);
  tree.attributes["rounds"] = checked_cast<std::int64_t>(round_count_);
  tree.arrays["class_sizes"] = {class_sizes_};
  tree.groups["contests"].arrays = {{"positive", {positive_classes}},
                                    {"negative", {negative_classes}}};
  tree.groups["votes"].arrays = {
      {"contest", {problem_indices}}, {"round", {round_indices}}, {"sign", {signs}},
      {"threshold", {thresholds}},    {"error", {errors}},        {"weight", {alphas}}};
  return tree;
}

AdaBoostModel AdaBoostModel::load(const DataTree& tree) {
  RegionSpace space = deserialise_region_space(tree.get_group("channels"));
  const auto regions = deserialise_regions(tree.get_group("regions"), space.channels);
  const DoubleVector& class_sizes = tree.get_doubles("class_sizes");
  const DataTree& problems_tree = tree.get_group("contests");
  std::vector<BinaryProblem> problems(problems_tree.get_int64s("positive").size());
  const auto positive_classes =
      problems_tree.get_indices("positive", problems.size(), class_sizes.size());
  const auto negative_classes =
      problems_tree.get_indices("negative", problems.size(), class_sizes.size() + 1);
  for (size_t c = 0; c < problems.size(); ++c)
    problems[c] = {positive_classes[c], negative_classes[c]};

  const DataTree& stumps_tree = tree.get_group("votes");
  const size_t stump_count = regions.size();
  const auto round_count = static_cast<size_t>(tree.get_int64("rounds"));
  const Int64Vector& signs = stumps_tree.get_int64s("sign");
  if (problems.empty() || round_count > max_stored_round_count || signs.size() != stump_count) {
    throw InputError(
        "corrupt model: expected >= 1 binary problem, <= {} rounds and {} signs, got {}, {} and {}",
        max_stored_round_count, stump_count, problems.size(), round_count, signs.size());
  }
  const auto problem_indices = stumps_tree.get_indices("contest", stump_count, problems.size());
  const auto round_indices = stumps_tree.get_indices("round", stump_count, round_count);
  for (size_t v = 0; v < stump_count; ++v) {
    const MassRule rule{regions[v], stumps_tree.get_doubles("threshold", stump_count)[v],
                        signs[v] < 0 ? -1 : 1};
    problems[problem_indices[v]].stumps.push_back(
        {rule, round_indices[v], stumps_tree.get_doubles("error", stump_count)[v],
         stumps_tree.get_doubles("weight", stump_count)[v]});
  }
  return {std::move(space), std::move(problems), class_sizes, round_count};
}

}  // namespace ballast
