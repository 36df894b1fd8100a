#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/estimators/ensemble_members.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/learning/tree_model.hpp>
#include <ballast/statistics/matrix.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// A threshold for `estimate_overlap`.
constexpr double min_stable_overlap = 0.5;
constexpr size_t stable_rank_margin = 5;

struct TopRules {
  std::vector<Region> regions;
  std::vector<RegionImportance> splits;  // with two classes, all increase the score of their class
};

TopRules select_top_rules(const Model& model) {
  const RegionPredictor& predictor = get_region_predictor(model);
  const std::vector<RegionImportance> importances = predictor.compute_importances();
  TopRules rules;
  for (const size_t index : rank_by_importance(importances)) {
    if (rules.regions.size() == max_evidence_region_count) break;
    rules.regions.push_back(predictor.get_regions()[index]);
    RegionImportance& split = rules.splits.emplace_back(importances[index]);
    if (model.classes.size() == 2 && !std::exchange(split.increases_score, true))
      split.class_index = 1 - split.class_index;
  }
  return rules;
}

DoubleVector extract_mass_column(std::span<const float> masses, size_t column_count,
                                 size_t column) {
  DoubleVector values(masses.size() / column_count);
  for (size_t i = 0; i < values.size(); ++i) values[i] = masses[i * column_count + column];
  return values;
}

double interpolate_quantile(const DoubleVector& sorted_values, double probability) {
  if (sorted_values.empty()) return not_a_number;
  const double position = probability * static_cast<double>(sorted_values.size() - 1);
  return std::lerp(sorted_values[static_cast<size_t>(position)],
                   sorted_values[static_cast<size_t>(std::ceil(position))],
                   position - std::floor(position));
}

// Returns the mean of each class, the quartiles of each class, and the effect size.
// The effect size compares `compared_class` with the other classes or, in regression, with class 0.
DoubleVector summarise_masses(const DoubleVector& masses, const DoubleVector& class_indices,
                              size_t class_count, size_t compared_class, bool is_regression) {
  std::vector<DoubleVector> class_masses(class_count);
  for (size_t i = 0; i < masses.size(); ++i)
    class_masses[static_cast<size_t>(class_indices[i])].push_back(masses[i]);
  DoubleVector summary(class_count);
  DoubleVector reference_masses;
  for (size_t k = 0; k < class_count; ++k) {
    std::ranges::sort(class_masses[k]);
    summary[k] = compute_mean_and_stddev(class_masses[k]).mean;
    for (const double probability : {0.25, 0.5, 0.75})
      summary.push_back(interpolate_quantile(class_masses[k], probability));
    if (is_regression ? k == 0 : k != compared_class)
      reference_masses.append_range(class_masses[k]);
  }
  summary.push_back(2 * compute_roc_auc(class_masses[compared_class], std::move(reference_masses)) -
                    1);
  return summary;
}

// Returns the mean target of the items on each side of `threshold`; for an empty side, of all
// items.
std::array<double, 2> fit_stump_values(const DoubleVector& masses, const DoubleVector& targets,
                                       double threshold) {
  std::array<DoubleVector, 2> sides;
  for (size_t i = 0; i < masses.size(); ++i)
    sides[masses[i] > threshold ? 1 : 0].push_back(targets[i]);
  return {compute_mean_and_stddev(sides[0].empty() ? targets : sides[0]).mean,
          compute_mean_and_stddev(sides[1].empty() ? targets : sides[1]).mean};
}

std::optional<size_t> find_duplicated_rule(const TopRules& rules, const Model& model, size_t rank) {
  // Other models select few regions, and may use the difference between two similar ones.
  if (dynamic_cast<const TreeModel*>(model.predictor.get()) == nullptr) return std::nullopt;
  const std::vector<RegionSketch>& sketches = model.training_summary.sketches;
  const auto get_effect = [&](size_t r) {
    return std::tuple(rules.splits[r].class_index, rules.splits[r].increases_score,
                      rules.regions[r].weighting);
  };
  for (size_t r = 0; r < rank; ++r) {
    if (!model.evidence.regions[r].duplicate_of && get_effect(r) == get_effect(rank) &&
        estimate_overlap(sketches[r], sketches[rank]) >= min_duplicate_overlap)
      return r;
  }
  return std::nullopt;
}

