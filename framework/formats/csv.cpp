#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/formats/csv.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace ballast {
namespace {

std::uint64_t load_little_endian(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return std::endian::native == std::endian::little ? word : std::byteswap(word);
}

// Requires padded text. The prefix is only a few 64-bit words, for which a memcmp call is too slow.
bool has_prefix(std::string_view text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  size_t offset = 0;
  const auto compute_xor = [&] {
    return load_little_endian(text.data() + offset) ^ load_little_endian(prefix.data() + offset);
  };
  for (; offset + 8 <= prefix.size(); offset += 8) {
    if (compute_xor() != 0) return false;
  }
  return (compute_xor() & ((std::uint64_t{1} << 8 * (prefix.size() - offset)) - 1)) == 0;
}

}  // namespace

CsvReader::CsvReader(const Source& source, CsvLayout layout)
    : layout_(std::move(layout)), lines_(source) {}

std::string CsvReader::get_label(size_t column) const {
  return get_column_label(get_columns(), column);
}

std::string CsvReader::require_utf8(std::string text) const {
  if (!is_utf8(text)) throw_row_error(quote_text(text) + " " + describe_invalid_text());
  return text;
}

void CsvReader::check_column_name(size_t column) const {
  if (is_utf8(get_columns()[column])) return;
  lines_.throw_error_at_line(layout_.preamble_line_count,
                             quote_text(get_columns()[column]) + " " + describe_invalid_text());
}

bool CsvReader::next_row() {
  const auto is_delimiter = [&](char c) {
    return c == layout_.separator || c == '"' || is_blank(c);
  };
  do {
    if (!lines_.next_line()) return false;
    unsplit_text_ = lines_.get_line();
  } while (
      lines_.get_line_number() <= layout_.preamble_line_count || is_comment(unsplit_text_) ||
      (is_delimiter(unsplit_text_.front()) && std::ranges::all_of(unsplit_text_, is_delimiter)));
  line_number_ = lines_.get_line_number();
  is_fully_split_ = layout_.separator == ' ' || unsplit_text_.contains('"');
  cells_.clear();
  if (is_fully_split_ && !split_row(unsplit_text_, layout_.separator, cells_))
    split_multiline_row();
  return true;
}

void CsvReader::load_row(std::string_view text, size_t line_number) {
  line_number_ = line_number;
  is_fully_split_ = true;
  cells_.clear();
  if (!split_row(text, layout_.separator, cells_)) throw_row_error("unterminated quoted cell");
}

// Fills the batch with the following rows that start with this row's split cells and contain no
// quote. Returns their count.
size_t CsvReader::fill_batch() {
  if (is_fully_split_) return 0;
  const std::string_view prefix =
      lines_.get_line().substr(0, lines_.get_line().size() - unsplit_text_.size());
  std::string_view text = lines_.get_lookahead();
  size_t row_count = 0;
  for (; row_count < cell_batch_size && has_prefix(text, prefix); ++row_count) {
    const size_t length = text.find('\n');
    if (length == std::string_view::npos || length == 0 || text.front() == '#') break;
    batch_cursors_[row_count] = text.data() + prefix.size();
    batch_row_ends_[row_count] = text.data() + length;
    text.remove_prefix(length + 1);
  }
  const std::string_view batch_text =
      lines_.get_lookahead().substr(0, lines_.get_lookahead().size() - text.size());
  if (const size_t quote_position = batch_text.find('"');
      quote_position != std::string_view::npos) {
    while (row_count > 0 && batch_row_ends_[row_count - 1] > &batch_text[quote_position])
      --row_count;
  }
  return row_count;
}

void CsvReader::consume_batch(size_t row_count) {
  if (row_count > 0) lines_.skip_lines(row_count, batch_row_ends_[row_count - 1]);
  line_number_ = lines_.get_line_number();
}

