#include <ballast/estimators/cross_validation.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/models/models.hpp>
#include <ballast/statistics/metrics.hpp>

#include <algorithm>

namespace ballast {
namespace {

// `staged_values` has a row per item and a column per round. Each rank scores some of the rounds.
DoubleVector score_rounds(const DistributedMatrix& staged_values, const DoubleVector& targets,
                          bool is_regression) {
  const Matrix local_rounds = staged_values.fetch_local_columns();
  DoubleVector scores;
  DoubleVector values(targets.size());
  for (size_t round = 0; round < local_rounds.column_count; ++round) {
    size_t correct_count = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = local_rounds(i, round);
      correct_count += values[i] == targets[i] ? 1 : 0;
    }
    scores.push_back(is_regression
                         ? compute_regression_errors(targets, values).root_mean_squared_error
                         : divide_as_double(correct_count, values.size()));
  }
  return staged_values.communicator.all_gather(scores);
}

}  // namespace

CrossValidation::CrossValidation(const Candidates& candidates, Labels labels,
                                 std::span<const ItemMetadata> items)
    : candidates_(candidates),
      labels_(std::move(labels)),
      evaluation_(
          get_evaluation_types().make(candidates.front().config["evaluation"], labels_, items)),
      metric_options_{labels_.classes.size(), find_positive_class(labels_.classes)} {
  const ConfigNode& positive = candidates.front().config["evaluation"]["positive"];
  if (!positive.is_null() && !labels_.classes.empty()) {
    metric_options_.positive_class =
        find_class_index(positive.as_string(), positive, labels_.classes);
  }
}

double CrossValidation::predict_baseline(const Split& split) const {
  if (labels_.classes.empty())
    return compute_mean_and_stddev(labels_.get_targets(split.train)).mean;
  // Cross-validation uses the class sizes of the whole dataset, because the most frequent training
  // class tends to be the rarest test class.
  const auto class_sizes = labels_.count_by_class(
      evaluation_.fold_count > 1 ? labels_.list_labelled_indices() : split.train);
  return static_cast<double>(std::ranges::max_element(class_sizes) - class_sizes.begin());
}

FoldResult CrossValidation::run_fold(const Context& context, const ItemSource& source,
                                     size_t repeat, size_t fold,
                                     const FitSettings& settings) const {
  const ExecutionScope scope = context.make_scope();
  const Seed seed(candidates_.front().config["seed"].as_size());
  const ContentIndex& content_index = source.get_content_index(context.communicator);
  FoldResult result;
  Split& split = result.split;
  context.communicator.run_and_sync_errors([&] {
    split = evaluation_.make_split(seed.with("split").with(repeat), fold, content_index);
  });
  if (split.test.empty()) return result;

  result.model = fit_model(context, source, labels_, candidates_, split.train,
                           seed.with("fit").with(repeat).with(fold), settings);
  std::unique_ptr<FoldEvidenceCollector> collector;
  if (!result.model.evidence.classes.empty())
    collector = std::make_unique<FoldEvidenceCollector>(result.model, source, split.test);
  DistributedMatrix staged_values;
  const std::vector<Prediction> predictions = predict_items(
      context.communicator, source, result.model, split.test,
      [&](size_t position, const Item& item) {
        if (collector) collector->add_item(position, item);
      },
      &staged_values);
  result.predictions = {.y_true = labels_.get_targets(split.test),
                        .y_baseline = DoubleVector(split.test.size(), predict_baseline(split))};
  for (const Prediction& prediction : predictions) {
    result.predictions.y_pred.push_back(prediction.value);
    result.predictions.scores.append_range(prediction.scores);
  }
  result.score_by_round =
      score_rounds(staged_values, result.predictions.y_true, labels_.classes.empty());
  if (!collector) return result;
  std::vector<size_t> groups;
  for (const LabelledItem& item : merge_duplicate_groups(labels_.filter_labelled_items(split.test),
                                                         content_index.first_occurrences))
    groups.push_back(item.group);
  result.evidence = collector->finish(context.communicator, result.predictions, groups);
  return result;
}

}  // namespace ballast
