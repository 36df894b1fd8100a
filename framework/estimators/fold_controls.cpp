#include <ballast/estimators/fold_controls.hpp>
#include <ballast/learning/search/glm.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/statistics/block_permutations.hpp>
#include <ballast/statistics/chance_test.hpp>
#include <ballast/statistics/permutation.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Fits a linear or logistic model to the covariates of `split.train`, and predicts `split.test`.
DataTree predict_from_covariates(std::span<const ItemMetadata> items, const Labels& labels,
                                 const Split& split) {
  const DataTree encoding = fit_covariate_encoding(items, split.train);
  std::vector<size_t> indices = split.train;
  indices.append_range(split.test);
  std::vector<DoubleVector> columns(list_covariate_channels(encoding).size());
  DoubleVector targets(indices.size());
  DoubleVector weights(indices.size());
  for (size_t row = 0; row < indices.size(); ++row) {
    const ItemMetadata& item = items[indices[row]];
    for (size_t j = 0; const double value : encode_covariates(encoding, item.covariates, item.id))
      columns[j++].push_back(value);
    if (row >= split.train.size()) continue;
    targets[row] = labels.targets[indices[row]];
    weights[row] = labels.weights.empty() ? 1 : labels.weights[indices[row]];
  }
  const GlmProblem problem(labels.classes.size(), std::move(targets), std::move(weights));
  Glm model(problem);
  for (DoubleVector& column : columns) {
    throw_if_stop_requested();
    model.add_feature(std::make_shared<GlmFeature>(std::move(column), problem));
  }
  DoubleVector values;
  DoubleVector scores;
  for (size_t row = split.train.size(); row < indices.size(); ++row) {
    const DoubleVector raw_scores = model.compute_raw_scores({&row, 1});
    if (labels.classes.empty()) {
      values.push_back(problem.target_mean + problem.target_scale * raw_scores.front());
    } else {
      values.push_back(problem.objective.predict_value(raw_scores));
      scores.append_range(problem.objective.compute_probabilities(raw_scores));
    }
  }
  return {.arrays = {{"predicted", {std::move(values)}}, {"scores", {std::move(scores)}}}};
}

// Appends `fold` to `pooled`.
void concatenate_predictions(FoldPredictions& pooled, const FoldPredictions& fold) {
  pooled.y_true.append_range(fold.y_true);
  pooled.y_pred.append_range(fold.y_pred);
  pooled.y_baseline.append_range(fold.y_baseline);
}

// Returns the fraction of the permutations whose pooled score is at least the observed one.
double compute_score_p_value(std::span<const FoldPredictions> folds,
                             std::span<const DataTree> controls, size_t class_count) {
  FoldPredictions observed;
  for (const FoldPredictions& fold : folds) concatenate_predictions(observed, fold);
  std::vector<FoldPredictions> permuted;
  for (const DataTree& control : controls) {
    const DataTree& tree = control.get_group("permuted");
    const Int64Vector& counts = tree.get_int64s("counts");
    permuted.resize(counts.size());
    std::span<const double> values = tree.get_doubles("values");
    for (size_t k = 0; k < counts.size(); ++k) {
      for (DoubleVector* column :
           {&permuted[k].y_true, &permuted[k].y_pred, &permuted[k].y_baseline}) {
        column->append_range(values.first(checked_cast<size_t>(counts[k])));
        values = values.subspan(checked_cast<size_t>(counts[k]));
      }
    }
  }
  if (permuted.empty()) return not_a_number;
  const double threshold = compute_baseline_relative_score(observed, class_count) - tie_tolerance;
  // An undefined score counts against the model.
  const auto lower_count = std::ranges::count_if(permuted, [&](const FoldPredictions& predictions) {
    return compute_baseline_relative_score(predictions, class_count) < threshold;
  });
  return divide_as_double(std::ssize(permuted) - lower_count, permuted.size());
}

}  // namespace

struct FoldControls::Permutations : BlockPermutations {
  using BlockPermutations::BlockPermutations;
};

FoldControls::FoldControls(const Candidates& candidates, const Labels& labels,
                           std::span<const ItemMetadata> items)
    : candidates_(candidates), labels_(labels), items_(items) {
  std::ignore = fit_covariate_encoding(items, {});
  const ConfigNode& config = candidates.front().config;
  const size_t permutation_count = config["evaluation"]["permutations"].as_size();
  if (permutation_count == 0) return;
  // In regression, each distinct target is a stratum.
  std::vector<LabelledItem> labelled_items = labels.labelled_items;
  std::map<double, size_t> strata;
  for (LabelledItem& item : labelled_items)
    item.stratum = strata.try_emplace(labels.targets[item.item_index], strata.size()).first->second;
  StudyDesign design = make_block_design(labelled_items, items, labels.get_scale());
  const bool uses_given_split = config["evaluation"]["type"].as_string() == "given_split";
  for (size_t row = 0; uses_given_split && row < design.rows.size(); ++row) {
    const bool is_test = items[labelled_items[row].item_index].split == SplitAssignment::test;
    design.rows[row].block = 2 * design.rows[row].block + (is_test ? 1 : 0);
  }
  permutations_ = std::make_shared<Permutations>(
      design, permutation_count, Seed(config["seed"].as_size()).with("score permutations"));
}

