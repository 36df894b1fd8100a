#pragma once

#include <string>
#include <string_view>

namespace ballast {

bool is_utf8(std::string_view text);

/// Replaces each byte that is not part of a UTF-8 sequence by U+FFFD.
std::string replace_invalid_utf8(std::string_view text);

}  // namespace ballast
