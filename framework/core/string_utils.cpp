#include <ballast/core/numeric.hpp>
#include <ballast/core/string_utils.hpp>

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace ballast {
namespace {

// Optimal string alignment distance: a transposition of adjacent characters, the most common typo,
// counts as one edit.
size_t compute_edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row = make_iota(to.size() + 1);
  std::vector<size_t> previous_row = row;
  for (size_t i = 0; i < from.size(); ++i) {
    const std::vector<size_t> second_previous_row = std::exchange(previous_row, row);
    row[0] = i + 1;
    for (size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min(
          {previous_row[j] + (from[i] == to[j] ? 0 : 1), previous_row[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j]) {
        row[j + 1] = std::min(row[j + 1], second_previous_row[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string join(std::span<const std::string> strings, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < strings.size(); ++i)
    text.append(i == 0 ? "" : separator).append(strings[i]);
  return text;
}

std::string join_truncated(std::span<const std::string> strings, size_t max_count) {
  if (strings.size() <= max_count) return join(strings);
  return fmt::format("{} and {} more", join(strings.first(max_count)), strings.size() - max_count);
}

std::string normalise_nfc(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  utf8proc_uint8_t* buffer = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 std::ssize(text), &buffer, UTF8PROC_COMPOSE);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> buffer_guard(buffer, std::free);
  return size < 0 ? std::string(text) : std::string(buffer, buffer + size);
}

bool try_parse_double(std::string_view text, double& value, char decimal_separator) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const first = text.data();
  const char* const last = first + text.size();
  const fast_float::parse_options format(fast_float::chars_format::general, decimal_separator);
  const auto [end, error] = fast_float::from_chars_advanced(first, last, value, format);
  return error == std::errc() && end == last;
}

std::optional<double> parse_double(std::string_view text) {
  double value = 0;
  return try_parse_double(text, value) ? std::optional(value) : std::nullopt;
}

std::string suggest_name(std::string_view unknown_name, std::span<const std::string> valid_names) {
  if (valid_names.empty()) return "there are no valid names";
  const std::string name_list = join_truncated(valid_names, 24);
  const std::string query = to_lower(unknown_name);
  const auto compute_distance = [&](const std::string& name) {
    return compute_edit_distance(query, to_lower(name));
  };
  const std::string& nearest = *std::ranges::min_element(valid_names, {}, compute_distance);
  if (2 * compute_distance(nearest) > std::max(query.size(), nearest.size()))
    return "valid: " + name_list;
  return fmt::format("did you mean '{}'? Valid: {}", nearest, name_list);
}

}  // namespace ballast