size_t CsvReader::skip_matching_rows() {
  size_t skipped_count = 0;
  for (size_t row_count = 0; !cells_.empty() && (row_count = fill_batch()) > 0;
       skipped_count += row_count)
    consume_batch(row_count);
  return skipped_count;
}

// Joins lines until the row's quotes are closed.
void CsvReader::split_multiline_row() {
  constexpr size_t max_line_count = 100;
  multiline_row_ = unsplit_text_;
  do {
    if (lines_.get_line_number() > line_number_ + max_line_count || !lines_.next_line())
      throw_row_error("unterminated quoted cell");
    multiline_row_.append("\n").append(lines_.get_line());
  } while (!split_row(multiline_row_, layout_.separator, cells_));
}

void CsvReader::split_through(size_t column) {
  while (column >= cells_.size()) {
    if (is_fully_split_) throw_column_count_error(cells_.size());
    const size_t length = unsplit_text_.find(layout_.separator);
    cells_.push_back(trim(unsplit_text_.substr(0, length)));
    is_fully_split_ = length == std::string_view::npos;
    unsplit_text_.remove_prefix(length + 1);
  }
}

void CsvReader::check_column_count() {
  while (!is_fully_split_ && cells_.size() <= max_column_count) split_through(cells_.size());
  size_t cell_count = cells_.size();
  while (cell_count > get_columns().size() && cells_[cell_count - 1].empty()) --cell_count;
  if (cell_count != get_columns().size()) throw_column_count_error(cell_count);
}

void CsvReader::select_columns(ColumnSelection selection, bool allows_infinity) {
  selection_ = std::move(selection);
  allows_infinity_ = allows_infinity;
  axis_by_column_.assign(get_columns().size(), std::nullopt);
  for (size_t axis = 0; const size_t column : selection_.coordinates) {
    check_column_name(column);
    has_repeated_column_ |= axis_by_column_[column].has_value() || column == selection_.weight;
    axis_by_column_[column] = axis++;
  }
}

// Parses the next cell of each row of the batch, or skips it if `values` is null. Returns the
// number of rows before the first in which the cell is missing or not a valid number.
size_t CsvReader::parse_batch_column(size_t column, size_t row_count, double* values,
                                     size_t stride) {
  const char separator = layout_.separator;
  const char decimal_mark = layout_.decimal_mark;
  const char terminator = column + 1 == axis_by_column_.size() ? '\n' : separator;
  const std::uint32_t unparsed_mask =
      values == nullptr ? UINT32_MAX
                        : parse_decimal_batch({batch_cursors_.data(), row_count}, terminator,
                                              decimal_mark, values, stride);
  for (std::uint32_t row_mask = unparsed_mask; row_mask != 0; row_mask &= row_mask - 1) {
    const size_t row = std::countr_zero(row_mask);
    if (row >= row_count) break;
    const char* const end = std::find(batch_cursors_[row], batch_row_ends_[row], separator);
    if (*end != terminator) return row;
    if (values != nullptr) {
      double& value = values[row * stride];
      if (!try_parse_double(trim({batch_cursors_[row], end}), value, decimal_mark) ||
          std::isnan(value) || (std::isinf(value) && !allows_infinity_))
        return row;
    }
    batch_cursors_[row] = end + 1;
  }
  return row_count;
}

