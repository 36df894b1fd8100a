#include <ballast/config/yaml.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/estimators/candidate_estimators.hpp>
#include <ballast/estimators/evaluation.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/fit_model.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>

namespace ballast {
namespace {

CandidateEstimators make_estimators(const Communicator& communicator, const Candidates& candidates,
                                    const Labels& labels) {
  std::unique_ptr<CandidateEstimators> result;
  communicator.run_and_sync_errors([&] {
    result = std::make_unique<CandidateEstimators>(candidates, labels.classes);
    for (size_t i = 0; i < candidates.size() && !labels.weights.empty(); ++i) {
      if (!result->estimators[i].supports_item_weights)
        candidates[i].config["model"].throw_error("this model does not support item weights");
    }
  });
  return std::move(*result);
}

DataTree describe_selection(const Candidates& candidates, const DoubleVector& scores,
                            size_t best_index) {
  StringVector descriptions;
  for (const HyperparameterCandidate& candidate : candidates) {
    ConfigNode values;
    for (const ConfigNode& value : candidate.selected_values) values.set(value.key, value);
    descriptions.push_back(to_flow_yaml(values));
  }
  return {.attributes = {{"chosen", descriptions[best_index]}},
          .arrays = {{"settings", {descriptions}}, {"scores", {scores}}}};
}

// `groups` has an entry for each of the `items` of all ranks. Collective.
NoveltyReference fit_novelty_reference(const DistributedItems& items,
                                       std::span<const size_t> groups, Seed seed) {
  const std::vector<size_t> indices =
      Random(seed).sample_indices(NoveltyReference::max_item_count, groups.size());
  const DistributedItems selected = select_items(items, indices);
  std::vector<DoubleVector> rows(selected.local_items.size());
  items.communicator.run_and_sync_errors([&] {
    parallel_for(rows.size(), [&](size_t i) {
      rows[i] = compute_novelty_features(*selected.local_items[i], items.channels);
    });
  });
  DoubleVector features;
  for (const DoubleVector& row : rows) features.append_range(row);
  std::vector<size_t> selected_groups(indices.size());
  for (size_t i = 0; i < indices.size(); ++i) selected_groups[i] = groups[indices[i]];
  return NoveltyReference::fit(items.communicator.all_gather(features), selected_groups,
                               items.channels);
}

// The state of one call of `fit_model`.
class ModelSelection {
 public:
  ModelSelection(const Context& context, const ItemSource& source, const Labels& labels,
                 const Candidates& candidates, ReplayLog replay_log)
      : context_(context),
        source_(source),
        labels_(labels),
        candidates_(candidates),
        grid_(make_estimators(context.communicator, candidates, labels)),
        replay_log_(std::move(replay_log)) {}

  // Returns each candidate's pooled score in a cross-validation of `items`.
  DoubleVector score_candidates(std::span<const LabelledItem> items, Seed seed) {
    const size_t fold_count = get_evaluation_option("select_folds").as_size();
    std::vector<size_t> test_indices;
    std::vector<DoubleVector> values(candidates_.size());
    for (const Split& split : make_stratified_folds(items, fold_count, seed.with("split"))) {
      if (split.test.empty() || split.train.empty()) continue;
      test_indices.append_range(split.test);
      std::vector<LabelledItem> training_items(items.begin(), items.end());
      std::erase_if(training_items, [&](const LabelledItem& item) {
        return std::ranges::binary_search(split.test, item.item_index);
      });
      for (const auto& [longest_index, nested_indices] : grid_.nested_candidates) {
        const DoubleVector predicted = replay_log_.get_or_compute([&, index = longest_index] {
          return predict_nested(index, fit(index, training_items, seed.with(test_indices.size())),
                                split.test);
        });
        ++completed_fit_count_;
        for (size_t i = 0; i < predicted.size(); ++i)
          values[nested_indices[i % nested_indices.size()]].push_back(predicted[i]);
      }
    }
    completed_fit_count_ = grid_.fit_count - 1;
    DoubleVector scores;
    for (const DoubleVector& predicted : values)
      scores.push_back(compute_score(test_indices, predicted));
    return scores;
  }

