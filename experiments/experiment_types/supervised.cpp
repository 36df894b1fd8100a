#include "experiment_types/supervised.hpp"

#include <ballast/core/error.hpp>
#include <ballast/estimators/fold_controls.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/runner/fit_estimate.hpp>
#include <ballast/runner/summary.hpp>
#include <ballast/statistics/metrics.hpp>

#include "experiment_types/class_sample.hpp"
#include "experiment_types/experiment_types.hpp"
#include "experiment_types/region_sample.hpp"
#include "experiment_types/traced_examples.hpp"

#include <algorithm>

namespace ballast {
namespace {

// Classification or regression, with one task per train/test split.
class SupervisedExperiment : public Experiment {
 public:
  explicit SupervisedExperiment(const SweepPoint& sweep_point)
      : sweep_point_(sweep_point),
        validation_(sweep_point.candidates, make_supervised_labels(sweep_point),
                    sweep_point.dataset->data.items),
        task_cost_(estimate_fit_cost(sweep_point, labels_)) {}

  [[nodiscard]] std::vector<Task> list_tasks() const override {
    const Evaluation& evaluation = validation_.get_evaluation();
    std::vector<Task> tasks;
    for (size_t repeat = 0; repeat < evaluation.repeat_count; ++repeat) {
      for (size_t fold = 0; fold < evaluation.fold_count; ++fold)
        tasks.push_back(
            {repeat, fold, task_cost_ * static_cast<double>(controls_.count_fits(repeat))});
    }
    return tasks;
  }

  [[nodiscard]] DataTree run(const Task& task, TaskContext& context) const override {
    // The report prints this many rules of the first task.
    constexpr size_t reported_rule_count = 10;
    const bool is_reported = task.repeat + task.fold == 0;
    const ItemSource& source = context.get_item_source(sweep_point_);
    const double fit_fraction = divide_as_double(1, controls_.count_fits(task.repeat));
    const FoldResult fold =
        validation_.run_fold(context.make_phase(0, fit_fraction), source, task.repeat, task.fold,
                             {is_reported ? reported_rule_count : 0, context.replay_log});
    DataTree result = store_predictions(fold);
    add_fold_controls(result,
                      controls_.compute(context.make_phase(fit_fraction, 1), source, task.repeat,
                                        task.fold, fold.split, context.replay_log));
    const Model& model = fold.model;
    if (!model.predictor) return result;
    result.groups["model"] = model.save();
    if (!fold.evidence.arrays.empty()) result.groups["evidence"] = fold.evidence;
    if (!is_reported || !has_regions(model)) return result;
    // The data of the report's figures is stored, so that a merge does not need the dataset.
    add_report_samples(result, context.communicator, source, fold);
    context.communicator.run_on_root([&] {
      DataTree origins = trace_examples(sweep_point_, labels_, model, fold.split.test);
      if (!origins.groups.empty()) result.groups["origins"] = std::move(origins);
    });
    return result;
  }

  void write_sweep_point(const hdf5::Group& group, const DataTree& /*first_task*/) const override {
    if (!labels_.classes.empty()) group.write("classes", {labels_.classes});
    if (positive_class_) group.set_attribute("positive", labels_.classes[*positive_class_]);
  }

  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    size_t max_round_count = 0;
    for (const HyperparameterCandidate& candidate : sweep_point_.candidates) {
      if (const ConfigNode* rounds = candidate.config["model"].find("rounds"))
        max_round_count = std::max(max_round_count, rounds->as_size());
    }
    const Evaluation& evaluation = validation_.get_evaluation();
    MemoryRequirement estimate =
        estimate_fit_memory(sweep_point_, labels_, evaluation.training_fraction);
    // A prediction's scores are gathered, then unpacked. Its values by round are transposed.
    const size_t test_item_count =
        labels_.labelled_items.size() / std::max<size_t>(evaluation.fold_count, 2);
    const size_t column_bytes = 3 * sizeof(double) * test_item_count;
    const bool gathers_rounds = sweep_point_.candidates.size() > 1;
    estimate.bytes.replicated_bytes += column_bytes * (1 + labels_.classes.size());
    (gathers_rounds ? estimate.bytes.replicated_bytes : estimate.bytes.distributed_bytes) +=
        column_bytes * max_round_count;
    return estimate;
  }

