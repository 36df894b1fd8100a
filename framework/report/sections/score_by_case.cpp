#include <ballast/core/string_utils.hpp>
#include <ballast/report/sections/sections.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Returns the index of the swept key with the most distinct values, among the keys that have at
// least three values, all numeric.
std::optional<size_t> find_numeric_key(const StudyResults& study) {
  std::optional<size_t> best_key;
  size_t max_value_count = 2;
  for (size_t k = 0; k < study.swept_keys.size(); ++k) {
    std::set<std::string> values;
    for (const CaseResults& case_results : study.cases) values.insert(case_results.swept_values[k]);
    const auto is_number = [](const std::string& text) { return parse_double(text).has_value(); };
    if (values.size() <= max_value_count || !std::ranges::all_of(values, is_number)) continue;
    max_value_count = values.size();
    best_key = k;
  }
  return best_key;
}

plot::Panel make_curve_panel(const StudyResults& study, const std::string& metric,
                             size_t key_index) {
  std::map<std::string, std::multimap<double, Cell>> points_by_curve;
  StringVector curve_labels;
  for (const CaseResults& case_results : study.cases) {
    StringVector other_settings;
    for (size_t k = 0; k < case_results.swept_values.size(); ++k) {
      if (k != key_index)
        other_settings.push_back(study.swept_keys[k] + " " + case_results.swept_values[k]);
    }
    if (!points_by_curve.contains(join(other_settings)))
      curve_labels.push_back(join(other_settings));
    points_by_curve[join(other_settings)].emplace(
        parse_double(case_results.swept_values[key_index]).value_or(0),
        case_results.make_cell(metric));
  }
  constexpr size_t max_curve_count = 15;
  plot::Panel panel{.title = curve_labels.size() > max_curve_count
                                 ? fmt::format("The first {} curves", max_curve_count)
                                 : "",
                    .x = {study.swept_keys[key_index]},
                    .y = {format_metric_heading(metric)}};
  for (size_t s = 0; s < std::min(curve_labels.size(), max_curve_count); ++s) {
    plot::Line line{.style = {s, curve_labels[s]},
                    .markers = points_by_curve[curve_labels[s]].size() < 40};
    for (const auto& [x, cell] : points_by_curve[curve_labels[s]]) {
      line.x.push_back(x);
      line.y.push_back(cell.value);
      line.low.push_back(cell.value - cell.stddev);
      line.high.push_back(cell.value + cell.stddev);
    }
    if (line.x.front() > 0 && line.x.back() >= 50 * line.x.front())
      panel.x.scale = plot::Scale::log;
    panel.add(std::move(line));
  }
  return panel;
}

plot::Panel make_bar_panel(const StudyResults& study, const std::string& metric) {
  constexpr size_t max_bar_count = 40;
  plot::Panel panel{.title = study.cases.size() > max_bar_count
                                 ? fmt::format("The first {} cases", max_bar_count)
                                 : "",
                    .x = {format_metric_heading(metric)},
                    .y = {"case"}};
  plot::Bars means{.style = {5, metric}, .width = 0.7, .horizontal = true};
  plot::Scatter baselines{.style = {1, get_baseline_metric(metric)}, .radius = 4};
  for (const CaseResults& case_results : study.cases) {
    if (case_results.case_index == max_bar_count) break;
    panel.y.categories.push_back(join(case_results.swept_values) +
                                 (case_results.get_task_count() == 0 ? " (not run)" : ""));
    means.positions.push_back(static_cast<double>(case_results.case_index));
    means.lengths.push_back(case_results.make_cell(metric).value);
    means.errors.push_back(case_results.make_cell(metric).stddev);
    baselines.x.push_back(case_results.make_cell(get_baseline_metric(metric)).value);
  }
  baselines.y = means.positions;
  panel.add(std::move(means));
  if (!get_baseline_metric(metric).empty()) panel.add(std::move(baselines));
  return panel;
}

}  // namespace

void show_score_by_case(ReportPage& page, const StudyResults& results) {
  const StringVector metrics = results.get_primary_metrics();
  if (results.cases.size() < 2 || metrics.empty()) return;
  const auto key_index = find_numeric_key(results);
  plot::Figure figure{{key_index ? make_curve_panel(results, metrics[0], *key_index)
                                 : make_bar_panel(results, metrics[0])}};
  if (!key_index)
    figure.height = 50 + 18 * static_cast<double>(figure.panels[0].y.categories.size());
  page.add_figure(
      "scores", "The mean score of each case, with its standard deviation where defined.", figure);
}

std::optional<plot::Panel> make_metric_curves(const StudyResults& study,
                                              const std::string& metric) {
  const auto key_index = find_numeric_key(study);
  return key_index ? std::optional(make_curve_panel(study, metric, *key_index)) : std::nullopt;
}

}  // namespace ballast
