#include <ballast/api/model_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/sections/evaluation.hpp>
#include <ballast/report/sections/measure_figures.hpp>
#include <ballast/report/sections/region_details.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

constexpr size_t max_plotted_task_count = 100;  // exceeded to complete a repeat
constexpr size_t max_rule_count = 10;

// Within one repeat, no item is tested twice.
size_t count_first_repeat_tasks(const CaseResults& results) {
  return std::ranges::count(results.scores.at("repeat"), 0);
}

void show_confusion_matrix(ReportPage& page, const CaseResults& results) {
  const StringVector classes = read_arrays(results.get_group(), {"classes"}).get_strings("classes");
  const size_t task_count = count_first_repeat_tasks(results);
  DoubleVector counts(classes.size() * classes.size());
  for (size_t t = 0; t < task_count; ++t) {
    DoubleVector task_counts(counts.size());
    results.get_task(t).read_rows("confusion", 0, task_counts);
    std::ranges::transform(counts, task_counts, counts.begin(), std::plus());
  }
  plot::HeatMap heat_map = plot::make_matrix_heat_map(counts, classes.size(), "test items");
  heat_map.show_values = true;
  heat_map.low = 0;
  const double side_length = std::clamp(30 * static_cast<double>(classes.size()), 170.0, 480.0);
  page.add_figure(
      "confusion",
      fmt::format("The confusion matrix, over {} of the first repeat.",
                  task_count == 1 ? "the test items" : fmt::format("{} folds", task_count)),
      {{{.x = {.label = "predicted class", .categories = classes},
         .y = {.label = "true class", .categories = classes},
         .marks = {heat_map}}},
       1,
       side_length,
       side_length});
}

// Returns one curve for each of the first repeats: `metric` on the pooled test items after each
// round. A model that stopped early keeps its last score.
std::vector<DoubleVector> compute_pooled_round_curves(const CaseResults& results,
                                                      const std::string& metric) {
  const std::string array_name = metric + "_by_round";
  const double power = metric == "rmse" ? 2 : 1;
  const size_t fold_count = std::max<size_t>(count_first_repeat_tasks(results), 1);
  std::vector<DoubleVector> curves;
  for (size_t first_task = 0;
       first_task < std::min(results.get_task_count(), max_plotted_task_count);
       first_task += fold_count) {
    DoubleVector sums{0};
    double item_count = 0;
    for (size_t t = first_task; t < first_task + fold_count; ++t) {
      const DataTree task = read_arrays(results.get_task(t), {array_name, "test_items"});
      const DoubleVector& curve = task.get_doubles(array_name);
      if (curve.empty()) continue;
      const auto weight = static_cast<double>(task.get_int64s("test_items").size());
      item_count += weight;
      sums.resize(std::max(sums.size(), curve.size()), sums.back());
      for (size_t r = 0; r < sums.size(); ++r)
        sums[r] += weight * std::pow(curve[std::min(r, curve.size() - 1)], power);
    }
    for (double& sum : sums) sum = std::pow(sum / item_count, 1 / power);
    if (item_count > 0) curves.push_back(std::move(sums));
  }
  return curves;
}

void show_score_by_round(ReportPage& page, const CaseResults& results, const std::string& metric) {
  const std::vector<DoubleVector> curves = compute_pooled_round_curves(results, metric);
  size_t round_count = 0;
  for (const DoubleVector& curve : curves) round_count = std::max(round_count, curve.size());
  if (round_count < 2) return;
  const double scale = get_display_scale(metric);
  const size_t point_count = std::min<size_t>(round_count, 200);
  plot::Line line{.style = {plot::neutral_series, "test items"}};
  for (size_t i = 0; i < point_count; ++i) {
    const size_t round = i * (round_count - 1) / (point_count - 1);
    DoubleVector values;
    for (const DoubleVector& curve : curves)
      values.push_back(scale * curve[std::min(round, curve.size() - 1)]);
    const MeanAndStddev summary = compute_mean_and_stddev(values);
    line.x.push_back(static_cast<double>(round + 1));
    line.y.push_back(summary.mean);
    if (curves.size() == 1) continue;
    line.low.push_back(summary.mean - summary.stddev);
    line.high.push_back(std::min(summary.mean + summary.stddev, scale == 1 ? infinity : scale));
  }
  const plot::ReferenceLine baseline{plot::ReferenceLine::Orientation::x,
                                     results.make_cell(get_baseline_metric(metric)).value,
                                     {plot::neutral_series, get_baseline_metric(metric), true}};
  page.add_figure(
      "by-round",
      fmt::format("The score after each round{}. A model that stopped early keeps its last score.",
                  curves.size() == 1 ? ""
                                     : fmt::format(": mean and standard deviation over {} repeats",
                                                   curves.size())),
      {{{.x = {.label = "round", .integer_ticks = true},
         .y = {format_metric_heading(metric)},
         .marks = {line, baseline}}},
       1,
       420,
       220});
}

void show_predictions(ReportPage& page, const FoldPredictions& predictions) {
  page.add_figure(
      "predictions", "The predictions for the test items of the first repeat.",
      {{{.x = {"true value"},
         .y = {"predicted value"},
         .equal_scales = true,
         .marks = {plot::ReferenceLine{.style = {plot::neutral_series, "perfect prediction"}},
                   plot::make_point_cloud(predictions.y_true, predictions.y_pred,
                                          {0, "test items"})}}},
       1,
       300,
       300});
}

// Returns the model of the first task, if it has regions.
std::optional<Model> load_region_model(const CaseResults& results) {
  const hdf5::Group task = results.get_task(0);
  if (!task.contains("sample")) return std::nullopt;
  Model model = load_model(hdf5::read_tree(task.open_group("model")));
  add_fold_evidence(model, results.get_group(), 0);
  return model;
}

