#include <ballast/api/fitted_model.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/raw_items.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

#include "commands/model_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::string format_csv_header(const Model& model) {
  StringVector fields{"id", "prediction"};
  const std::string prefix = model.predictor->is_probabilistic() ? "p_" : "score_";
  for (const std::string& name : model.classes) fields.push_back(prefix + name);
  if (model.novelty_reference.is_fitted())
    fields.insert(fields.end(), {"point_count", "outlier_score", "is_outlier"});
  return format_csv_line(fields);
}

// Returns the answer for each item of `dataset`. Collective.
std::vector<Answer> predict_dataset(const Model& model, const HashedDataset& dataset,
                                    const Communicator& communicator) {
  // An answer is gathered as a row: its value, point count and outlier score, then its scores.
  constexpr size_t first_score_column = 3;
  const size_t column_count = first_score_column + model.classes.size();
  DoubleVector rows;
  StringVector causes;
  communicator.run_and_sync_errors([&] {
    const Range local_range = get_local_item_range(dataset, communicator);
    rows.resize(local_range.size() * column_count);
    causes.resize(local_range.size());
    visit_raw_items(dataset, local_range, [&](size_t index, Item& item) {
      const Answer answer = predict_answer(model, item, dataset.data.items[index].id);
      double* const row = &rows[(index - local_range.begin) * column_count];
      row[0] = answer.value;
      row[1] = static_cast<double>(answer.point_count);
      row[2] = answer.novelty.score;
      for (size_t k = 0; k < model.classes.size(); ++k)
        row[first_score_column + k] = answer.scores.at(k);
      causes[index - local_range.begin] = answer.novelty.cause;
    });
  });
  rows = communicator.all_gather(rows);
  std::vector<Answer> answers;
  for (const std::string& cause : all_gather_strings(communicator, causes)) {
    const double* const row = &rows[answers.size() * column_count];
    answers.push_back({model.format_prediction(row[0]),
                       row[0],
                       {row + first_score_column, row + column_count},
                       static_cast<size_t>(row[1]),
                       {row[2], cause}});
  }
  return answers;
}

void print_outlier_warning(const Model& model, std::span<const ItemMetadata> items,
                           std::span<const Answer> answers) {
  if (!model.novelty_reference.is_fitted()) {
    fmt::print(stderr,
               "outliers are not detected: the model is from an earlier version, or was fitted to "
               "fewer than 4 independent items\n");
    return;
  }
  const std::string warning =
      describe_outliers(answers, [&](size_t i) { return fmt::format("{:?}", items[i].id); });
  if (!warning.empty()) fmt::print(stderr, "warning: {}\n", warning);
}

// Returns the class index or the number that `label` denotes for `model`; NaN if there is none.
double parse_target(const Model& model, const std::string& label) {
  if (model.classes.empty()) return parse_double(label).value_or(not_a_number);
  const auto found = std::ranges::find(model.classes, label);
  return found == model.classes.end() ? not_a_number
                                      : static_cast<double>(found - model.classes.begin());
}

// Prints the metrics of the labelled `items` to stderr.
void print_prediction_metrics(const Model& model, std::span<const ItemMetadata> items,
                              std::span<const Answer> answers) {
  FoldPredictions predictions;
  StringVector unknown_labels;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].label.empty()) continue;
    const double target = parse_target(model, items[i].label);
    if (!std::isfinite(target)) {
      unknown_labels.push_back(items[i].label);
      continue;
    }
    predictions.y_true.push_back(target);
    predictions.y_pred.push_back(answers[i].value);
    predictions.scores.append_range(answers[i].scores);
  }
  if (!unknown_labels.empty()) {
    fmt::print(stderr, "not scored: {} of {} items, whose labels (such as {:?}) are not {}\n",
               unknown_labels.size(), items.size(), unknown_labels.front(),
               model.classes.empty() ? "finite numbers" : "classes of the model");
  }
  if (predictions.y_true.empty()) return;
  // A model stores no baseline, so the metrics of the baseline are not printed.
  predictions.y_baseline = predictions.y_pred;
  const MetricValues metrics = compute_metrics(predictions, {model.classes.size()});
  StringVector fields;
  for (const char* name : {"accuracy", "balanced_accuracy", "roc_auc", "rmse", "mae", "r2"}) {
    const auto metric = metrics.find(name);
    if (metric != metrics.end() && !std::isnan(metric->second))
      fields.push_back(fmt::format("{} {:.4g}", name, metric->second));
  }
  fmt::print(stderr, "scored {} of {} items: {}\n", predictions.y_true.size(), items.size(),
             join(fields, ", "));
}

void print_predictions(const Arguments& arguments, const Communicator& communicator) {
  const Model model = load_model_argument(arguments, communicator);
  const auto dataset = open_path_argument(model, arguments, communicator);
  const std::vector<Answer> answers = predict_dataset(model, *dataset, communicator);
  if (!communicator.is_root()) return;
  std::string csv = format_csv_header(model);
  for (size_t i = 0; i < answers.size(); ++i) {
    const Answer& answer = answers[i];
    StringVector fields{dataset->data.items[i].id, answer.label};
    for (const double score : answer.scores) fields.push_back(format_csv_number(score));
    if (model.novelty_reference.is_fitted()) {
      fields.insert(fields.end(),
                    {std::to_string(answer.point_count), format_csv_number(answer.novelty.score),
                     answer.novelty.is_outlier() ? "true" : "false"});
    }
    csv += format_csv_line(fields);
  }
  fmt::print("{}", csv);
  print_outlier_warning(model, dataset->data.items, answers);
  print_prediction_metrics(model, dataset->data.items, answers);
}

}  // namespace

Command make_predict_command() {
  return {"predict", "Predicts new items with a saved model, flags outliers, and prints CSV.",
          make_model_arguments(Argument::Arity::one), print_predictions};
}

}  // namespace ballast
