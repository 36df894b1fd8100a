#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/study_results.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

DataTree to_tree(std::vector<hdf5::Column> columns) {
  DataTree tree;
  for (hdf5::Column& column : columns) tree.arrays[column.name] = std::move(column.array);
  return tree;
}

void read_summary(StudyResults& study, const hdf5::Group& root) {
  std::vector<hdf5::Column> columns = root.read_table("tables/summary");
  for (size_t c = 1; c < columns.size() && columns[c].name != "metric"; ++c)
    study.swept_keys.push_back(columns[c].name);
  const DataTree table = to_tree(std::move(columns));
  const size_t row_count = table.get_strings("metric").size();
  const auto case_indices = table.get_indices("case", row_count, row_count);
  for (size_t row = 0; row < row_count; ++row) {
    while (study.cases.size() <= case_indices[row]) {
      CaseResults& new_case = study.cases.emplace_back(CaseResults{root, study.cases.size()});
      for (const std::string& key : study.swept_keys)
        new_case.swept_values.push_back(table.get_strings(key)[row]);
    }
    study.cases[case_indices[row]].metrics[table.get_strings("metric")[row]] = {
        table.get_doubles("mean")[row], table.get_doubles("std")[row],
        static_cast<size_t>(table.get_int64s("runs")[row])};
  }
}

// Appends each row of `table`, which has one row per task, to the member `field` of its case.
void read_task_table(StudyResults& study, const DataTree& table,
                     std::map<std::string, DoubleVector> CaseResults::* field) {
  const size_t row_count = table.get_int64s("case").size();
  const auto case_indices = table.get_indices("case", row_count, study.cases.size());
  for (const auto& [name, array] : table.arrays) {
    if (name == "case" || name == "task") continue;
    const auto* integer_values = std::get_if<Int64Vector>(&array.values);
    const DoubleVector values = integer_values
                                    ? DoubleVector(integer_values->begin(), integer_values->end())
                                    : table.get_doubles(name);
    for (size_t row = 0; row < row_count; ++row)
      (study.cases[case_indices[row]].*field)[name].push_back(values[row]);
  }
}

void read_scores(StudyResults& study, const hdf5::Group& root) {
  const DataTree table = to_tree(root.read_table("tables/scores"));
  const size_t row_count = table.get_int64s("case").size();
  const auto case_indices = table.get_indices("case", row_count, study.cases.size());
  const DataTree run = read_arrays(root.open_group("run"), {"task_seconds"});
  const DoubleVector& seconds = run.get_doubles("task_seconds", row_count);
  for (size_t row = 0; row < row_count; ++row)
    study.cases[case_indices[row]].task_seconds.push_back(seconds[row]);
  read_task_table(study, table, &CaseResults::scores);
  if (root.contains("tables/pseudovalues")) {
    read_task_table(study, to_tree(root.read_table("tables/pseudovalues")),
                    &CaseResults::pseudovalues);
  }
  for (CaseResults& case_results : study.cases) {
    if (case_results.get_task_count() == 0) case_results.metrics.clear();
    if (case_results.metrics.contains("sensitivity"))
      case_results.positive_class =
          DataTree{.attributes = case_results.get_group().read_attributes()}.get_string("positive");
  }
}

}  // namespace

DataTree read_arrays(const hdf5::Group& group, const StringVector& array_names) {
  DataTree tree;
  for (const std::string& name : array_names) tree.arrays[name] = group.read(name);
  return tree;
}

double get_display_scale(const std::string& metric) {
  const bool is_percentage = metric.contains("accuracy") || metric.starts_with("f1") ||
                             metric == "sensitivity" || metric == "specificity";
  return is_percentage ? 100 : 1;
}

std::string format_metric_heading(const std::string& metric) {
  return metric + (get_display_scale(metric) == 1 ? "" : " (%)");
}

std::string get_baseline_metric(const std::string& metric) {
  return metric == "accuracy" ? "majority_accuracy" : metric == "rmse" ? "rmse_of_mean" : "";
}

hdf5::Group CaseResults::get_group() const {
  return root.open_group(fmt::format("cases/{}", case_index));
}

hdf5::Group CaseResults::get_task(size_t index) const {
  return root.open_group(fmt::format("cases/{}/tasks/{}", case_index, index));
}

