#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/csv_layout.hpp>
#include <ballast/formats/lines.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

namespace ballast {
namespace {

constexpr size_t max_sample_lines = 64;
constexpr size_t max_sample_bytes = size_t{4} << 20;
constexpr auto not_found = std::string_view::npos;

// The first lines of a file, concatenated so that a quoted cell can span several lines.
struct LineSample {
  std::string text;
  std::vector<size_t> line_numbers;
};

struct Row {
  size_t line_number;
  Cells cells;
  size_t width;  // the cell count, excluding trailing empty cells

  [[nodiscard]] std::string_view get_cell(size_t column) const {
    return column < cells.size() ? cells[column] : "";
  }
};

using Rows = std::span<const Row>;

bool is_numeric_cell(std::string_view cell) { return is_number(cell) || is_number(cell, ','); }

std::vector<Row> split_rows(const LineSample& sample, char separator) {
  std::vector<Row> rows;
  std::string_view remaining = sample.text;
  for (auto line_number = sample.line_numbers.begin(); !remaining.empty(); ++line_number) {
    Row row{*line_number};
    size_t end = remaining.find('\n');
    while (!split_row(remaining.substr(0, end), separator, row.cells) &&
           end + 1 < remaining.size()) {
      end = remaining.find('\n', end + 1);
      ++line_number;
    }
    remaining.remove_prefix(end + 1);
    row.width = row.cells.size();
    while (row.width > 0 && row.cells[row.width - 1].empty()) --row.width;
    if (row.width > 0) rows.push_back(std::move(row));
  }
  return rows;
}

struct WidthFrequency {
  size_t width = 0;
  size_t row_count = 0;
};

// Returns the most frequent row width. Ties go to the larger width.
template <class GetWidth>
WidthFrequency find_modal_width(Rows rows, GetWidth get_width) {
  std::map<size_t, size_t> counts;
  for (const Row& row : rows) ++counts[std::invoke(get_width, row)];
  WidthFrequency best;
  for (const auto& [width, count] : counts) {
    if (count >= best.row_count) best = {width, count};
  }
  return best;
}

// Returns the separator that splits the most rows into equal cell counts. Commas and spaces lose
// ties, because they also occur as decimal marks and within text.
char infer_separator(const LineSample& sample) {
  char best = ',';
  size_t max_row_count = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (separator == ' ' && max_row_count > 0) break;
    const WidthFrequency frequency = find_modal_width(
        split_rows(sample, separator), [](const Row& row) { return row.cells.size(); });
    if (frequency.width < 2 || frequency.row_count <= max_row_count) continue;
    best = separator;
    max_row_count = frequency.row_count;
  }
  return best;
}

bool is_all_text(const Row& row) {
  return std::ranges::any_of(row.cells, is_text) &&
         std::ranges::none_of(row.cells, is_numeric_cell);
}

bool contains_any_name(const Row& row, const StringVector& names) {
  return std::ranges::any_of(names, [&](const std::string& name) {
    return is_text(name) && std::ranges::contains(row.cells, to_lower(name), to_lower);
  });
}

// Skips the title rows above the table. A title row is narrower than the table, contains text, and
// either is a single cell or has a wider header below it.
Rows skip_title_rows(Rows rows, const CsvOptions& options) {
  const size_t width = find_modal_width(rows, &Row::width).width;
  while (rows.size() > 1) {
    const Row& first_row = rows.front();
    const auto is_wider_header = [&](const Row& row) {
      return row.width > first_row.width &&
             (is_all_text(row) || contains_any_name(row, options.expected_names));
    };
    const bool is_title = first_row.width < width &&
                          std::ranges::any_of(first_row.cells, is_text) &&
                          (first_row.width == 1 || std::ranges::any_of(rows, is_wider_header));
    if (!is_title) break;
    rows = rows.subspan(1);
  }
  return rows;
}

// Returns whether the numbers in `row` are 0, 1, 2, ..., the default column names of pandas.
bool is_index_sequence(const Row& row) {
  size_t next_index = 0;
  return std::ranges::all_of(row.cells, [&](std::string_view cell) {
    return !is_numeric_cell(cell) || cell == std::to_string(next_index++);
  });
}

bool has_matching_cell(Rows rows, size_t column, bool (*predicate)(std::string_view)) {
  return std::ranges::any_of(rows, [&](const Row& row) { return predicate(row.get_cell(column)); });
}

bool is_header(const Row& first_row, Rows body, const CsvOptions& options,
               const LineReader& lines) {
  if (options.header) return *options.header;
  if (is_all_text(first_row) || contains_any_name(first_row, options.expected_names)) return true;
  bool has_text_above_numbers = false;
  for (size_t column = 0; column < first_row.width; ++column) {
    has_text_above_numbers |=
        is_text(first_row.cells[column]) && has_matching_cell(body, column, is_numeric_cell);
  }
  if (is_index_sequence(first_row) && (has_text_above_numbers || first_row.cells[0].empty()))
    return true;
  const auto has_only_decimals = [](const Row& row) {
    return std::ranges::all_of(row.cells,
                               [](auto cell) { return cell.find_first_of(".,") != not_found; });
  };
  // The row 0,1 is probably a point, unless the other rows have decimals; 0,1,2,3 may be a header.
  const bool body_has_decimals = body.size() > 2 && std::ranges::all_of(body, has_only_decimals);
  const bool may_be_column_indices = std::ranges::all_of(first_row.cells, is_numeric_cell) &&
                                     is_index_sequence(first_row) &&
                                     first_row.width >= (body_has_decimals ? 2 : 4);
  if (has_text_above_numbers || may_be_column_indices) {
    lines.throw_error_at_line(
        first_row.line_number,
        fmt::format("this row, which begins with {}, may be a header or data; correct it, or set "
                    "`header: true` or `header: false`",
                    quote_text(first_row.cells[0])));
  }
  return false;
}

// R's write.table omits the column of row names from the header.
bool omits_row_name_column(const Row& header, Rows body) {
  double previous_number = 0;
  const auto has_row_name = [&](const Row& row) {
    double row_number = 0;
    const bool is_increasing = try_parse_double(row.get_cell(0), row_number) &&
                               row.get_cell(0).find('.') == not_found &&
                               row_number > std::exchange(previous_number, row_number);
    return row.cells.size() == header.cells.size() + 1 &&
           (is_increasing || is_text(row.get_cell(0)));
  };
  return header.width > 1 &&
         has_matching_cell(body, header.cells.size(), [](auto cell) { return !cell.empty(); }) &&
         std::ranges::all_of(body, has_row_name);
}

StringVector parse_column_names(const Row& header, Rows body) {
  StringVector names(omits_row_name_column(header, body) ? 1 : 0);
  for (const std::string_view cell : header.cells) {
    // The names that pandas and readr assign to an unnamed first column.
    const bool is_unnamed = cell.starts_with("Unnamed: 0") || cell == "...1";
    names.push_back(is_unnamed ? "" : unescape_quotes(cell));
  }
  return names;
}

bool may_have_thousands_separator(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell[0] != '0' && cell.size() == comma + 4;
}

char infer_decimal_mark(Rows body, char separator, const LineReader& lines) {
  if (separator == ',') return '.';
  const Row* ambiguous_row = nullptr;
  std::string_view ambiguous_cell;
  for (const Row& row : body) {
    for (const std::string_view cell : row.cells) {
      if (is_number(cell) == is_number(cell, ',')) continue;
      if (is_number(cell)) return '.';
      // Spreadsheets use semicolons exactly in the locales that have a decimal comma.
      if (separator == ';' || !may_have_thousands_separator(cell)) return ',';
      ambiguous_row = &row;
      ambiguous_cell = cell;
    }
  }
  if (ambiguous_row == nullptr) return '.';
  lines.throw_error_at_line(
      ambiguous_row->line_number,
      fmt::format("the comma in {} may be a decimal mark or a thousands separator; set `decimal: "
                  "comma`, or save the numbers without separators",
                  quote_text(ambiguous_cell)));
}

std::vector<bool> find_numeric_columns(const StringVector& names, bool has_header, Rows body) {
  std::vector<bool> is_numeric(names.size());
  for (size_t column = 0; column < names.size(); ++column) {
    const bool is_text_column = has_matching_cell(body, column, is_text) &&
                                !has_matching_cell(body, column, is_numeric_cell);
    const bool is_blank_column =
        !has_matching_cell(body, column, [](auto cell) { return !is_missing(cell); });
    // One row is not enough to distinguish an empty column from a missing value.
    const bool is_padding = names[column].empty() || body.size() > 1;
    is_numeric[column] = !is_text_column && !(is_blank_column && is_padding);
  }
  for (size_t column = 0; has_header && column < names.size() && names[column].empty(); ++column) {
    is_numeric[column] = false;
  }
  return is_numeric;
}

// Returns the position of the quote that closes the one at the start of `text`.
size_t find_closing_quote(std::string_view text) {
  size_t position = text.find('"', 1);
  while (position != not_found && text.substr(position + 1).starts_with('"'))
    position = text.find('"', position + 2);
  return position;
}

}  // namespace

