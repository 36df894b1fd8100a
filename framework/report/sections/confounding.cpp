#include <ballast/report/sections/confounding.hpp>

#include <fmt/core.h>

namespace ballast {
namespace {

void show_batch_scores(ReportPage& page, const CaseResults& results) {
  constexpr size_t max_listed_batch_count = 100;
  if (!results.root.contains("tables/batches")) return;
  DataTree columns;
  for (hdf5::Column& column : results.root.read_table("tables/batches"))
    columns.arrays[column.name] = std::move(column.array);
  const StringVector metrics = results.metrics.contains("rmse")
                                   ? StringVector{"rmse", "rmse_of_mean", "r2"}
                                   : StringVector{"accuracy", "balanced_accuracy", "roc_auc"};
  PrintedTable table{"Scores by batch", {"batch", "test items"}};
  for (const std::string& metric : metrics) table.header.push_back(format_metric_heading(metric));
  const Int64Vector& cases = columns.get_int64s("case");
  for (size_t row = 0; row < cases.size(); ++row) {
    if (std::cmp_not_equal(cases[row], results.case_index)) continue;
    if (table.rows.size() == max_listed_batch_count) {
      table.add_note("The table `batches` of results.h5 lists the remaining batches.");
      break;
    }
    std::vector<Cell> cells{{columns.get_strings("batch").at(row)},
                            {std::to_string(columns.get_int64s("items").at(row))}};
    for (const std::string& metric : metrics) {
      const double scale = get_display_scale(metric);
      cells.push_back(Cell::from_value(scale * columns.get_doubles(metric).at(row), not_a_number,
                                       scale == 1 ? -3 : 1));
    }
    table.rows.push_back(std::move(cells));
  }
  if (table.rows.empty()) return;
  if (results.read_config()["evaluation"]["type"].as_string() != "leave_one_batch_out") {
    table.add_note(
        "The models were trained on items of their test items' batches, so the overall scores "
        "include what the batch reveals of the label; `evaluation: leave_one_batch_out` excludes "
        "that.");
  }
  page.add_table(table);
}

}  // namespace

void show_design_notes(ReportPage& page, const CaseResults& results) {
  if (const hdf5::Group items = results.get_group().open_group("items");
      items.contains("warnings")) {
    const DataTree arrays = read_arrays(items, {"warnings"});
    for (const std::string& warning : arrays.get_strings("warnings"))
      page.add_text(fmt::format("Warning: {}.", warning));
  }
  const DataTree task{.attributes = results.get_task(0).read_attributes()};
  if (task.attributes.contains("design"))
    page.add_text(fmt::format("The design is {}.", task.get_string("design")));
}

void show_score_controls(ReportPage& page, const CaseResults& results) {
  const std::string metric = results.metrics.contains("rmse") ? "rmse" : "balanced_accuracy";
  if (results.metrics.contains(metric + "_of_covariates")) {
    page.add_text(fmt::format(
        "On the same splits, a linear model of the covariates alone has a {} of {}; the model, "
        "which also has the measures, has {}.",
        format_metric_heading(metric), results.make_cell(metric + "_of_covariates").text,
        results.make_cell(metric).text));
  }
  if (results.metrics.contains("permutation_p_value")) {
    page.add_text(fmt::format(
        "Rerun on permuted labels, the first repeat scores at least as well with p = {:.2g}.",
        results.get_metric("permutation_p_value").mean));
  }
  show_batch_scores(page, results);
}

}  // namespace ballast