ConfigNode CaseResults::read_config() const {
  return parse_yaml(DataTree{.attributes = get_group().read_attributes()}.get_string("config"),
                    get_group().format_path("config"));
}

MeanAndStddev CaseResults::get_metric(const std::string& name) const {
  const auto found = metrics.find(name);
  return found != metrics.end() ? found->second : MeanAndStddev{};
}

Cell CaseResults::make_cell(const std::string& name) const {
  if (get_task_count() == 0) return {"not run"};
  if (!metrics.contains(name)) return {};
  const auto [mean, stddev, run_count] = get_metric(name);
  const double scale = get_display_scale(name);
  return Cell::from_value(scale * mean, run_count > 1 ? scale * stddev : not_a_number,
                          scale == 1 ? -3 : 1);
}

std::string CaseResults::format_missing_data_message() const {
  const ConfigNode resolved = read_config();
  const auto get_dataset_option = [&](const char* name) {
    const ConfigNode* dataset = resolved.find("dataset");
    const ConfigNode* value = dataset != nullptr ? dataset->find(name) : nullptr;
    return value != nullptr ? value->scalar : "";
  };
  const std::string hint =
      !get_dataset_option("source").empty() ? "it comes from " + get_dataset_option("source")
      : get_dataset_option("type") == "tu" || get_dataset_option("type") == "ts"
          ? fmt::format("'ballast fetch {}' downloads it",
                        fs::path(get_dataset_option("path")).filename().string())
          : "put it in the data directory";
  return fmt::format("Not run: the data {} was missing; {}.", get_dataset_option("path"), hint);
}

StudyResults StudyResults::open(const fs::path& directory, const std::string& name) {
  const fs::path file = directory / results_file_name;
  if (!fs::is_regular_file(file)) {
    throw InputError("{}: no such file; expected the output directory of a finished `ballast run`",
                     file.string());
  }
  const hdf5::Group root = hdf5::open_versioned_file(file);
  StudyResults study{name, name, {.attributes = root.read_attributes()}};
  run_with_error_context(
      [&] { return file.string(); },
      [&] {
        read_summary(study, root);
        if (study.cases.empty())
          throw InputError("the summary table has no cases; the file is corrupt");
        read_scores(study, root);
      });
  return study;
}

StringVector StudyResults::get_metric_names() const {
  std::set<std::string> names;
  for (const CaseResults& case_results : cases) {
    for (const auto& [metric, summary] : case_results.metrics) names.insert(metric);
  }
  return {names.begin(), names.end()};
}

StringVector StudyResults::get_primary_metrics() const {
  const StringVector available = get_metric_names();
  StringVector selected;
  for (const char* metric : {"accuracy", "rmse", "p_value"}) {
    if (std::ranges::contains(available, metric)) selected.emplace_back(metric);
  }
  return selected.empty() ? available : selected;
}

ResultsDirectory ResultsDirectory::open(const fs::path& directory) {
  ResultsDirectory results{
      (fs::absolute(directory) / "").lexically_normal().parent_path().filename()};
  if (!is_suite_directory(directory)) {
    results.studies.push_back(StudyResults::open(directory, results.name));
    return results;
  }
  results.suite = read_yaml(directory / suite_file_name);
  const ConfigNode* members = results.suite.find("suite");
  if (members == nullptr) results.suite.throw_invalid_value("a map with the key 'suite'");
  for (const std::string& member : members->get_keys()) {
    if (fs::exists(directory / member / results_file_name))
      results.studies.push_back(StudyResults::open(directory / member, member));
  }
  return results;
}

std::vector<ResultsDirectory> ResultsDirectory::open_all(const StringVector& paths) {
  std::vector<ResultsDirectory> directories;
  std::multiset<std::string> names;
  for (const std::string& path : paths) {
    if (path.empty()) throw InputError("the path of a results directory is empty");
    for (const StudyResults& study : directories.emplace_back(open(path)).studies)
      names.insert(study.name);
  }
  for (size_t i = 0; i < directories.size(); ++i) {
    for (StudyResults& study : directories[i].studies) {
      if (names.count(study.name) > 1)
        study.title =
            directories[i].suite.is_null() ? paths[i] : (fs::path(paths[i]) / study.name).string();
    }
  }
  return directories;
}

}  // namespace ballast
