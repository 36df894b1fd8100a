#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ballast {

/// Converts the ASCII letters of `text` to lower case. Other bytes are unchanged.
std::string to_lower(std::string_view text);

/// Returns `text` in Unicode normalisation form C, so that precomposed characters equal the
/// decomposed sequences that macOS writes. Invalid UTF-8 is returned unchanged.
std::string normalise_nfc(std::string_view text);

std::string join(std::span<const std::string> strings, std::string_view separator = ", ");
/// Joins the first `max_count` of `strings` for a message: "a, b, c and 5 more".
std::string join_truncated(std::span<const std::string> strings, size_t max_count);

/// Parses all of `text` into `value`, and returns whether it is a number. Accepts forms such as
/// `1.`, `-.5`, `+2e3`, `inf` and `nan`.
bool try_parse_double(std::string_view text, double& value, char decimal_separator = '.');
std::optional<double> parse_double(std::string_view text);

/// Returns the hint for an error about `unknown_name`: the closest of `valid_names` by edit
/// distance, if it is close enough, and the list of valid names.
std::string suggest_name(std::string_view unknown_name, std::span<const std::string> valid_names);

}  // namespace ballast