// Among many regions some overlap by chance, so if the folds' regions are ranked, only those of a
// similar rank are compared.
void set_stabilities(ModelEvidence& evidence, std::span<const RegionSketch> sketches,
                     std::span<const std::vector<RegionSketch>> fold_sketches, bool are_ranked) {
  evidence.compared_fold_count = fold_sketches.size();
  for (size_t r = 0; r < evidence.regions.size(); ++r) {
    const auto has_overlap = [&](const std::vector<RegionSketch>& fold) {
      const size_t count =
          are_ranked ? std::min(fold.size(), r + 1 + stable_rank_margin) : fold.size();
      return std::ranges::any_of(std::span(fold).first(count), [&](const RegionSketch& other) {
        return estimate_overlap(sketches[r], other) >= min_stable_overlap;
      });
    };
    evidence.regions[r].stability =
        fold_sketches.empty() ? not_a_number
                              : divide_as_double(std::ranges::count_if(fold_sketches, has_overlap),
                                                 fold_sketches.size());
  }
}

// In classification, the rule separates its class from the others. Returns NaN if the test items
// do not include both.
double score_rule(const Model& model, const RegionImportance& split, size_t rank,
                  const DoubleVector& masses, FoldPredictions predictions) {
  for (size_t i = 0; i < masses.size(); ++i) {
    const bool is_above = masses[i] > split.threshold;
    if (model.classes.empty()) {
      predictions.y_pred[i] = model.training_summary.stump_values[rank][is_above ? 1 : 0];
      continue;
    }
    predictions.y_true[i] = predictions.y_true[i] == static_cast<double>(split.class_index) ? 1 : 0;
    predictions.y_pred[i] = is_above == split.increases_score ? 1 : 0;
  }
  if (model.classes.empty()) return compute_baseline_relative_score(predictions, 0);
  const auto [min_target, max_target] = std::ranges::minmax(predictions.y_true);
  return min_target == max_target ? not_a_number : compute_baseline_relative_score(predictions, 2);
}

void append_fold_predictions(const DataTree& fold, const char* prediction_name, size_t class_count,
                             FoldPredictions& predictions, std::vector<size_t>& groups) {
  const Int64Vector& fold_groups = fold.get_int64s("groups");
  groups.append_range(fold_groups);
  for (const auto& [name, values] :
       {std::pair("truth", &predictions.y_true), std::pair(prediction_name, &predictions.y_pred),
        std::pair("baseline", &predictions.y_baseline)}) {
    for (const double value : fold.get_doubles(name, fold_groups.size())) {
      if (class_count > 0 &&
          (std::isnan(value) || value < 0 || value >= static_cast<double>(class_count)))
        throw InputError("corrupt evidence: '{}' has the class index {}", name, value);
      values->push_back(value);
    }
  }
}

// Pools the array `prediction_name` over the folds.
ChanceTest test_pooled_folds(const DataTree& model_fold, std::span<const DataTree> other_folds,
                             const char* prediction_name, size_t class_count) {
  FoldPredictions predictions;
  std::vector<size_t> groups;
  append_fold_predictions(model_fold, prediction_name, class_count, predictions, groups);
  // With `select`, another fold may have chosen another type of model.
  for (const DataTree& fold : other_folds) {
    if (fold.arrays.contains(prediction_name))
      append_fold_predictions(fold, prediction_name, class_count, predictions, groups);
  }
  return run_chance_test(predictions, groups, class_count, !other_folds.empty());
}

}  // namespace

