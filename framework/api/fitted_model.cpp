#include <ballast/api/fitted_model.hpp>
#include <ballast/api/model_file.hpp>
#include <ballast/api/sample_source.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/estimators/candidate_estimators.hpp>
#include <ballast/estimators/cross_validation.hpp>
#include <ballast/estimators/fold_controls.hpp>

namespace ballast {
namespace {

// The fraction of the progress that is assigned to the unfitted stages, such as filtrations.
constexpr double loading_fraction = 0.3;

// Returns the weights of the entries of all ranks; empty if the positive ones are all equal.
DoubleVector gather_item_weights(const Communicator& communicator, const Sample& sample) {
  DoubleVector weights;
  for (const Sample::Entry& entry : sample.entries) weights.push_back(entry.weight);
  weights = communicator.all_gather(weights);
  communicator.run_and_sync_errors([&] {
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] >= 0 && weights[i] < infinity) continue;
      throw InputError("item {}: expected a finite weight >= 0, got {}", i, weights[i]);
    }
  });
  const double max_weight = std::ranges::max(weights);
  if (std::ranges::all_of(weights, [&](double x) { return x == 0 || x == max_weight; })) return {};
  for (double& weight : weights) weight /= max_weight;  // so that no sum overflows
  return weights;
}

// The engine's inputs for a call of the API. The constructor is collective.
struct SupervisedProblem {
  ItemSource source;
  Labels labels;
  Candidates candidates;

  SupervisedProblem(const Communicator& communicator, const Sample& sample,
                    const FitOptions& options)
      : source(make_item_source(communicator, sample, options.mass)) {
    const Dataset& dataset = source.get_dataset();
    DoubleVector weights = gather_item_weights(communicator, sample);
    communicator.run_and_sync_errors([&] {
      labels = options.is_regression ? Labels::from_numeric_labels(dataset.items)
                                     : Labels::make_for_classification(dataset.items);
      labels.weights = std::move(weights);
      Options declarations{make_seed_option(), make_pipeline_option()};
      declarations.append_range(make_supervised_options());
      GridExpander expander;
      const bool has_batches =
          !std::ranges::all_of(dataset.items, &std::string::empty, &ItemMetadata::batch);
      candidates = expand_candidates(
          apply_default_evaluation(make_config(options.seed, {{"pipeline", options.pipeline},
                                                              {"model", options.model},
                                                              {"evaluation", options.evaluation},
                                                              {"select", options.select}}),
                                   has_batches),
          declarations, expander);
      ConfigNode dataset_config =
          make_sample_dataset_config(sample, dataset.channels, options.mass);
      // `ballast predict` reads the columns of the sample's covariates.
      if (ConfigNode* names = dataset_config.find("covariates")) {
        names->children.clear();
        names->type = dataset.items.front().covariates.empty() ? ConfigNode::Type::null
                                                               : ConfigNode::Type::list;
        for (const auto& [name, value] : dataset.items.front().covariates)
          names->children.push_back(ConfigNode::from_scalar(name, names->location));
      }
      for (HyperparameterCandidate& candidate : candidates)
        candidate.config.set("dataset", dataset_config);
      build_pipelines(candidates, dataset.channels);
      // Rejects an invalid model before any diagram is computed.
      std::ignore = CandidateEstimators(candidates, labels.classes);
    });
  }

  // Loads the first candidate's items with progress, and returns the context of the remaining work.
  [[nodiscard]] Context load_items(const Context& context) const {
    source.get_partition(context.communicator, *candidates.front().pipeline,
                         context.make_phase(0, loading_fraction).make_progress_callback());
    return context.make_phase(loading_fraction, 1);
  }
};

EntryConverter make_converter(const Model& model, const Channels& sample_channels) {
  return {model.input_channels, sample_channels, model.config["dataset"]["mass"].as_string(),
          model.input_schema.attributes.contains(format_1_attribute)};
}

}  // namespace

Answer predict_answer(const Model& model, Item& item, const std::string& id) {
  const size_t point_count = count_input_points(item);
  Prediction prediction = model.predict(item, id);
  return {model.format_prediction(prediction.value), prediction.value, std::move(prediction.scores),
          point_count,
          model.novelty_reference.compute_novelty(item, model.pipeline->get_output_channels())};
}

std::string describe_outliers(std::span<const Answer> answers,
                              const std::function<std::string(size_t)>& format_item_name) {
  StringVector descriptions;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (answers[i].novelty.is_outlier())
      descriptions.push_back(
          fmt::format("{} (in {})", format_item_name(i), answers[i].novelty.cause));
  }
  if (descriptions.empty()) return "";
  return fmt::format(
      "{} of {} items differ from the training items, so their predictions are unreliable: {}",
      descriptions.size(), answers.size(), join_truncated(descriptions, 8));
}

