#include <ballast/report/text_table.hpp>
#include <ballast/runner/summary.hpp>
#include <ballast/statistics/metrics.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr const char* pooling_group = "out_of_fold";

void append_count(hdf5::Column& column, size_t count) {
  append_value(column.array, checked_cast<std::int64_t>(count));
}

std::string format_metric(double value) {
  if (std::isnan(value)) return "-";
  return value != 0 && std::abs(value) < 1e-3 ? fmt::format("{:.1e}", value)
                                              : fmt::format("{:.4f}", value);
}

std::string format_cell(const Array& array, size_t row) {
  if (const auto* numbers = std::get_if<DoubleVector>(&array.values))
    return format_csv_number((*numbers)[row]);
  if (const auto* strings = std::get_if<StringVector>(&array.values)) return (*strings)[row];
  return std::to_string(std::get<Int64Vector>(array.values)[row]);
}

void append_metrics(std::span<hdf5::Column> columns, const MetricValues& metrics) {
  for (hdf5::Column& column : columns) {
    const auto found = metrics.find(column.name);
    append_value(column.array, found == metrics.end() ? not_a_number : found->second);
  }
}

}  // namespace

void add_fold_predictions(DataTree& task_result, const FoldPredictions& predictions,
                          const StringVector& classes, std::optional<size_t> positive_class) {
  task_result.groups["metrics"].attributes.insert_range(
      compute_metrics(predictions, {classes.size(), positive_class}));
  if (!classes.empty()) task_result.arrays["scores"] = {predictions.scores, classes.size()};
  DataTree& fold = task_result.groups[pooling_group];
  fold.arrays = {{"truth", {predictions.y_true}},
                 {"predicted", {predictions.y_pred}},
                 {"baseline", {predictions.y_baseline}}};
  fold.attributes["class_count"] = std::ssize(classes);
  if (!positive_class) return;
  fold.attributes["positive_index"] = checked_cast<std::int64_t>(*positive_class);
  fold.attributes["positive_name"] = classes[*positive_class];
}

void add_fold_controls(DataTree& task_result, DataTree controls) {
  task_result.groups[pooling_group].groups["controls"] = std::move(controls);
}

void Summary::add(const PlannedTask& task, DataTree& task_result) {
  SweepPointScores& scores = sweep_points_[task.sweep_point_index];
  MetricValues& metrics = scores.tasks.emplace_back(TaskScores{task.task}).metrics;
  for (const auto& [name, value] : task_result.get_group("metrics").attributes) {
    metrics[name] = task_result.get_group("metrics").get_double(name);
    metric_names_.insert(name);
  }
  const auto node = task_result.groups.extract(pooling_group);
  if (node.empty()) {
    scores.repeats.push_back({metrics});
    return;
  }
  const DataTree& fold = node.mapped();
  MetricOptions options{checked_cast<size_t>(fold.get_int64("class_count"))};
  if (fold.attributes.contains("positive_index")) {
    options.positive_class = checked_cast<size_t>(fold.get_int64("positive_index"));
    scores.positive_class = fold.get_string("positive_name");
  }
  pending_folds_.push_back(
      {fold.get_doubles("truth"), fold.get_doubles("predicted"), fold.get_doubles("baseline"),
       options.class_count > 0 ? task_result.get_doubles("scores") : DoubleVector{}});
  pending_controls_.push_back(fold.groups.contains("controls") ? fold.get_group("controls")
                                                               : DataTree{});
  append_batch_predictions(scores.batches, pending_folds_.back(), pending_controls_.back());
  scores.metric_options = options;
  const auto remaining_tasks =
      std::span(plan_.sweep_points[task.sweep_point_index].tasks).subspan(scores.tasks.size());
  if (remaining_tasks.empty() || remaining_tasks.front().task.repeat != task.task.repeat)
    pool_repeat(scores, options);
}