void add_training_evidence(Model& model, const ItemSource& source,
                           const DistributedItems& training_items, const Labels& labels,
                           std::span<const size_t> train_indices,
                           const InternalValidation& validation) {
  if (!has_regions(model)) return;
  const TopRules rules = select_top_rules(model);
  const size_t rule_count = rules.regions.size();
  const RegionSpace& space = get_region_predictor(model).get_space();
  std::vector<Region> sketched_regions = rules.regions;
  for (const auto& regions : validation.fold_regions) sketched_regions.append_range(regions);
  RegionSketcher sketcher(space.channels, std::move(sketched_regions), labels.targets.size());
  const MassEvaluator evaluator(space, rules.regions);
  const auto local_indices = source.select_local_indices(train_indices);
  std::vector<float> masses(local_indices.size() * rule_count);
  parallel_for(local_indices.size(), [&](size_t i) {
    const Item& item = *training_items.local_items[i];
    evaluator.evaluate(item, std::span(masses).subspan(i * rule_count, rule_count));
    sketcher.add_item(item, local_indices[i]);
  });
  masses = training_items.communicator.all_gather(masses);
  std::vector<RegionSketch> sketches = sketcher.gather_sketches(training_items.communicator);
  std::vector<std::vector<RegionSketch>> fold_sketches;
  for (size_t offset = rule_count; const auto& regions : validation.fold_regions) {
    fold_sketches.emplace_back(std::from_range,
                               std::span(sketches).subspan(offset, regions.size()));
    offset += regions.size();
  }
  sketches.resize(rule_count);

  const bool is_regression = labels.classes.empty();
  const Labels class_labels = is_regression ? labels.split_into_terciles(train_indices) : labels;
  const size_t class_count = class_labels.classes.size();
  const DoubleVector class_indices = class_labels.get_targets(train_indices);
  model.evidence = {.classes = class_labels.classes, .chance_test = validation.chance_test};
  if (const StackedModel* stack = find_stacked_model(model)) {
    const MemberSummary& member = stack->get_members().front();
    model.evidence.sparse_member_test = {validation.chance_test.item_count, member.validation_score,
                                         validation.chance_test.chance_score, member.p_value};
  }
  model.training_summary = {std::move(sketches)};
  const Matrix summaries =
      compute_replicated_matrix(training_items.communicator, rule_count, [&](size_t r) {
        return summarise_masses(
            extract_mass_column(masses, rule_count, r), class_indices, class_count,
            is_regression ? class_count - 1 : rules.splits[r].class_index, is_regression);
      });
  for (size_t r = 0; r < rule_count; ++r) {
    const std::span summary = summaries.get_row(r);
    RegionEvidence& evidence = model.evidence.regions.emplace_back();
    evidence.class_means.assign_range(summary.first(class_count));
    evidence.class_quartiles.assign_range(summary.subspan(class_count, 3 * class_count));
    evidence.effect_size = summary.back();
    evidence.duplicate_of = find_duplicated_rule(rules, model, r);
    if (!is_regression) continue;
    model.training_summary.stump_values.push_back(
        fit_stump_values(extract_mass_column(masses, rule_count, r),
                         labels.get_targets(train_indices), rules.splits[r].threshold));
  }
  set_stabilities(model.evidence, model.training_summary.sketches, fold_sketches,
                  /*are_ranked=*/false);
}

FoldEvidenceCollector::FoldEvidenceCollector(const Model& model, const ItemSource& source,
                                             std::span<const size_t> test_indices)
    : model_(model),
      local_indices_(source.select_local_indices(test_indices)),
      regions_(select_top_rules(model).regions),
      evaluator_(get_region_predictor(model).get_space(), regions_),
      sketcher_(model.predictor->get_channels(), regions_, source.get_dataset().items.size()),
      masses_(local_indices_.size() * regions_.size()),
      sparse_member_values_(find_stacked_model(model) == nullptr ? 0 : local_indices_.size()) {}

