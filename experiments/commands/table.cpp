#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/score_table.hpp>
#include <ballast/report/suite_tables.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/study_arguments.hpp"

#include <algorithm>

namespace ballast {
namespace {

std::vector<PrintedTable> build_tables(const Arguments& arguments) {
  const std::vector<ResultsDirectory> directories =
      ResultsDirectory::open_all(arguments.get_all("DIR"));
  const StringVector& requested_names = arguments.get_all("--table");
  std::vector<PrintedTable> tables;
  std::vector<const StudyResults*> studies;
  StringVector available_names;
  for (const ResultsDirectory& directory : directories) {
    const ConfigNode layouts = parse_table_layouts(directory.suite);
    if (layouts.children.empty() || arguments.has("--metric")) {
      for (const StudyResults& study : directory.studies) studies.push_back(&study);
      continue;
    }
    for (const ConfigNode& layout : layouts.children) {
      available_names.push_back(layout.key);
      if (requested_names.empty() || std::ranges::contains(requested_names, layout.key))
        tables.push_back(make_suite_table(layout, directory));
    }
  }
  for (const std::string& name : requested_names) {
    if (!std::ranges::contains(available_names, name))
      throw InputError("--table {}: no suite defines this table; {}", name,
                       suggest_name(name, available_names));
  }
  if (!studies.empty() && requested_names.empty())
    tables.push_back(make_score_table(studies, arguments.get_all("--metric")));
  if (tables.empty())
    throw InputError("{}: no member has results yet", arguments.get_string("DIR"));
  return tables;
}

void print_tables(const Arguments& arguments) {
  const StringVector formats{"markdown", "csv", "latex"};
  const std::string format = to_lower(arguments.get_string("--format", formats.front()));
  if (!std::ranges::contains(formats, format))
    throw InputError("--format {}: unknown format; {}", format, suggest_name(format, formats));
  const std::vector<PrintedTable> tables = build_tables(arguments);
  warn_about_outdated_results(arguments.get_all("DIR"));
  StringVector formatted_tables;
  for (const PrintedTable& table : tables) {
    if (format != "csv") {
      formatted_tables.push_back(format == "latex" ? to_latex(table) : to_markdown(table));
      continue;
    }
    formatted_tables.push_back(
        (tables.size() > 1 ? format_csv_line(StringVector{table.title}) : "") + to_csv(table));
    for (const std::string& note : table.notes) fmt::print(stderr, "{}\n", note);
  }
  fmt::print("{}", join(formatted_tables, "\n"));
}

void run_table_command(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] { print_tables(arguments); });
}

}  // namespace

Command make_table_command() {
  using Arity = Argument::Arity;
  return {"table",
          "Prints the scores of runs, with paired comparisons, or the tables of a suite.",
          {{"DIR", "The output directories of runs or suites.", Arity::many},
           {"--format", "The output format: markdown, csv or latex. Default: markdown."},
           {"--metric",
            "A metric to show instead of the default metrics and a suite's tables. May be "
            "repeated; paired comparisons use the first.",
            Arity::many},
           {"--table", "The name of a suite's table to print. May be repeated.", Arity::many}},
          run_table_command};
}

}  // namespace ballast
