#include <ballast/core/markup.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/table.hpp>
#include <ballast/report/text_table.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

bool has_any_value(const PrintedTable& table, size_t column, double Cell::* field) {
  return std::ranges::any_of(table.rows,
                             [&](const auto& row) { return !std::isnan(row[column].*field); });
}

bool is_numeric(const PrintedTable& table, size_t column) {
  return has_any_value(table, column, &Cell::value);
}

template <class FormatCell>
StringVector map_columns(const PrintedTable& table, const FormatCell& format_cell) {
  StringVector cells;
  for (size_t c = 0; c < table.header.size(); ++c) cells.push_back(format_cell(c));
  return cells;
}

// Breaks a heading before its parenthesised suffix, to keep a numeric column narrow.
std::string format_latex_heading(const std::string& text) {
  const size_t space_index = text.rfind(" (");
  if (space_index == std::string::npos) return escape_latex(text);
  return fmt::format(R"(\shortstack{{{}\\{}}})", escape_latex(text.substr(0, space_index)),
                     escape_latex(text.substr(space_index + 1)));
}

int compute_decimal_exponent(double value) {
  return static_cast<int>(std::floor(std::log10(std::abs(value))));
}

}  // namespace

Cell Cell::from_value(double value, double stddev, int decimals) {
  if (std::isnan(value)) return {"n/a"};
  const bool uses_significant_digits = decimals < 0 && value != 0 && std::isfinite(value);
  const bool is_integer = value == std::round(value) && !(stddev > 0);
  const bool uses_scientific_notation = uses_significant_digits && std::abs(value) < 1e-4;
  if (uses_significant_digits && !is_integer) {
    decimals = -decimals - 1 - (uses_scientific_notation ? 0 : compute_decimal_exponent(value));
    if (!uses_scientific_notation && stddev > 1e-9 * std::abs(value) && std::isfinite(stddev))
      decimals = std::max(decimals, -compute_decimal_exponent(stddev));
  }
  const auto format_number = [&](double number) {
    return fmt::format(fmt::runtime(uses_scientific_notation ? "{:.{}e}" : "{:.{}f}"), number,
                       std::max(decimals, 0));
  };
  return {format_number(value) + (std::isnan(stddev) ? "" : " ± " + format_number(stddev)), value,
          stddev};
}

void PrintedTable::add_note(const std::string& note) {
  if (!note.empty() && !std::ranges::contains(notes, note)) notes.push_back(note);
}

std::string to_markdown(const PrintedTable& table) {
  std::string text =
      table.title.empty() ? "" : fmt::format("**{}**\n\n", escape_markdown(table.title));
  const auto add_line = [&](const auto& format_cell) {
    text += "| " + join(map_columns(table, format_cell), " | ") + " |\n";
  };
  add_line([&](size_t c) { return escape_markdown(table.header[c]); });
  add_line([&](size_t c) { return is_numeric(table, c) ? "--:" : "---"; });
  for (const auto& row : table.rows)
    add_line([&](size_t c) { return escape_markdown(row[c].text); });
  if (!table.notes.empty()) text += '\n';
  for (const std::string& note : table.notes) text += escape_markdown(note) + '\n';
  return text;
}

std::string to_csv(const PrintedTable& table) {
  std::vector<StringVector> lines(table.rows.size() + 1);
  const auto format_number = [](double value) {
    return std::isnan(value) ? "" : fmt::format("{:.14g}", value);
  };
  for (size_t c = 0; c < table.header.size(); ++c) {
    const bool has_stddev = has_any_value(table, c, &Cell::stddev);
    lines[0].push_back(table.header[c]);
    if (has_stddev) lines[0].push_back(table.header[c] + " std");
    for (size_t r = 1; const auto& row : table.rows) {
      StringVector& line = lines[r++];
      line.push_back(std::isnan(row[c].value) ? row[c].text : format_number(row[c].value));
      if (has_stddev) line.push_back(format_number(row[c].stddev));
    }
  }
  std::string text;
  for (const StringVector& line : lines) text += format_csv_line(line);
  return text;
}

std::string to_latex(const PrintedTable& table) {
  std::string text = "\\begin{table}[!htbp]\n\\centering\n";
  if (!table.title.empty()) text += fmt::format("\\caption{{{}}}\n", escape_latex(table.title));
  text += fmt::format(
      "\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n"
      "\\begin{{tabular}}{{{}}}\n\\hline\n",
      join(map_columns(table, [&](size_t c) { return is_numeric(table, c) ? "r" : "l"; }), ""));
  const auto add_line = [&](const auto& format_cell) {
    text += join(map_columns(table, format_cell), " & ") + " \\\\\n";
  };
  add_line([&](size_t c) { return format_latex_heading(table.header[c]); });
  text += "\\hline\n";
  for (const auto& row : table.rows) add_line([&](size_t c) { return escape_latex(row[c].text); });
  text += "\\hline\n\\end{tabular}}\n";
  if (!table.notes.empty()) {
    text += fmt::format("\\par\\smallskip\n{{\\footnotesize\\raggedright {}\\par}}\n",
                        escape_latex(join(table.notes, " ")));
  }
  return text + "\\end{table}\n";
}

std::string to_html(const PrintedTable& table) {
  std::string text =
      table.title.empty() ? "" : fmt::format("<h4>{}</h4>\n", escape_xml(table.title));
  const StringVector classes =
      map_columns(table, [&](size_t c) { return is_numeric(table, c) ? " class=\"n\"" : ""; });
  const auto add_line = [&](const char* tag, const auto& format_cell) {
    const auto format_element = [&](size_t c) {
      return fmt::format("<{0}{1}>{2}</{0}>", tag, classes[c],
                         escape_xml(truncate_text(format_cell(c), 400)));
    };
    text += "<tr>" + join(map_columns(table, format_element), "") + "</tr>\n";
  };
  text += "<div class=\"wide\"><table>\n";
  add_line("th", [&](size_t c) { return table.header[c]; });
  for (const auto& row : table.rows) add_line("td", [&](size_t c) { return row[c].text; });
  text += "</table></div>\n";
  for (const std::string& note : table.notes)
    text += fmt::format("<p class=\"note\">{}</p>\n", escape_xml(note));
  return text;
}

}  // namespace ballast