size_t FoldControls::count_fits(size_t repeat) const {
  return 1 + (permutations_ && repeat == 0 ? permutations_->size() : 0);
}

Labels FoldControls::permute_labels(size_t index) const {
  const DesignUnits& units = permutations_->get_units();
  const std::vector<size_t> sources = (*permutations_)[index];
  Labels permuted = labels_;
  for (size_t row = 0; row < permuted.labelled_items.size(); ++row) {
    const LabelledItem& source =
        labels_.labelled_items[units.first_rows[sources[units.unit_by_row[row]]]];
    LabelledItem& item = permuted.labelled_items[row];
    item.stratum = source.stratum;
    permuted.targets[item.item_index] = labels_.targets[source.item_index];
  }
  return permuted;
}

DataTree FoldControls::compute(const Context& context, const ItemSource& source, size_t repeat,
                               size_t fold, const Split& split, const ReplayLog& replay_log) const {
  const ExecutionScope scope = context.make_scope();
  DataTree controls;
  StringVector batches;
  for (const size_t index : split.test) batches.push_back(items_[index].batch);
  if (!std::ranges::all_of(batches, &std::string::empty))
    controls.arrays["batches"] = {std::move(batches)};
  context.communicator.run_and_sync_errors([&] {
    if (!split.test.empty() && has_covariates(items_))
      controls.groups["covariates"] = predict_from_covariates(items_, labels_, split);
  });
  if (!permutations_) return controls;
  const size_t permutation_count = count_fits(repeat) - 1;
  DoubleVector values;
  Int64Vector counts;
  for (size_t k = 0; k < permutation_count; ++k) {
    const DoubleVector packed = replay_log.get_or_compute([&] {
      std::unique_ptr<const CrossValidation> validation;
      context.communicator.run_and_sync_errors([&] {
        validation = std::make_unique<CrossValidation>(candidates_, permute_labels(k), items_);
      });
      FoldResult result = validation->run_fold(
          context.make_phase(divide_as_double(k, permutation_count),
                             divide_as_double(k + 1, permutation_count)),
          source, repeat, fold, {.rounded_rule_count = 0, .collects_evidence = false});
      DoubleVector columns = std::move(result.predictions.y_true);
      columns.append_range(result.predictions.y_pred);
      columns.append_range(result.predictions.y_baseline);
      return columns;
    });
    values.append_range(packed);
    counts.push_back(std::ssize(packed) / 3);
  }
  controls.groups["permuted"].arrays = {{"values", {std::move(values)}},
                                        {"counts", {std::move(counts)}}};
  return controls;
}

MetricValues pool_fold_controls(std::span<const FoldPredictions> folds,
                                std::span<const DataTree> controls, const MetricOptions& options) {
  MetricValues metrics;
  std::vector<FoldPredictions> covariate_folds;
  for (size_t f = 0; f < folds.size(); ++f) {
    if (!controls[f].groups.contains("covariates")) continue;
    const DataTree& tree = controls[f].get_group("covariates");
    covariate_folds.push_back({folds[f].y_true, tree.get_doubles("predicted"), folds[f].y_baseline,
                               tree.get_doubles("scores")});
  }
  if (!covariate_folds.empty()) {
    const MetricValues pooled = pool_folds(covariate_folds, options).values;
    for (const std::string name : {"accuracy", "balanced_accuracy", "roc_auc", "rmse", "r2"}) {
      if (pooled.contains(name)) metrics[name + "_of_covariates"] = pooled.at(name);
    }
  }
  if (controls.front().groups.contains("permuted"))
    metrics["permutation_p_value"] = compute_score_p_value(folds, controls, options.class_count);
  return metrics;
}

void append_batch_predictions(BatchPredictions& batches, const FoldPredictions& fold,
                              const DataTree& controls) {
  if (!controls.arrays.contains("batches")) return;
  const StringVector& names = controls.get_strings("batches");
  const size_t class_count = fold.scores.size() / names.size();
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    FoldPredictions& batch = batches[names[i]];
    concatenate_predictions(batch, {{fold.y_true[i]}, {fold.y_pred[i]}, {fold.y_baseline[i]}});
    batch.scores.append_range(std::span(fold.scores).subspan(i * class_count, class_count));
  }
}

}  // namespace ballast
