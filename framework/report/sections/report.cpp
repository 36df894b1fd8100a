#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/score_intervals.hpp>
#include <ballast/report/score_table.hpp>
#include <ballast/report/sections/confounding.hpp>
#include <ballast/report/sections/evaluation.hpp>
#include <ballast/report/sections/report.hpp>
#include <ballast/report/sections/sections.hpp>
#include <ballast/report/suite_tables.hpp>

#include <algorithm>

namespace ballast {
namespace {

// These limits bound the time that the report adds to a run.
constexpr size_t max_row_count = 100;
constexpr size_t max_detailed_case_count = 8;

ReportSection find_section(const CaseResults& case_results) {
  const ConfigNode config = case_results.read_config();
  const ConfigNode* experiment_type = config.find("experiment");
  const auto found =
      std::ranges::find(get_report_sections(), experiment_type ? experiment_type->scalar : "",
                        &ReportSection::experiment);
  return found != get_report_sections().end() ? *found : ReportSection{};
}

std::string format_score_interval(const ScoreIntervals& intervals, const std::string& metric) {
  const auto found = intervals.by_metric.find(metric);
  if (found == intervals.by_metric.end()) return "";
  const double scale = get_display_scale(metric);
  return fmt::format(fmt::runtime(scale == 1 ? "{:#.3g} to {:#.3g}" : "{:.1f} to {:.1f}"),
                     scale * found->second.low, scale * found->second.high);
}

PrintedTable make_metric_table(const CaseResults& case_results,
                               const ScoreIntervals& intervals = {}) {
  PrintedTable table{.header = {"metric", "mean", "runs"}};
  const bool has_intervals = !intervals.by_metric.empty();
  if (has_intervals) table.header.insert(table.header.begin() + 2, "95% interval");
  for (const auto& [metric, summary] : case_results.metrics) {
    if (table.rows.size() == max_row_count) break;
    auto& row = table.rows.emplace_back();
    row = {{format_metric_heading(metric)}, case_results.make_cell(metric)};
    if (has_intervals) row.push_back({format_score_interval(intervals, metric)});
    row.push_back(Cell::from_value(static_cast<double>(summary.count)));
  }
  if (has_intervals) table.add_note(intervals.method_description);
  table.add_note(get_stddev_note(case_results));
  if (!case_results.positive_class.empty())
    table.add_note(fmt::format("The positive class is '{}'.", case_results.positive_class));
  const DataTree items{.attributes =
                           case_results.get_group().open_group("items").read_attributes()};
  if (items.attributes.contains("duplicate_count") && items.get_int64("duplicate_count") > 0) {
    table.add_note(
        fmt::format("Duplicate items: {}. All copies of an item are on the same side of a split, "
                    "and count once in a statistical test.",
                    items.get_int64("duplicate_count")));
  }
  return table;
}

void show_case_summary(ReportPage& page, const CaseResults& case_results) {
  show_design_notes(page, case_results);
  if (!case_results.get_task(0).contains("predictions")) {
    page.add_table(make_metric_table(case_results));
    return;
  }
  const CasePredictions held_out = CasePredictions::read(case_results);
  show_study_design(page, case_results, held_out);
  page.add_heading("Scores on held-out items");
  page.add_table(make_metric_table(case_results, compute_score_intervals(case_results, held_out)));
  show_score_controls(page, case_results);
}

struct DetailLimits {
  size_t remaining_case_count = max_detailed_case_count;
  std::optional<size_t> selected_case;
  size_t reserved_bytes = 0;
};

void show_study(ReportPage& page, const StudyResults& study, const std::string& prefix,
                DetailLimits limits) {
  if (limits.selected_case >= study.cases.size()) {
    throw InputError("--case {}: the cases of {} are 0 to {}", limits.selected_case.value_or(0),
                     study.title, study.cases.size() - 1);
  }
  const bool is_sweep = study.cases.size() > 1;
  if (is_sweep) page.add_table(make_score_table({&study}, {}, max_row_count));
  page.reserve_bytes(limits.reserved_bytes / 4);
  const auto show_study_section = find_section(study.cases.front()).show_study;
  (show_study_section != nullptr ? show_study_section : show_score_by_case)(page, study);
  page.reserve_bytes(limits.reserved_bytes);
  for (const CaseResults& case_results : study.cases) {
    if (case_results.get_task_count() == 0 ||
        limits.selected_case.value_or(case_results.case_index) != case_results.case_index)
      continue;
    const auto show_case_section = find_section(case_results).show_case;
    if (is_sweep && show_case_section == nullptr) continue;
    if (limits.remaining_case_count-- == 0) {
      page.add_text(fmt::format("'ballast report DIR --case {}' shows the next case in detail.",
                                case_results.case_index));
      break;
    }
    if (is_sweep) {
      StringVector settings = study.swept_keys;
      for (size_t k = 0; k < settings.size(); ++k)
        settings[k] += " = " + case_results.swept_values[k];
      page.start_section(3, fmt::format("Case {}: {}", case_results.case_index, join(settings)),
                         fmt::format("{}case{}-", prefix, case_results.case_index));
    }
    run_with_error_context([&] { return case_results.get_group().format_path(""); },
                           [&] {
                             show_case_summary(page, case_results);
                             if (show_case_section != nullptr)
                               show_case_section(page, case_results);
                           });
  }
  page.add_listing("Config", study.attributes.get_string("config"));
}

void show_suite(ReportPage& page, const ResultsDirectory& results_directory) {
  page.start_section(2, "Tables of " + results_directory.name, "");
  const ConfigNode layouts = parse_table_layouts(results_directory.suite);
  for (const ConfigNode& layout : layouts.children) {
    try {
      page.add_table(make_suite_table(layout, results_directory));
    } catch (
        const InputError& error) {  // an invalid table must not prevent the report of a long run
      page.add_text(fmt::format("Table {} is invalid: {}", layout.key, error.what()));
    }
  }
  StringVector missing_members = results_directory.suite["suite"].get_keys();
  for (const StudyResults& study : results_directory.studies)
    std::erase(missing_members, study.name);
  if (!missing_members.empty()) page.add_text(fmt::format("Not run: {}.", join(missing_members)));
  page.add_listing("Suite file", to_yaml(results_directory.suite));
}

}  // namespace

std::filesystem::path write_report(const StringVector& directories,
                                   const std::filesystem::path& output_directory,
                                   std::optional<size_t> selected_case,
                                   const ReplacePolicy& policy) {
  const std::vector<ResultsDirectory> results_directories = ResultsDirectory::open_all(directories);
  StringVector names;
  std::vector<const StudyResults*> studies;
  std::vector<const StudyResults*> runs;
  for (const ResultsDirectory& results_directory : results_directories) {
    names.push_back(results_directory.name);
    for (const StudyResults& study : results_directory.studies) studies.push_back(&study);
    if (results_directory.suite.is_null()) runs.push_back(&results_directory.studies.front());
  }
  ReportPage page(output_directory, join(names), policy);
  if (runs.size() > 1) {
    page.start_section(2, "Comparison of runs", "");
    page.add_table(make_score_table(runs, {}, max_row_count));
  }
  for (const ResultsDirectory& results_directory : results_directories) {
    if (!results_directory.suite.is_null()) show_suite(page, results_directory);
  }
  const bool is_single_run = runs.size() == 1 && results_directories.size() == 1;
  for (size_t remaining_count = studies.size(); const StudyResults* study : studies) {
    const std::string prefix = is_single_run ? "" : study->title + "-";
    if (!is_single_run) page.start_section(2, study->title, prefix);
    // A study may use twice its equal share of the remaining bytes, because most studies use far
    // less.
    const size_t reserved_bytes =
        page.get_remaining_bytes() * (remaining_count - 1) / (remaining_count + 1) + 100'000;
    show_study(page, *study, prefix,
               {ceil_div(max_detailed_case_count, studies.size()), selected_case, reserved_bytes});
    --remaining_count;
  }
  return page.finish();
}

void write_report(const std::filesystem::path& directory, const ReplacePolicy& policy) {
  write_report({directory.string()}, directory, std::nullopt, policy);
}

}  // namespace ballast
