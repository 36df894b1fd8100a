#pragma once

#include <string>
#include <string_view>

namespace ballast {

/// Returns `text` as a quoted JSON string. Bytes that are not valid UTF-8 become U+FFFD.
std::string quote_json(std::string_view text);

}  // namespace ballast