void FoldEvidenceCollector::add_item(size_t position, const Item& item) {
  evaluator_.evaluate(item,
                      std::span(masses_).subspan(position * regions_.size(), regions_.size()));
  sketcher_.add_item(item, local_indices_[position]);
  if (sparse_member_values_.empty()) return;
  sparse_member_values_[position] =
      get_region_predictor(model_).predict(item, /*is_staged=*/false).value;
}

DataTree FoldEvidenceCollector::finish(const Communicator& communicator,
                                       const FoldPredictions& predictions,
                                       std::span<const size_t> groups) const {
  const std::vector<float> masses = communicator.all_gather(masses_);
  std::vector<RegionSketch> sketches = sketcher_.gather_sketches(communicator);
  const TopRules rules = select_top_rules(model_);
  DoubleVector scores(regions_.size());
  for (size_t r = 0; r < scores.size(); ++r) {
    sketches[r].merge(model_.training_summary.sketches[r]);
    scores[r] = score_rule(model_, rules.splits[r], r,
                           extract_mass_column(masses, scores.size(), r), predictions);
  }
  DataTree fold{.arrays = {{"truth", {predictions.y_true}},
                           {"predicted", {predictions.y_pred}},
                           {"baseline", {predictions.y_baseline}},
                           {"groups", make_int64_array(groups)},
                           {"rule_scores", {scores}},
                           {"sketches", serialise_sketches(sketches)}}};
  if (find_stacked_model(model_) != nullptr)
    fold.arrays["sparse_member_predicted"] = {communicator.all_gather(sparse_member_values_)};
  return fold;
}

void combine_fold_evidence(Model& model, const DataTree& model_fold,
                           std::span<const DataTree> other_folds) {
  ModelEvidence& evidence = model.evidence;
  const DoubleVector& scores = model_fold.get_doubles("rule_scores", evidence.regions.size());
  const auto sketches = deserialise_sketches(model_fold.get_doubles("sketches"));
  if (sketches.size() != scores.size())
    throw InputError("corrupt evidence: {} sketches for {} rules", sketches.size(), scores.size());
  for (size_t r = 0; r < scores.size(); ++r) evidence.regions[r].held_out_score = scores[r];

  evidence.test_item_count = model_fold.get_int64s("groups").size();
  std::vector<std::vector<RegionSketch>> fold_sketches;
  for (const DataTree& fold : other_folds)
    fold_sketches.push_back(deserialise_sketches(fold.get_doubles("sketches")));
  set_stabilities(evidence, sketches, fold_sketches, /*are_ranked=*/true);
  const size_t class_count = model.classes.size();
  evidence.chance_test = test_pooled_folds(model_fold, other_folds, "predicted", class_count);
  if (find_stacked_model(model) == nullptr) return;
  evidence.sparse_member_test =
      test_pooled_folds(model_fold, other_folds, "sparse_member_predicted", class_count);
}

std::string describe_chance_test(const Model& model) {
  const ChanceTest& test = model.evidence.chance_test;
  const bool is_ensemble = find_stacked_model(model) != nullptr;
  if (!is_ensemble && has_regions(model) && get_region_predictor(model).get_regions().empty())
    return "No better than chance: this model has no region, so it predicts a constant.";
  if (test.item_count == 0) {
    return "Not tested against chance: this model has no held-out predictions, so its rules may "
           "describe noise.";
  }
  return fmt::format(
      "{} than chance: {} {:.3f} against {:.3f} (p {}), in {} {}.{}",
      test.is_significant() ? "Better" : "No better",
      model.classes.empty() ? "R^2" : "balanced accuracy", test.score, test.chance_score,
      test.p_value < 1e-4 ? "< 0.0001" : fmt::format("= {:.2g}", test.p_value), test.item_count,
      model.evidence.test_item_count > 0 ? "out-of-fold predictions"
      : is_ensemble ? "out-of-sample predictions that also chose the members' weights"
                    : "predictions of the validation folds that also chose the model's size",
      is_ensemble ? " " + describe_ensemble_members(model) : "");
}

}  // namespace ballast
