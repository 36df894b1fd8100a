#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/fcs_keywords.hpp>

#include <cmath>

namespace ballast {

// Within a value, a doubled delimiter is an escaped delimiter. Directly after a keyword it is an
// empty value, which the standard forbids but instruments write.
void FcsKeywords::add(std::string_view segment) {
  if (segment.empty()) return;
  const char delimiter = segment.front();
  for (size_t position = 1; position < segment.size(); ++position) {
    const size_t key_end = segment.find(delimiter, position);
    if (key_end == std::string_view::npos) return;  // padding
    const std::string_view key = segment.substr(position, key_end - position);
    std::string value;
    for (position = key_end + 1; position < segment.size(); value += segment[position++]) {
      if (segment[position] != delimiter) continue;
      if (value.empty() || !segment.substr(position + 1).starts_with(delimiter)) break;
      ++position;
    }
    values_.emplace(to_lower(trim(key)), trim(value));
  }
}

std::string FcsKeywords::get_string(std::string_view key) const {
  const auto found = values_.find(to_lower(key));
  return found == values_.end() ? "" : found->second;
}

double FcsKeywords::get_number(std::string_view key, std::optional<double> default_value) const {
  const std::string value = get_string(key);
  const std::optional<double> number = value.empty() ? default_value : parse_double(value);
  if (number && std::isfinite(*number)) return *number;
  throw InputError("keyword {}: expected a number, found {}", key, quote_text(value));
}

size_t FcsKeywords::get_count(std::string_view key, std::optional<double> default_value) const {
  const double value = get_number(key, default_value);
  if (value >= 0 && value <= 0x1p53 && value == std::trunc(value))
    return static_cast<size_t>(value);
  throw InputError("keyword {}: expected an integer >= 0, found {}", key,
                   quote_text(get_string(key)));
}

std::string FcsKeywords::get_data_type(size_t parameter_index) const {
  const std::string type = get_string(make_parameter_key(parameter_index, "DATATYPE"));
  return to_lower(type.empty() ? get_string("$DATATYPE") : type);
}

std::string make_parameter_key(size_t parameter_index, std::string_view suffix) {
  return fmt::format("$P{}{}", parameter_index + 1, suffix);
}

}  // namespace ballast