void Summary::pool_repeat(SweepPointScores& scores, const MetricOptions& options) {
  const std::vector<FoldPredictions> folds = std::exchange(pending_folds_, {});
  PooledMetrics pooled = pool_folds(folds, options);
  for (const auto& metric :
       pool_fold_controls(folds, std::exchange(pending_controls_, {}), options)) {
    pooled.values.insert(metric);
    metric_names_.insert(metric.first);
  }
  RepeatScores& repeat = scores.repeats.emplace_back(RepeatScores{std::move(pooled.values), 0});
  for (size_t f = 0; TaskScores& task : std::span(scores.tasks).last(folds.size())) {
    task.pseudovalues = std::move(pooled.pseudovalues[f]);
    if (!folds[f++].y_true.empty()) ++repeat.task_count;
  }
  has_pooled_folds_ = true;
}

std::vector<Summary::MetricSummary> Summary::summarise_metrics(size_t sweep_point_index) const {
  const std::vector<RepeatScores>& repeats = sweep_points_[sweep_point_index].repeats;
  if (repeats.empty()) return {{*metric_names_.begin()}};
  std::vector<MetricSummary> means;
  for (const auto& [metric, first_value] : repeats.front().metrics) {
    DoubleVector values;
    size_t run_count = 0;
    for (const RepeatScores& repeat : repeats) {
      values.push_back(repeat.metrics.at(metric));
      if (!std::isnan(values.back())) run_count += repeat.task_count;
    }
    const MeanAndStddev statistics = compute_mean_and_stddev(values);
    means.push_back({metric, statistics.mean, statistics.stddev, run_count});
  }
  return means;
}

bool Summary::has_positive_class() const {
  return !std::ranges::all_of(sweep_points_, &std::string::empty,
                              &SweepPointScores::positive_class);
}

std::vector<hdf5::Column> Summary::make_task_table(MetricValues TaskScores::* field) const {
  std::vector<hdf5::Column> columns{{"case"}, {"task"}, {"repeat"}, {"fold"}};
  for (const std::string& metric : metric_names_) columns.push_back({metric});
  for (size_t c = 0; c < sweep_points_.size(); ++c) {
    for (size_t t = 0; const TaskScores& scores : sweep_points_[c].tasks) {
      auto column = columns.begin();
      for (const size_t count : {c, t++, scores.task.repeat, scores.task.fold})
        append_count(*column++, count);
      append_metrics({column, columns.end()}, scores.*field);
    }
  }
  return columns;
}

std::vector<hdf5::Column> Summary::make_repeat_table() const {
  std::vector<hdf5::Column> columns{{"case"}, {"repeat"}};
  for (const std::string& metric : metric_names_) columns.push_back({metric});
  for (size_t c = 0; c < sweep_points_.size(); ++c) {
    for (size_t r = 0; const RepeatScores& scores : sweep_points_[c].repeats) {
      append_count(columns[0], c);
      append_count(columns[1], r++);
      append_metrics(std::span(columns).subspan(2), scores.metrics);
    }
  }
  return columns;
}

std::vector<hdf5::Column> Summary::make_summary_table() const {
  std::vector<hdf5::Column> columns{{"case"}};
  for (const ConfigNode& value : plan_.study.sweep_points.front().swept_values)
    columns.push_back({value.key});
  columns.insert(columns.end(), {{"metric"}, {"mean"}, {"std"}, {"runs"}});
  if (has_positive_class()) columns.push_back({"positive"});
  for (size_t c = 0; c < plan_.sweep_points.size(); ++c) {
    for (const MetricSummary& mean : summarise_metrics(c)) {
      auto column = columns.begin();
      append_count(*column++, c);
      for (const ConfigNode& value : plan_.study.sweep_points[c].swept_values)
        append_value((column++)->array, format_config_value(value));
      append_value((column++)->array, mean.metric);
      append_value((column++)->array, mean.mean);
      append_value((column++)->array, mean.standard_deviation);
      append_count(*column++, mean.run_count);
      if (column != columns.end()) append_value(column->array, sweep_points_[c].positive_class);
    }
  }
  return columns;
}