FittedModel::FittedModel(Model model) : model_(std::make_shared<const Model>(std::move(model))) {}

FittedModel FittedModel::fit(const Context& context, const Sample& sample,
                             const FitOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const SupervisedProblem problem(context.communicator, sample, options);
  FittedModel model(
      train_model(problem.load_items(context), problem.source, problem.labels, problem.candidates));
  context.report_progress(1);
  return model;
}

FittedModel FittedModel::load(const std::filesystem::path& file) {
  return FittedModel(read_model(file, 0, 0));
}

FittedModel FittedModel::from_tree(DataTree tree) {
  return FittedModel(load_model(std::move(tree)));
}

Answer FittedModel::predict(Measure measure) const {
  Item item = make_converter(*model_, {}).convert({std::move(measure)}, "");
  return predict_answer(*model_, item, "");
}

std::vector<Answer> FittedModel::predict(const Context& context, const Sample& sample) const {
  std::vector<Answer> answers(sample.entries.size());
  for_each_input(context, sample, [&](size_t index, Item& item) {
    answers[index] = predict_answer(*model_, item, "");
  });
  return answers;
}

void FittedModel::for_each_input(const Context& context, const Sample& sample,
                                 const std::function<void(size_t, Item&)>& callback) const {
  for_each_converted_entry(
      context, sample, [&] { return make_converter(*model_, sample.channels); },
      [&](size_t index, const std::string& id, Item& item) {
        run_with_error_context([&] { return "item " + id; }, [&] { callback(index, item); });
      });
}

const StringVector& FittedModel::classes() const { return model_->classes; }

void FittedModel::save(const std::filesystem::path& file) const { write_model(file, *model_); }

DataTree FittedModel::to_tree() const { return model_->save(); }

CrossValidationResult cross_validate(const Context& context, const Sample& sample,
                                     const FitOptions& options) {
  const ExecutionScope scope = context.make_scope();
  const SupervisedProblem problem(context.communicator, sample, options);
  std::unique_ptr<CrossValidation> validation;
  std::unique_ptr<FoldControls> controls;
  context.communicator.run_and_sync_errors([&] {
    controls = std::make_unique<FoldControls>(problem.candidates, problem.labels,
                                              problem.source.get_dataset().items);
    validation = std::make_unique<CrossValidation>(problem.candidates, problem.labels,
                                                   problem.source.get_dataset().items);
  });
  const Context fit_context = problem.load_items(context);
  const Evaluation& evaluation = validation->get_evaluation();
  const size_t task_count = evaluation.repeat_count * evaluation.fold_count;
  CrossValidationResult result{problem.labels.classes};
  BatchPredictions batches;
  for (size_t repeat = 0; repeat < evaluation.repeat_count; ++repeat) {
    std::vector<FoldPredictions> repeat_predictions;
    std::vector<DataTree> repeat_controls;
    const double fit_fraction = divide_as_double(1, controls->count_fits(repeat));
    for (size_t fold = 0; fold < evaluation.fold_count; ++fold) {
      const size_t task_index = result.folds.size();
      const Context task_context = fit_context.make_phase(
          divide_as_double(task_index, task_count), divide_as_double(task_index + 1, task_count));
      const FoldResult outcome =
          validation->run_fold(task_context.make_phase(0, fit_fraction), problem.source, repeat,
                               fold, {.rounded_rule_count = 0, .collects_evidence = false});
      repeat_predictions.push_back(outcome.predictions);
      repeat_controls.push_back(controls->compute(task_context.make_phase(fit_fraction, 1),
                                                  problem.source, repeat, fold, outcome.split));
      append_batch_predictions(batches, outcome.predictions, repeat_controls.back());
      result.folds.push_back(
          {repeat, fold, outcome.split.test, outcome.predictions,
           compute_metrics(outcome.predictions, validation->get_metric_options())});
    }
    result.repeat_metrics.push_back(
        pool_folds(repeat_predictions, validation->get_metric_options()).values);
    result.repeat_metrics.back().merge(
        pool_fold_controls(repeat_predictions, repeat_controls, validation->get_metric_options()));
  }
  for (const auto& [batch, predictions] : batches)
    result.batch_metrics[batch] = compute_metrics(predictions, validation->get_metric_options());
  context.report_progress(1);
  return result;
}

}  // namespace ballast