CsvLayout infer_csv_layout(const Source& source, const CsvOptions& options) {
  LineReader lines(source);
  LineSample sample;
  while (sample.line_numbers.size() < max_sample_lines && sample.text.size() < max_sample_bytes &&
         lines.next_line()) {
    if (is_comment(lines.get_line())) continue;
    sample.text.append(lines.get_line()) += '\n';
    sample.line_numbers.push_back(lines.get_line_number());
  }
  CsvLayout layout{.separator = infer_separator(sample),
                   .preamble_line_count = lines.get_line_number()};
  const std::vector<Row> all_rows = split_rows(sample, layout.separator);
  if (all_rows.empty()) return layout;

  const Rows rows = skip_title_rows(all_rows, options);
  const Row& first_row = rows.front();
  if (first_row.cells.size() > max_column_count) {
    lines.throw_error_at_line(
        first_row.line_number,
        fmt::format("the table exceeds the maximum of {} columns", max_column_count));
  }
  const bool has_header = is_header(first_row, rows.subspan(1), options, lines);
  const Rows body = rows.subspan(has_header ? 1 : 0);
  layout.preamble_line_count = has_header ? first_row.line_number : first_row.line_number - 1;
  layout.columns =
      has_header ? parse_column_names(first_row, body) : StringVector(first_row.cells.size());
  layout.is_numeric = find_numeric_columns(layout.columns, has_header, body);
  layout.decimal_mark = options.decimal_mark ? *options.decimal_mark
                                             : infer_decimal_mark(body, layout.separator, lines);
  // A trailing separator on each row does not define a column.
  while (layout.columns.size() > first_row.width && layout.columns.back().empty() &&
         !layout.is_numeric.back()) {
    layout.columns.pop_back();
    layout.is_numeric.pop_back();
  }
  return layout;
}

