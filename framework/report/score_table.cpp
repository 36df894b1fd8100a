#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/paired_cases.hpp>
#include <ballast/report/score_table.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

void append_unique(StringVector& list, const StringVector& additions) {
  for (const std::string& text : additions) {
    if (!std::ranges::contains(list, text)) list.push_back(text);
  }
}

void add_comparisons(PrintedTable& table, const std::vector<const CaseResults*>& cases,
                     const std::string& metric) {
  CaseComparator comparator;
  std::vector<size_t> reference_rows;
  std::vector<std::vector<Cell>> comparison_cells(cases.size(), std::vector<Cell>(3));
  DoubleVector p_values(cases.size(), not_a_number);
  for (size_t row = 0; row < cases.size(); ++row) {
    const bool is_paired = std::ranges::any_of(reference_rows, [&](size_t reference) {
      const auto comparison = comparator.compare(*cases[row], *cases[reference], metric);
      if (!comparison) return false;
      p_values[row] = comparison->test.p_value;
      comparison_cells[row] = {Cell::from_value(static_cast<double>(reference + 1)),
                               {format_difference(comparison->test, metric),
                                get_display_scale(metric) * comparison->test.difference},
                               Cell::from_value(p_values[row], not_a_number, -2)};
      table.add_note(comparison->method_description);
      return true;
    });
    if (!is_paired) reference_rows.push_back(row);
  }
  if (reference_rows.size() == cases.size()) return;
  const DoubleVector adjusted_p_values = apply_holm_correction(p_values);
  const bool has_multiple_tests =
      std::ranges::count_if(p_values, [](double p) { return p >= 0; }) > 1;
  table.header.insert(table.header.begin(), "row");
  table.header.insert(table.header.end(), {"against row", "difference (95% interval)", "p"});
  if (has_multiple_tests) table.header.emplace_back("p (Holm)");
  for (size_t r = 0; auto& row : table.rows) {
    row.insert(row.begin(), Cell::from_value(static_cast<double>(r + 1)));
    row.append_range(comparison_cells[r]);
    if (has_multiple_tests)
      row.push_back(std::isnan(adjusted_p_values[r])
                        ? Cell{}
                        : Cell::from_value(adjusted_p_values[r], not_a_number, -2));
    ++r;
  }
  table.add_note(fmt::format(
      "A row's {} is compared with that of the first row with the same data and splits.", metric));
}

// Returns the `requested` metrics, or by default the primary ones, each followed by its baseline if
// it has one.
StringVector select_metrics(const std::vector<const StudyResults*>& studies,
                            const StringVector& requested) {
  StringVector available;
  StringVector primary_metrics;
  for (const StudyResults* study : studies) {
    append_unique(available, study->get_metric_names());
    append_unique(primary_metrics, study->get_primary_metrics());
  }
  StringVector selected;
  for (const std::string& metric : requested.empty() ? primary_metrics : requested) {
    if (!std::ranges::contains(available, metric))
      throw InputError("these results have no metric '{}'; {}", metric,
                       suggest_name(metric, available));
    append_unique(selected, {metric});
    if (std::ranges::contains(available, get_baseline_metric(metric)))
      append_unique(selected, {get_baseline_metric(metric)});
  }
  return selected;
}

}  // namespace

std::string get_stddev_note(const CaseResults& case_results) {
  if (case_results.get_task_count() < 2) return "";
  if (case_results.scores.at("repeat").back() > 0)
    return "The number after ± is the standard deviation over repeats.";
  return case_results.pseudovalues.empty()
             ? "The number after ± is the standard deviation over folds."
             : "";
}

PrintedTable make_score_table(const std::vector<const StudyResults*>& studies, StringVector metrics,
                              size_t max_row_count) {
  metrics = select_metrics(studies, metrics);
  StringVector keys;
  for (const StudyResults* study : studies) append_unique(keys, study->swept_keys);
  PrintedTable table;
  const bool shows_study_names = studies.size() > 1 || keys.empty();
  if (shows_study_names) table.header.emplace_back("results");
  table.header.append_range(keys);
  std::ranges::transform(metrics, std::back_inserter(table.header), format_metric_heading);
  table.header.emplace_back("runs");
  const bool shows_positive_class = std::ranges::any_of(studies, [](const StudyResults* study) {
    return !std::ranges::all_of(study->cases, &std::string::empty, &CaseResults::positive_class);
  });
  if (shows_positive_class) table.header.emplace_back("positive class");

  std::vector<const CaseResults*> cases;
  for (const StudyResults* study : studies) {
    for (const CaseResults& case_results : study->cases) {
      if (cases.size() == max_row_count) {
        table.add_note(fmt::format("Only the first {} cases are shown; 'ballast table' prints all.",
                                   max_row_count));
        break;
      }
      cases.push_back(&case_results);
      auto& row = table.rows.emplace_back();
      if (shows_study_names) row.push_back({study->title});
      for (const std::string& key : keys) {
        const size_t k = std::ranges::find(study->swept_keys, key) - study->swept_keys.begin();
        row.push_back({k < case_results.swept_values.size() ? case_results.swept_values[k] : ""});
      }
      for (const std::string& metric : metrics) row.push_back(case_results.make_cell(metric));
      row.push_back(Cell::from_value(static_cast<double>(case_results.get_task_count())));
      if (shows_positive_class) row.push_back({case_results.positive_class});
      table.add_note(case_results.get_task_count() == 0 ? case_results.format_missing_data_message()
                                                        : get_stddev_note(case_results));
    }
  }
  if (!metrics.empty()) add_comparisons(table, cases, metrics.front());
  return table;
}

}  // namespace ballast