// Appends the stored evidence to `table`, which has a row for each of the top rules of `model`.
void add_evidence_columns(PrintedTable& table, const Model& model) {
  const ModelEvidence& evidence = model.evidence;
  if (evidence.regions.size() < table.rows.size()) return;
  const bool is_regression = model.classes.empty();
  table.header.insert(table.header.end(),
                      {"effect size", is_regression ? "held-out R²" : "held-out score (%)"});
  if (evidence.compared_fold_count > 0) table.header.emplace_back("stability (%)");
  for (size_t r = 0; r < table.rows.size(); ++r) {
    const RegionEvidence& region = evidence.regions[r];
    std::vector<Cell>& row = table.rows[r];
    row.push_back(Cell::from_value(region.effect_size, not_a_number, 2));
    row.push_back(is_regression ? Cell::from_value(region.held_out_score, not_a_number, 2)
                                : Cell::from_value(100 * region.held_out_score, not_a_number, 1));
    if (evidence.compared_fold_count > 0)
      row.push_back(Cell::from_value(100 * region.stability, not_a_number, 0));
    if (region.duplicate_of)
      table.add_note(fmt::format("Region {} has nearly the same points as region {}.", r + 1,
                                 *region.duplicate_of + 1));
  }
  table.add_note(
      fmt::format("The effect size is Cliff's delta of the mass on the training items, so it is "
                  "optimistic. The "
                  "held-out {} is that of the rule alone on {} test items.",
                  is_regression ? "R²" : "score, a balanced accuracy,", evidence.test_item_count));
  if (evidence.compared_fold_count > 0)
    table.add_note(fmt::format(
        "The stability is the fraction of {} other folds that selected an overlapping region.",
        evidence.compared_fold_count));
}

// Whether the scores of every item are non-negative and sum to 1.
bool has_normalised_scores(const FoldPredictions& predictions, size_t class_count) {
  for (size_t begin = 0; begin < predictions.scores.size(); begin += class_count) {
    const auto scores = std::span(predictions.scores).subspan(begin, class_count);
    if (std::ranges::min(scores) < 0 ||
        std::abs(std::reduce(scores.begin(), scores.end()) - 1) > 1e-4)
      return false;
  }
  return true;
}

// Adds the rules of the first task's model and plots their regions. Returns false if the model has
// no rules.
bool show_model(ReportPage& page, const CaseResults& results, const CasePredictions& held_out,
                const std::optional<Model>& region_model) {
  const hdf5::Group task = results.get_task(0);
  if (task.open_group("model").contains("selection")) {
    const DataTree selection{.attributes = task.open_group("model/selection").read_attributes()};
    page.add_text(
        fmt::format("In the first task, 'select' chose {}.", selection.get_string("chosen")));
  }
  if (!region_model) return false;
  const Model& model = *region_model;
  const std::vector<RuleFormatter> formatters = make_rule_formatters(model);
  std::vector<Rule> rules = list_top_rules(model, max_rule_count);
  // The figures show the rounded bounds, so that they match the text of the rules.
  for (Rule& rule : rules)
    rule.region = to_model_region(rule.printed.region, formatters[rule.region.channel], 1);
  if (!model.evidence.classes.empty()) page.add_text(describe_chance_test(model));
  if (rules.empty()) {
    page.add_text(
        "The first task's model has no region, so its prediction is the same for every item: no "
        "region improved the fit enough to be kept.");
    return false;
  }
  PrintedTable table{"The most important rules of the first task's model",
                     {"region", "weight (%)", "effect", "rule"}};
  std::vector<DrawnRegion> regions;
  for (const Rule& rule : rules) {
    // In regression, the colours are those of the upper and the lower tercile.
    const size_t series_index =
        find_rule_class(rule, model.classes).value_or(rule.effect == "raises" ? 2 : 0);
    regions.push_back({rule.region, {series_index, rule.effect}});
    table.rows.push_back({Cell::from_value(static_cast<double>(regions.size())),
                          Cell::from_value(100 * rule.importance_fraction, not_a_number, 1),
                          {rule.effect},
                          {rule.description}});
  }
  add_evidence_columns(table, model);
  page.add_table(table);
  show_region_details(page, task, held_out, formatters, rules);
  page.add_heading("Overview of the regions");
  show_regions(page, task, formatters, regions);
  show_origins(page, results);
  return true;
}

}  // namespace

void show_classification(ReportPage& page, const CaseResults& results) {
  const CasePredictions held_out = CasePredictions::read(results);
  const std::optional<Model> model = load_region_model(results);
  const bool has_probabilities =
      model ? model->predictor->is_probabilistic()
            : has_normalised_scores(held_out.repeats.front().predictions, held_out.classes.size());
  show_roc_and_calibration(page, held_out, has_probabilities);
  show_confusion_matrix(page, results);
  show_prediction_errors(page, held_out, has_probabilities);
  show_score_by_round(page, results, "accuracy");
  (show_model(page, results, held_out, model) ? show_barcodes : show_diagrams)(page, results);
}

void show_regression(ReportPage& page, const CaseResults& results) {
  const CasePredictions held_out = CasePredictions::read(results);
  show_predictions(page, held_out.repeats.front().predictions);
  show_prediction_errors(page, held_out, false);
  show_score_by_round(page, results, "rmse");
  const bool has_rules = show_model(page, results, held_out, load_region_model(results));
  (has_rules ? show_barcodes : show_diagrams)(page, results);
}

}  // namespace ballast