  [[nodiscard]] Model fit(size_t candidate_index, std::span<const LabelledItem> items, Seed seed,
                          const FitSettings& settings = {.rounded_rule_count = 0,
                                                         .collects_evidence = false}) const {
    const HyperparameterCandidate& candidate = candidates_[candidate_index];
    std::vector<size_t> indices(items.size());
    std::ranges::transform(items, indices.begin(), &LabelledItem::item_index);
    const FittedItems fitted =
        source_.fit_model_input(context_.communicator, *candidate.pipeline, indices, seed);
    InternalValidation validation;
    TrainingSet training_set{
        .items = fitted.items,
        .targets = labels_.get_targets(indices),
        .class_count = labels_.classes.size(),
        .seed = seed.with("learner"),
        .on_progress = [&](double progress) { report_progress(progress); },
        .replay_log = replay_log_,
        .on_validation = [&](const InternalValidation& outcome) { validation = outcome; }};
    for (const LabelledItem& item : items) {
      training_set.groups.push_back(item.group);
      if (!labels_.weights.empty())
        training_set.item_weights.push_back(labels_.weights[item.item_index]);
    }
    Model model{.config = candidate.config,
                .input_channels = source_.get_dataset().channels,
                .classes = labels_.classes,
                .pipeline = candidate.pipeline,
                .pipeline_state = fitted.pipeline_state,
                .predictor = grid_.estimators[candidate_index].fit(training_set),
                .mass_kinds = detect_mass_kinds(fitted.items),
                .input_schema = source_.get_dataset().input_schema};
    round_rules(model, fitted.items, settings.rounded_rule_count);
    if (settings.collects_evidence) {
      add_training_evidence(model, source_, fitted.items, labels_, indices, validation);
      model.novelty_reference =
          fit_novelty_reference({context_.communicator, candidate.pipeline->get_output_channels(),
                                 fitted.items.local_items},
                                training_set.groups, seed.with("novelty"));
    }
    return model;
  }

 private:
  [[nodiscard]] const ConfigNode& get_evaluation_option(std::string_view name) const {
    return candidates_.front().config["evaluation"][name];
  }

  void report_progress(double fit_progress) const {
    context_.report_progress(divide_as_double(
        static_cast<double>(completed_fit_count_) + fit_progress, grid_.fit_count));
  }

  // Returns a row per item, with the value that each candidate nested in `longest_index` predicts.
  [[nodiscard]] DoubleVector predict_nested(size_t longest_index, const Model& model,
                                            std::span<const size_t> indices) const {
    DistributedMatrix local_staged_values;
    const std::vector<Prediction> predictions =
        predict_items(context_.communicator, source_, model, indices, {}, &local_staged_values);
    const Matrix staged_values = local_staged_values.all_gather();
    DoubleVector values;
    for (size_t i = 0; i < predictions.size(); ++i) {
      for (const size_t index : grid_.nested_candidates.at(longest_index)) {
        const size_t round_count = grid_.round_counts[index];
        values.push_back(index == longest_index || round_count == 0
                             ? predictions[i].value
                             : staged_values(i, round_count - 1));
      }
    }
    return values;
  }

  [[nodiscard]] double compute_score(std::span<const size_t> indices,
                                     std::span<const double> values) const {
    if (labels_.classes.empty()) {
      return -compute_regression_errors(labels_.get_targets(indices), values)
                  .root_mean_squared_error;
    }
    ConfusionMatrix confusion(labels_.classes.size());
    for (size_t i = 0; i < indices.size(); ++i)
      confusion.add(labels_.get_class_index(indices[i]), static_cast<size_t>(values[i]));
    return get_evaluation_option("select_by").as_string() == "balanced_accuracy"
               ? confusion.compute_balanced_accuracy()
               : confusion.compute_accuracy();
  }

