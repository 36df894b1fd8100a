#include <ballast/core/atomic_file.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/report/study_results.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/predictions_file.hpp>

#include <algorithm>
#include <ostream>

namespace ballast {
namespace {

constexpr std::string_view prediction_columns = "case,repeat,fold,id,label,prediction";

StringVector read_case_classes(const hdf5::Group& case_group) {
  return case_group.contains("classes")
             ? read_arrays(case_group, {"classes"}).get_strings("classes")
             : StringVector{};
}

// `all_classes` has the class of each score column. Those that the case lacks are left empty.
void write_case_predictions(std::ostream& out, const hdf5::Group& case_group, size_t case_index,
                            std::span<const PlannedTask> tasks, const StringVector& all_classes) {
  const DataTree items = read_arrays(case_group.open_group("items"), {"id", "label"});
  const StringVector& ids = items.get_strings("id");
  const StringVector& labels = items.get_strings("label");
  const StringVector classes = read_case_classes(case_group);
  std::vector<size_t> score_columns(classes.size());
  for (size_t k = 0; k < classes.size(); ++k)
    score_columns[k] = std::ranges::find(all_classes, classes[k]) - all_classes.begin();
  StringVector score_cells(all_classes.size());
  for (size_t t = 0; t < tasks.size(); ++t) {
    const hdf5::Group task_group = case_group.open_group(fmt::format("tasks/{}", t));
    DataTree task = read_arrays(task_group, {"test_items", "predictions"});
    if (!classes.empty()) task.arrays["scores"] = task_group.read("scores");
    for (size_t i = 0; const std::int64_t item_index : task.get_int64s("test_items")) {
      StringVector cells{std::to_string(case_index),
                         std::to_string(tasks[t].task.repeat),
                         std::to_string(tasks[t].task.fold),
                         ids.at(item_index),
                         labels.at(item_index),
                         classes.empty() ? format_csv_number(task.get_doubles("predictions").at(i))
                                         : task.get_strings("predictions").at(i)};
      for (size_t k = 0; k < classes.size(); ++k) {
        score_cells[score_columns[k]] =
            format_csv_number(task.get_doubles("scores").at(i * classes.size() + k));
      }
      cells.append_range(score_cells);
      out << format_csv_line(cells);
      ++i;
    }
  }
}

}  // namespace

void write_predictions_file(const Plan& plan, const RunDirectory& run_directory) {
  const hdf5::Group root = hdf5::Group::open(run_directory.get_results_file());
  const auto open_case = [&](size_t c) { return root.open_group(fmt::format("cases/{}", c)); };
  std::vector<size_t> supervised_cases;
  StringVector all_classes;
  for (size_t c = 0; c < plan.sweep_points.size(); ++c) {
    if (plan.sweep_points[c].tasks.empty() ||
        !open_case(c).open_group("tasks/0").contains("predictions"))
      continue;
    supervised_cases.push_back(c);
    for (const std::string& name : read_case_classes(open_case(c))) {
      if (!std::ranges::contains(all_classes, name)) all_classes.push_back(name);
    }
  }
  const std::filesystem::path file = run_directory.get_predictions_file();
  if (supervised_cases.empty()) {
    if (is_predictions_file(file)) std::filesystem::remove(file);
    return;
  }
  const auto write_rows = [&](std::ostream& out) {
    StringVector score_names;
    for (const std::string& name : all_classes) score_names.push_back("score_" + name);
    out << prediction_columns << (score_names.empty() ? "" : ",") << format_csv_line(score_names);
    for (const size_t c : supervised_cases)
      write_case_predictions(out, open_case(c), c, plan.sweep_points[c].tasks, all_classes);
  };
  write_file_atomically(file, [&](const std::filesystem::path& temporary_file) {
    write_staged_file(temporary_file, write_rows);
  });
}

bool is_predictions_file(const std::filesystem::path& file) {
  return is_regular_file(file) && is_run_directory(file.parent_path()) &&
         read_file_head(file, prediction_columns.size()) == prediction_columns;
}

}  // namespace ballast