std::vector<hdf5::Column> Summary::make_batch_table() const {
  std::vector<hdf5::Column> columns{{"case"}, {"batch"}, {"items"}};
  std::vector<MetricValues> rows;
  std::set<std::string> names;
  for (size_t c = 0; c < sweep_points_.size(); ++c) {
    const SweepPointScores& scores = sweep_points_[c];
    for (const auto& [batch, predictions] : scores.batches) {
      append_count(columns[0], c);
      append_value(columns[1].array, batch);
      append_count(columns[2], ceil_div(predictions.y_true.size(), scores.repeats.size()));
      rows.push_back(compute_metrics(predictions, scores.metric_options));
      for (const auto& [name, value] : rows.back()) names.insert(name);
    }
  }
  for (const std::string& name : names) columns.push_back({name});
  for (const MetricValues& row : rows) append_metrics(std::span(columns).subspan(3), row);
  return columns;
}

std::string Summary::format_batch_scores() const {
  const SweepPointScores& scores = sweep_points_.front();
  if (scores.batches.empty()) return "";
  const StringVector names = scores.metric_options.class_count == 0
                                 ? StringVector{"rmse", "rmse_of_mean"}
                                 : StringVector{"accuracy", "balanced_accuracy", "roc_auc"};
  std::vector<StringVector> rows{{"batch"}};
  rows[0].append_range(names);
  for (const auto& [batch, predictions] : scores.batches) {
    const MetricValues metrics = compute_metrics(predictions, scores.metric_options);
    StringVector& row = rows.emplace_back(StringVector{batch});
    for (const std::string& name : names) row.push_back(format_metric(metrics.at(name)));
  }
  return format_table(rows);
}

void Summary::write_tables(const hdf5::Group& group) const {
  group.write_table("scores", make_task_table(&TaskScores::metrics));
  group.write_table("summary", make_summary_table());
  if (!has_pooled_folds_) return;
  group.write_table("repeats", make_repeat_table());
  group.write_table("pseudovalues", make_task_table(&TaskScores::pseudovalues));
  if (const auto batches = make_batch_table(); batches.front().array.size() > 0)
    group.write_table("batches", batches);
}

std::string Summary::as_csv() const {
  const auto columns = make_summary_table();
  StringVector cells(columns.size());
  std::ranges::transform(columns, cells.begin(), &hdf5::Column::name);
  std::string csv = format_csv_line(cells);
  for (size_t row = 0; row < columns.front().array.size(); ++row) {
    for (size_t c = 0; c < columns.size(); ++c) cells[c] = format_cell(columns[c].array, row);
    csv += format_csv_line(cells);
  }
  return csv;
}

std::string Summary::as_text() const {
  if (plan_.sweep_points.size() == 1) {
    std::vector<StringVector> rows{{"metric", "mean", "std", "runs"}};
    for (const auto& [metric, mean, standard_deviation, run_count] : summarise_metrics(0)) {
      rows.push_back({metric, format_metric(mean), format_metric(standard_deviation),
                      std::to_string(run_count)});
    }
    return format_table(rows) +
           (has_positive_class()
                ? fmt::format("positive class: {}\n", sweep_points_[0].positive_class)
                : "") +
           format_batch_scores();
  }
  const bool shows_positive = has_positive_class();
  std::vector<StringVector> rows{{"case"}};
  for (const ConfigNode& value : plan_.study.sweep_points.front().swept_values)
    rows[0].push_back(value.key);
  rows[0].append_range(metric_names_);
  if (shows_positive) rows[0].emplace_back("positive");
  for (size_t c = 0; c < plan_.sweep_points.size(); ++c) {
    StringVector& row = rows.emplace_back(StringVector{std::to_string(c)});
    for (const ConfigNode& value : plan_.study.sweep_points[c].swept_values)
      row.push_back(format_config_value(value));
    if (!plan_.sweep_points[c].sweep_point) {
      row.emplace_back("data missing");
      continue;
    }
    const auto means = summarise_metrics(c);
    for (const std::string& metric : metric_names_) {
      const auto found = std::ranges::find(means, metric, &MetricSummary::metric);
      row.push_back(found == means.end() ? "-" : format_metric(found->mean));
      if (found == means.begin() && !std::isnan(found->standard_deviation))
        row.back() += " ± " + format_metric(found->standard_deviation);
    }
    if (shows_positive) row.push_back(sweep_points_[c].positive_class);
  }
  return format_table(rows);
}

}  // namespace ballast