  const Context& context_;
  const ItemSource& source_;
  const Labels& labels_;
  const Candidates& candidates_;
  CandidateEstimators grid_;
  ReplayLog replay_log_;
  size_t completed_fit_count_ = 0;
};

}  // namespace

Options make_supervised_options() {
  constexpr const char* default_model = "trees";
  constexpr const char* default_evaluation = "cross_validation";
  return {
      {"model", get_model_types().make_value_type(default_model), default_model,
       "The model to fit."},
      {"evaluation", get_evaluation_types().make_value_type(default_evaluation), default_evaluation,
       "How items are split into training and test items."},
      {"select", accepts::map_of({"a list", [](const ConfigNode& list) { return list; }}), "{}",
       "Key paths in `pipeline` or `model`, each with a list of values. The combination with the "
       "best cross-validation score on the training items is fitted; ties go to the first."}};
}

Model fit_model(const Context& context, const ItemSource& source, const Labels& labels,
                const Candidates& candidates, std::span<const size_t> train_indices, Seed seed,
                const FitSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  ModelSelection selection(context, source, labels, candidates, settings.replay_log);
  const std::vector<LabelledItem> items =
      merge_duplicate_groups(labels.filter_labelled_items(train_indices),
                             source.get_content_index(context.communicator).first_occurrences);
  if (candidates.size() == 1) return selection.fit(0, items, seed, settings);
  const DoubleVector scores = selection.score_candidates(items, seed.with("select"));
  const size_t best_index = std::ranges::max_element(scores) - scores.begin();
  Model model = selection.fit(best_index, items, seed, settings);
  model.selection = describe_selection(candidates, scores, best_index);
  return model;
}

Model train_model(const Context& context, const ItemSource& source, const Labels& labels,
                  const Candidates& candidates, const FitSettings& settings) {
  return fit_model(context, source, labels, candidates, labels.list_labelled_indices(),
                   Seed(candidates.front().config["seed"].as_size()).with("train"), settings);
}

std::vector<Prediction> predict_items(const Communicator& communicator, const ItemSource& source,
                                      const Model& model, std::span<const size_t> indices,
                                      const std::function<void(size_t, const Item&)>& on_item,
                                      DistributedMatrix* staged_values) {
  const LocalPartition& partition = source.get_partition(communicator, *model.pipeline);
  const auto local_indices = source.select_local_indices(indices);
  // A prediction is gathered as a row: its value, then its scores.
  const size_t row_width = 1 + model.classes.size();
  const size_t round_count = staged_values != nullptr ? model.predictor->get_round_count() : 0;
  DoubleVector staged_rows(local_indices.size() * round_count);
  DoubleVector rows(local_indices.size() * row_width);
  run_with_progress(communicator, local_indices.size(), [&](size_t i) {
    const Item* item = &partition[local_indices[i]];
    Item transformed;
    if (model.has_fitted_phase()) {
      transformed = *std::exchange(item, &transformed);
      model.pipeline->run_fitted(transformed, source.get_dataset().items[local_indices[i]].id,
                                 model.pipeline_state);
    }
    if (on_item) on_item(i, *item);
    const Prediction prediction = model.predictor->predict(*item, /*is_staged=*/round_count > 0);
    double* const row = &rows[i * row_width];
    row[0] = prediction.value;
    std::ranges::copy(prediction.scores, row + 1);
    std::ranges::copy(prediction.staged_values, staged_rows.data() + i * round_count);
  });
  if (staged_values != nullptr) {
    const auto first_row = checked_cast<size_t>(local_indices.data() - indices.data());
    *staged_values = {communicator,
                      indices.size(),
                      {first_row, first_row + local_indices.size()},
                      {local_indices.size(), round_count, std::move(staged_rows)}};
  }
  rows = communicator.all_gather(rows);
  std::vector<Prediction> predictions;
  for (const double* row = rows.data(); predictions.size() < indices.size(); row += row_width)
    predictions.push_back({row[0], {row + 1, row + row_width}});
  return predictions;
}

}  // namespace ballast