  [[nodiscard]] std::string describe() const override {
    return labels_.describe() +
           (positive_class_ ? fmt::format("; '{}' is positive", labels_.classes[*positive_class_])
                            : "");
  }

 private:
  [[nodiscard]] DataTree store_predictions(const FoldResult& fold) const {
    const FoldPredictions& predictions = fold.predictions;
    DataTree result{.arrays = {{"test_items", make_int64_array(fold.split.test)}}};
    add_fold_predictions(result, predictions, labels_.classes, positive_class_);
    if (labels_.classes.empty()) {
      result.arrays["predictions"] = {predictions.y_pred};
      result.arrays["rmse_by_round"] = {fold.score_by_round};
      return result;
    }
    ConfusionMatrix confusion(labels_.classes.size());
    StringVector predicted_labels;
    for (size_t i = 0; i < predictions.y_pred.size(); ++i) {
      const auto predicted_class = static_cast<size_t>(predictions.y_pred[i]);
      confusion.add(static_cast<size_t>(predictions.y_true[i]), predicted_class);
      predicted_labels.push_back(labels_.classes[predicted_class]);
    }
    result.arrays["predictions"] = {predicted_labels};
    result.arrays["confusion"] = make_int64_array(confusion.get_counts(), labels_.classes.size());
    result.arrays["accuracy_by_round"] = {fold.score_by_round};
    return result;
  }

  // Stores the points and masses that the report plots, after the model's whole pipeline.
  void add_report_samples(DataTree& result, const Communicator& communicator,
                          const ItemSource& source, const FoldResult& fold) const {
    const Pipeline& pipeline = *fold.model.pipeline;
    DistributedItems items{communicator, fold.model.predictor->get_channels()};
    for (const Item& item : source.get_partition(communicator, pipeline).items)
      items.local_items.push_back(&item);
    std::function<void(size_t, Item&)> preprocess;
    if (fold.model.has_fitted_phase()) {
      preprocess = [&](size_t index, Item& item) {
        pipeline.run_fitted(item, source.get_dataset().items[index].id, fold.model.pipeline_state);
      };
    }
    const Seed seed = sweep_point_.get_seed().with("report");
    result.groups["sample"] =
        sample_class_points(items, labels_, fold.split.train, seed, preprocess);
    DataTree regions = sample_regions(items, labels_, fold, result.groups["sample"],
                                      seed.with("regions"), preprocess);
    if (!regions.groups.empty()) result.groups["region_sample"] = std::move(regions);
  }

  const SweepPoint& sweep_point_;
  CrossValidation validation_;
  const Labels& labels_ = validation_.get_labels();
  std::optional<size_t> positive_class_ = validation_.get_metric_options().positive_class;
  FoldControls controls_{sweep_point_.candidates, labels_, sweep_point_.dataset->data.items};
  double task_cost_;
};

}  // namespace

Labels make_supervised_labels(const SweepPoint& sweep_point) {
  const ConfigNode& dataset_config = sweep_point.get_config()["dataset"];
  const ConfigNode* path = dataset_config.find("path");
  return run_with_error_context(
      [&] { return path != nullptr ? path->as_string() : dataset_config.location.to_string(); },
      [&] {
        const auto& items = sweep_point.dataset->data.items;
        return sweep_point.get_config()["experiment"].as_string() == "regress"
                   ? Labels::from_numeric_labels(items)
                   : Labels::make_for_classification(items);
      });
}

Component<ExperimentFactory> make_classify_component() {
  return {{"classify",
           "Fits a classifier on each split's training items and scores it on the test items.",
           make_supervised_options()},
          make_experiment<SupervisedExperiment>};
}

Component<ExperimentFactory> make_regress_component() {
  return {{"regress",
           "Predicts numeric labels, and reports the errors next to those of predicting the "
           "training mean.",
           make_supervised_options()},
          make_experiment<SupervisedExperiment>};
}

}  // namespace ballast
