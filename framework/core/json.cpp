#include <ballast/core/json.hpp>
#include <ballast/core/utf8.hpp>

#include <fmt/core.h>

namespace ballast {

std::string quote_json(std::string_view text) {
  std::string json = "\"";
  for (const char byte : replace_invalid_utf8(text)) {
    if (static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
      continue;
    }
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte;
  }
  return json + '"';
}

}  // namespace ballast
