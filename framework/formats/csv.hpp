#pragma once

#include <ballast/formats/columns.hpp>
#include <ballast/formats/csv_layout.hpp>
#include <ballast/formats/decimals.hpp>
#include <ballast/formats/lines.hpp>
#include <ballast/measure/measure.hpp>

#include <array>

namespace ballast {

/// Reads a table one row at a time. Rows are split into cells lazily, so skipping the rows of other
/// ranks' items costs little more than finding the line ends.
class CsvReader {
 public:
  CsvReader(const Source& source, CsvLayout layout);
  CsvReader(const Source& source, const CsvOptions& options)
      : CsvReader(source, infer_csv_layout(source, options)) {}

  [[nodiscard]] const std::string& get_file_name() const { return lines_.get_file_name(); }
  [[nodiscard]] const CsvLayout& get_layout() const { return layout_; }
  [[nodiscard]] const StringVector& get_columns() const { return layout_.columns; }
  /// Returns the name of `column`, or else its 1-based position.
  [[nodiscard]] std::string get_label(size_t column) const;

  /// Advances to the next non-empty row. Returns false at the end of the file.
  bool next_row();
  /// Makes `text`, a row without line breaks, the current row. It must outlive its use.
  void load_row(std::string_view text, size_t line_number);
  [[nodiscard]] const LineReader& get_lines() const { return lines_; }
  /// Skips the following rows that start with all cells read so far from this row, as the rows of
  /// one item do, and returns their count. It may stop before the last such row.
  size_t skip_matching_rows();
  [[nodiscard]] size_t get_line_number() const { return line_number_; }
  /// Returns the cell in `column`, valid until the reader advances.
  std::string_view get_cell(size_t column) {
    if (column >= cells_.size()) split_through(column);
    return cells_[column];
  }
  /// Returns the unescaped text of the cell in `column`. Throws unless it is valid UTF-8.
  std::string read_text(size_t column) { return require_utf8(unescape_quotes(get_cell(column))); }
  /// Returns `text`, a substring of this row. Throws unless it is valid UTF-8.
  [[nodiscard]] std::string require_utf8(std::string text) const;
  /// Throws unless the name of `column` is valid UTF-8.
  void check_column_name(size_t column) const;
  /// Throws unless the row has exactly one cell per column.
  void check_column_count();

  /// Sets the columns that hold a point's coordinates and weight. NaN coordinates are rejected.
  void select_columns(ColumnSelection selection, bool allows_infinity = false);
  /// Adds the selected columns of this row to `measure` as a point.
  void add_point(Measure& measure);
  /// After `add_point`, adds the rows that `skip_matching_rows` would skip to `measure`.
  void add_matching_rows(Measure& measure);

  /// Throws an InputError: "file:line: cause".
  [[noreturn]] void throw_row_error(std::string_view cause) const {
    lines_.throw_error_at_line(line_number_, cause);
  }
  [[noreturn]] void throw_file_error(std::string_view cause) const {
    lines_.throw_error_at_line(0, cause);
  }

 private:
  void split_multiline_row();
  void split_through(size_t column);
  size_t fill_batch();
  void consume_batch(size_t row_count);
  size_t add_batch_rows(size_t row_count, Measure& measure);
  size_t parse_batch_column(size_t column, size_t row_count, double* values, size_t stride);
  double parse_number(size_t column);
  [[noreturn]] void throw_column_count_error(size_t cell_count) const;
  [[noreturn]] void throw_cell_error(size_t column, std::string_view expected);

  CsvLayout layout_;
  LineReader lines_;
  size_t line_number_ = 0;
  std::string multiline_row_;  // a row with a line break in a quoted cell
  Cells cells_;
  std::string_view unsplit_text_;  // the text after the cells split so far
  bool is_fully_split_ = true;

  // The unparsed part of each row of a batch. A batch is parsed by column: the start of a number
  // depends on the end of the previous one, so the CPU can overlap only the parsing of different
  // rows.
  std::array<const char*, cell_batch_size> batch_cursors_{};
  std::array<const char*, cell_batch_size> batch_row_ends_{};

  ColumnSelection selection_;
  bool allows_infinity_ = false;
  std::vector<std::optional<size_t>> axis_by_column_;
  bool has_repeated_column_ = false;
};

}  // namespace ballast
