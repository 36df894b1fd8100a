#include <ballast/core/markup.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/text_table.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::string escape_csv_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0 && !parse_double(text)) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

size_t count_code_points(const std::string& text) { return split_code_points(text).size(); }

}  // namespace

std::string format_csv_line(std::span<const std::string> cells) {
  StringVector escaped;
  for (const std::string& cell : cells) escaped.push_back(escape_csv_cell(cell));
  return join(escaped, ",") + '\n';
}

std::string format_csv_number(double value) {
  return std::isnan(value) ? "" : fmt::format("{}", value);
}

std::string format_table(const std::vector<StringVector>& rows) {
  std::vector<size_t> widths;
  for (const StringVector& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t c = 0; c < row.size(); ++c)
      widths[c] = std::max(widths[c], count_code_points(row[c]));
  }
  std::string text;
  for (const StringVector& row : rows) {
    for (size_t c = 0; c < row.size(); ++c) {
      text.append(row[c]).append(widths[c] + 2 - count_code_points(row[c]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string format_bytes(size_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.0f} MB", std::ceil(megabytes))
                          : fmt::format("{:.1f} GB", megabytes / 1000);
}

}  // namespace ballast