bool is_comment(std::string_view line) {
  return line.starts_with('#') && (line.size() == 1 || line[1] == ' ' || line[1] == '#');
}

bool split_row(std::string_view row, char separator, Cells& cells) {
  const bool splits_on_whitespace = separator == ' ';
  if (splits_on_whitespace) row = trim(row);
  cells.clear();
  while (true) {
    while (!row.empty() && is_blank(row.front()) &&
           (splits_on_whitespace || row.front() != separator)) {
      row.remove_prefix(1);
    }
    const size_t closing_quote = row.starts_with('"') ? find_closing_quote(row) : 0;
    if (closing_quote == not_found) return false;
    const size_t end = splits_on_whitespace ? row.find_first_of(" \t", closing_quote)
                                            : row.find(separator, closing_quote);
    const std::string_view cell = trim(row.substr(0, end));
    cells.push_back(closing_quote > 0 && closing_quote + 1 == cell.size()
                        ? trim(cell.substr(1, closing_quote - 1))
                        : cell);
    if (end == not_found || cells.size() > max_column_count) return true;
    row.remove_prefix(end + 1);
  }
}

std::string unescape_quotes(std::string_view cell) {
  std::string text;
  for (size_t position = 0; (position = cell.find("\"\"")) != not_found;
       cell.remove_prefix(position + 2))
    text.append(cell, 0, position + 1);
  return text.append(cell);
}

}  // namespace ballast
