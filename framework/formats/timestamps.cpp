#include <ballast/formats/cells.hpp>
#include <ballast/formats/timestamps.hpp>

#include <charconv>
#include <chrono>
#include <cmath>

namespace ballast {
namespace {

// Each `consume_` function parses a prefix of `text` and removes it.
bool consume_separator(std::string_view& text, std::string_view separators) {
  if (text.empty() || !separators.contains(text.front())) return false;
  text.remove_prefix(1);
  return true;
}

bool consume_digits(std::string_view& text, size_t max_digits, unsigned& value) {
  const char* const first = text.data();
  const auto result = std::from_chars(first, first + std::min(max_digits, text.size()), value);
  text.remove_prefix(result.ptr - first);
  return result.ec == std::errc();
}

std::optional<long double> consume_date(std::string_view& text) {
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 1;
  if (!consume_digits(text, 4, year) || !consume_separator(text, "-/") ||
      !consume_digits(text, 2, month) ||
      (consume_separator(text, "-/") && !consume_digits(text, 2, day)))
    return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(month), std::chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  return 86400.0L * std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<long double> consume_time(std::string_view& text) {
  unsigned hours = 0;
  unsigned minutes = 0;
  if (!consume_digits(text, 2, hours) || !consume_separator(text, ":") ||
      !consume_digits(text, 2, minutes))
    return std::nullopt;
  double seconds = 0;
  if (consume_separator(text, ":")) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    if (!try_parse_double(digits, seconds)) return std::nullopt;
    text.remove_prefix(digits.size());
  }
  return 3600.0L * hours + 60.0L * minutes + seconds;
}

std::optional<long double> consume_utc_offset(std::string_view& text) {
  text = trim(text);
  if (text.empty() || consume_separator(text, "Z")) return 0;
  const int sign = text.front() == '-' ? -1 : 1;
  unsigned hours = 0;
  unsigned minutes = 0;
  if (!consume_separator(text, "+-") || !consume_digits(text, 2, hours)) return std::nullopt;
  consume_separator(text, ":");
  consume_digits(text, 2, minutes);
  return sign * (3600.0L * hours + 60.0L * minutes);
}

}  // namespace

std::optional<long double> parse_timestamp(std::string_view text) {
  text = strip_quotes(text);
  // Nanoseconds since the epoch exceed the precision of a double.
  const char* const first = text.data();
  const char* const last = first + text.size();
  if (std::int64_t integer = 0;
      std::from_chars(first, last, integer) == std::from_chars_result{last, std::errc()})
    return integer;
  if (const auto number = parse_double(text)) return std::isfinite(*number) ? number : std::nullopt;
  const bool has_date = text.find_first_of("-/") == 4;
  const std::optional<long double> date = has_date ? consume_date(text) : 0;
  if (!date || (has_date && text.empty())) return date;
  if (has_date && !consume_separator(text, "T ")) return std::nullopt;
  const auto time = consume_time(text);
  const auto offset = consume_utc_offset(text);
  if (!time || !offset || !text.empty()) return std::nullopt;
  return *date + *time - *offset;
}

}  // namespace ballast