// Fast path without splitting into cells: the number parser finds each cell's end. Adds the rows of
// the batch up to the first with an invalid value or cell count, and returns the number added.
size_t CsvReader::add_batch_rows(size_t row_count, Measure& measure) {
  if (is_fully_split_ || layout_.separator == layout_.decimal_mark || has_repeated_column_ ||
      cells_.size() >= axis_by_column_.size())
    return 0;
  const size_t first_index = measure.size();
  const size_t dimension = selection_.coordinates.size();
  measure.coordinates.resize((first_index + row_count) * dimension);
  measure.weights.resize(first_index + row_count, 1);
  double* const weights = measure.weights.data() + first_index;
  for (size_t column = 0; column < axis_by_column_.size() && row_count > 0; ++column) {
    const std::optional<size_t> axis = axis_by_column_[column];
    double* const values = axis ? &measure.coordinates[first_index * dimension + *axis]
                           : column == selection_.weight ? weights
                                                         : nullptr;
    const size_t stride = axis ? dimension : 1;
    if (column >= cells_.size()) {
      row_count = parse_batch_column(column, row_count, values, stride);
    } else if (values != nullptr) {
      const double value = parse_number(column);
      for (size_t row = 0; row < row_count; ++row) values[row * stride] = value;
    }
  }
  if (selection_.weight)
    row_count = std::find_if(weights, weights + row_count,
                             [](double x) { return x < 0 || std::isinf(x); }) -
                weights;
  measure.coordinates.resize((first_index + row_count) * dimension);
  measure.weights.resize(first_index + row_count);
  return row_count;
}

double CsvReader::parse_number(size_t column) {
  double value = 0;
  if (!try_parse_double(get_cell(column), value, layout_.decimal_mark) || std::isnan(value)) {
    throw_cell_error(column, "a number");
  }
  if (std::isinf(value) && !allows_infinity_) throw_cell_error(column, "a finite number");
  return value;
}

void CsvReader::add_point(Measure& measure) {
  if (!is_fully_split_) {
    batch_cursors_[0] = unsplit_text_.data();
    batch_row_ends_[0] = unsplit_text_.data() + unsplit_text_.size();
  }
  if (add_batch_rows(1, measure) == 1) return;
  check_column_count();
  for (const size_t column : selection_.coordinates)
    measure.coordinates.push_back(parse_number(column));
  const double weight = selection_.weight ? parse_number(*selection_.weight) : 1;
  if (selection_.weight && (weight < 0 || std::isinf(weight))) {
    throw_cell_error(*selection_.weight, "a finite non-negative weight");
  }
  measure.weights.push_back(weight);
}

void CsvReader::add_matching_rows(Measure& measure) {
  for (size_t row_count = 0; (row_count = fill_batch()) > 0;) {
    const size_t added_count = add_batch_rows(row_count, measure);
    consume_batch(added_count);
    if (added_count < row_count) return;
  }
}

void CsvReader::throw_column_count_error(size_t cell_count) const {
  const bool may_have_unquoted_comma =
      cell_count > get_columns().size() && layout_.separator == ',';
  throw_row_error(fmt::format(
      "this row has {} cells, but the table has {} columns{}", cell_count, get_columns().size(),
      may_have_unquoted_comma ? "; a cell that contains a comma must be quoted" : ""));
}

void CsvReader::throw_cell_error(size_t column, std::string_view expected) {
  check_column_count();
  const std::string_view cell_text = get_cell(column);
  const bool has_decimal_comma = layout_.decimal_mark == ',';
  std::string hint =
      fmt::format("correct it, or exclude the column with `ignore: [{}]`", get_label(column));
  // Every column of a diagram or of a distance matrix is needed.
  if (allows_infinity_) {
    const bool is_last = column == selection_.coordinates.back();
    hint = is_last && is_missing(cell_text) ? "write Inf for an infinite value" : "correct it";
  }
  if (!is_number(cell_text, layout_.decimal_mark) &&
      is_number(cell_text, has_decimal_comma ? '.' : ',')) {
    hint = has_decimal_comma ? "other numbers in this file have a decimal comma"
                             : "if the comma is a decimal mark, set `decimal: comma`; if it is a "
                               "thousands separator, remove it";
  }
  if (column + 1 == get_columns().size() && parse_double(cell_text) == infinity)
    hint = "if the rows are bars, set `kind: diagram`; otherwise " + hint;
  throw_row_error(fmt::format("column {}: expected {}, found {}; {}", get_label(column), expected,
                              quote_text(cell_text), hint));
}

}  // namespace ballast
