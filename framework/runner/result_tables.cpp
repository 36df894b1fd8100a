#include <ballast/core/atomic_file.hpp>
#include <ballast/report/study_results.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/result_tables.hpp>

#include <algorithm>
#include <ostream>

namespace ballast {
namespace {

// The columns of one case, and their order.
struct CaseTable {
  StringVector column_names;
  DataTree columns;
};

CaseTable read_item_table(const hdf5::Group& case_group) {
  if (!case_group.contains("item_columns")) return {};
  const StringVector names = read_arrays(case_group, {"item_columns"}).get_strings("item_columns");
  CaseTable table{{"id", "label"}, read_arrays(case_group.open_group("items"), {"id", "label"})};
  table.column_names.append_range(names);
  table.columns.arrays.merge(read_arrays(case_group, names).arrays);
  return table;
}

CaseTable read_bar_table(const hdf5::Group& case_group) {
  if (!case_group.is_group("tasks/0/bars")) return {};
  const StringVector names{"diagram", "channel", "birth", "death", "multiplicity"};
  return {names, read_arrays(case_group.open_group("tasks/0/bars"), names)};
}

struct ResultTableFile {
  const char* name;
  CaseTable (*read_case)(const hdf5::Group& case_group);
};

constexpr std::array<ResultTableFile, 2> result_table_files{
    {{"item_results.csv", read_item_table}, {"result_bars.csv", read_bar_table}}};

bool is_result_table(const std::filesystem::path& file) {
  if (!is_regular_file(file) || !is_run_directory(file.parent_path())) return false;
  const std::string head = read_file_head(file, 32);
  return head.starts_with("case,id,label,") || head.starts_with("case,diagram,channel,");
}

std::string format_result_cell(const Array& column, size_t row) {
  if (const auto* values = std::get_if<DoubleVector>(&column.values))
    return format_csv_number(values->at(row));
  if (const auto* values = std::get_if<Int64Vector>(&column.values))
    return std::to_string(values->at(row));
  return std::get<StringVector>(column.values).at(row);
}

// A column of `names` that the case lacks is left empty.
void write_case_rows(std::ostream& out, size_t case_index, const CaseTable& table,
                     const StringVector& names) {
  const auto& arrays = table.columns.arrays;
  for (size_t row = 0; row < arrays.at(table.column_names.front()).size(); ++row) {
    StringVector cells{std::to_string(case_index)};
    for (const std::string& name : names)
      cells.push_back(arrays.contains(name) ? format_result_cell(arrays.at(name), row) : "");
    out << format_csv_line(cells);
  }
}

}  // namespace

void write_result_tables(const Plan& plan, const RunDirectory& run_directory) {
  const hdf5::Group root = hdf5::Group::open(run_directory.get_results_file());
  for (const ResultTableFile& table_file : result_table_files) {
    const auto read_case = [&](size_t c) {
      return table_file.read_case(root.open_group(fmt::format("cases/{}", c)));
    };
    std::vector<size_t> case_indices;
    StringVector names;
    for (size_t c = 0; c < plan.sweep_points.size(); ++c) {
      const StringVector case_names = read_case(c).column_names;
      if (!case_names.empty()) case_indices.push_back(c);
      for (const std::string& name : case_names) {
        if (!std::ranges::contains(names, name)) names.push_back(name);
      }
    }
    const auto file = run_directory.get_results_file().replace_filename(table_file.name);
    if (case_indices.empty()) {
      if (is_result_table(file)) std::filesystem::remove(file);
      continue;
    }
    write_file_atomically(file, [&](const std::filesystem::path& temporary_file) {
      write_staged_file(temporary_file, [&](std::ostream& out) {
        out << "case," << format_csv_line(names);
        for (const size_t c : case_indices) write_case_rows(out, c, read_case(c), names);
      });
    });
  }
}

void require_replaceable_tables(const std::filesystem::path& directory,
                                const ReplacePolicy& policy) {
  for (const ResultTableFile& table_file : result_table_files)
    require_replaceable(directory / table_file.name, is_result_table, policy);
}

}  // namespace ballast
