#include <ballast/datasets/table_scan.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Decides which rows of one block belong to its summary.
class SummaryRowSelector {
 public:
  SummaryRowSelector(size_t column_count, std::span<const size_t> key_columns)
      : key_columns_(key_columns),
        constant_columns_(make_iota(column_count)),
        cells_(column_count) {
    std::erase_if(constant_columns_,
                  [&](size_t column) { return std::ranges::contains(key_columns, column); });
  }

  // Reads every cell that the result depends on, which `skip_matching_rows` requires.
  bool select_row(CsvReader& row) {
    const auto has_changed = [&](size_t column) { return row.get_cell(column) != cells_[column]; };
    const bool starts_run = !has_selected_row_ || std::ranges::any_of(key_columns_, has_changed);
    if (!starts_run && std::ranges::none_of(constant_columns_, has_changed)) return false;
    // Other spellings of a number or of a missing value do not show that a column varies.
    const char decimal_mark = row.get_layout().decimal_mark;
    std::erase_if(constant_columns_, [&](size_t column) {
      return !starts_run && has_changed(column) &&
             normalise_label(row.get_cell(column), decimal_mark) !=
                 normalise_label(cells_[column], decimal_mark);
    });
    for (const size_t column : key_columns_) cells_[column] = row.get_cell(column);
    for (const size_t column : constant_columns_) cells_[column] = row.get_cell(column);
    has_selected_row_ = true;
    return true;
  }

 private:
  std::span<const size_t> key_columns_;
  std::vector<size_t> constant_columns_;  // the other columns that have not varied within a run
  StringVector cells_;                    // of the last selected row
  bool has_selected_row_ = false;
};

// `block.text` gets the selected rows, and `block.numbers` their line numbers and repeat counts.
bool scan_table_block(const Source& source, CsvLayout layout, const RowFilter& filter,
                      std::span<const size_t> key_columns, TextBlock& block) {
  if (block.slice.begin > 0) layout.preamble_line_count = 0;
  // Every rank processes every summary, so a long one saves nothing.
  const size_t max_summary_bytes = 4096 + (block.slice.end - block.slice.begin) / 4;
  SummaryRowSelector selector(layout.columns.size(), key_columns);
  CsvReader row(source, std::move(layout));
  while (row.next_row()) {
    // A row with a quoted line break could span two blocks.
    if (row.get_lines().get_line_number() != row.get_line_number()) return false;
    if (!filter.matches(row)) {
      row.skip_matching_rows();
      continue;
    }
    if (selector.select_row(row)) {
      block.text.append(row.get_lines().get_line()).push_back('\n');
      block.numbers.insert(block.numbers.end(), {row.get_line_number(), 0});
      if (block.text.size() > max_summary_bytes) return false;
    } else {
      ++block.numbers.back();
    }
    block.numbers.back() += row.skip_matching_rows();
  }
  block.line_count = row.get_lines().get_line_number();
  return block.line_count >= row.get_layout().preamble_line_count;
}

}  // namespace

std::string scan_table_blocks(const Source& source, const CsvLayout& layout,
                              const RowFilter& filter, std::span<const size_t> key_columns,
                              ScanPart part) {
  return scan_text_blocks(source, part, [&](const Source& block_source, TextBlock& block) {
    return scan_table_block(block_source, layout, filter, key_columns, block);
  });
}

void visit_summary_rows(std::span<const TextBlock> blocks, CsvReader& row,
                        const std::function<void(size_t, size_t)>& visit) {
  for (size_t block_index = 0; block_index < blocks.size(); ++block_index) {
    const TextBlock& block = blocks[block_index];
    std::string_view text = block.text;
    for (size_t i = 0; i < block.numbers.size(); i += 2) {
      const size_t length = text.find('\n');
      row.load_row(text.substr(0, length), block.slice.preceding_line_count + block.numbers[i]);
      text.remove_prefix(length + 1);
      visit(block_index, block.numbers[i + 1]);
    }
  }
}

}  // namespace ballast
