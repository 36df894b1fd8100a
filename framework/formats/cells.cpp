#include <ballast/formats/cells.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

// Returns whether `text` starts with a spreadsheet formula error.
bool is_formula_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

}  // namespace

void split_cells(char separator, std::string_view text, Cells& cells) {
  cells.clear();
  while (true) {
    const size_t end = text.find(separator);
    cells.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return;
    text.remove_prefix(end + 1);
  }
}

std::string_view strip_quotes(std::string_view text) {
  text = trim(text);
  const bool is_quoted = text.size() >= 2 && is_quote(text.front()) && text.back() == text.front();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string_view strip_comment(std::string_view line) {
  size_t hash_position = line.find('#');
  while (hash_position != std::string_view::npos && is_formula_error(line.substr(hash_position)))
    hash_position = line.find('#', hash_position + 1);
  return trim(line.substr(0, hash_position));
}

void split_tokens(std::string_view text, Cells& tokens) {
  text = strip_comment(text);
  // A line has one separator type: "1,5 2,5" must not be parsed as four numbers.
  const bool has_semicolon = text.contains(';');
  if (has_semicolon || text.contains(',')) {
    split_cells(has_semicolon ? ';' : ',', text, tokens);
    while (!tokens.empty() && tokens.back().empty()) tokens.pop_back();
  } else {
    for (tokens.clear(); !text.empty(); text = trim(text.substr(tokens.back().size()))) {
      tokens.emplace_back(text.begin(), std::ranges::find_if(text, is_blank));
    }
  }
  for (std::string_view& token : tokens) token = strip_quotes(token);
}

bool is_number(std::string_view cell, char decimal_mark) {
  double value = 0;
  return try_parse_double(cell, value, decimal_mark) && !std::isnan(value);
}

bool is_non_integer(std::string_view cell, char decimal_mark) {
  double value = 0;
  return try_parse_double(cell, value, decimal_mark) && value > std::floor(value);
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> missing_markers{"",    "NA",   "N/A", "n/a",  "NaN",
                                                             "nan", "#N/A", "?",   "NULL", "<NA>"};
  return std::ranges::contains(missing_markers, cell);
}

bool is_text(std::string_view cell) {
  if (is_missing(cell) || is_formula_error(cell) || is_number(cell) || is_number(cell, ','))
    return false;
  constexpr std::string_view digits = "0123456789";
  const size_t first_digit = cell.find_first_of(digits);
  if (first_digit == std::string_view::npos) return true;
  const auto is_letter = [](unsigned char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const auto is_digit_or_separator = [](unsigned char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == ',' || c == ' ' || c == '\'' || c >= 0x80;
  };
  return std::ranges::any_of(cell.substr(0, first_digit), is_letter) ||
         !std::ranges::all_of(cell.substr(first_digit, cell.find_last_of(digits) - first_digit),
                              is_digit_or_separator);
}

std::string normalise_label(std::string_view cell, char decimal_mark) {
  if (is_missing(cell)) return "";
  // Above 2^53, distinct integers can round to the same double.
  double value = 0;
  if (!try_parse_double(cell, value, decimal_mark) || !(std::abs(value) < 0x1p53)) {
    return normalise_nfc(cell);
  }
  return fmt::format("{}", value == 0 ? 0.0 : value);
}

std::string quote_text(std::string_view cell) {
  constexpr size_t max_length = 60;
  if (cell.empty()) return "an empty value";
  return fmt::format("'{}{}'", cell.substr(0, max_length), cell.size() > max_length ? "..." : "");
}

std::string format_shape(const std::vector<size_t>& shape) {
  std::string text;
  for (const size_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : " x ", extent);
  return text.empty() ? "a single number" : text;
}

StringVector make_default_axes(size_t dimension) {
  StringVector axes;
  for (size_t axis = 0; axis < dimension; ++axis) {
    axes.push_back(dimension <= 3 ? std::string(1, "xyz"[axis]) : fmt::format("x{}", axis + 1));
  }
  return axes;
}

}  // namespace ballast
