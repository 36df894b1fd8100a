#include <ballast/core/utf8.hpp>

#include <utf8proc.h>

namespace ballast {
namespace {

size_t count_valid_bytes(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  utf8proc_ssize_t offset = 0;
  for (utf8proc_int32_t code_point = 0; offset < std::ssize(text);) {
    const auto length = utf8proc_iterate(bytes + offset, std::ssize(text) - offset, &code_point);
    if (length < 0) break;
    offset += length;
  }
  return offset;
}

}  // namespace

bool is_utf8(std::string_view text) { return count_valid_bytes(text) == text.size(); }

std::string replace_invalid_utf8(std::string_view text) {
  std::string result;
  for (size_t valid_length = 0; (valid_length = count_valid_bytes(text)) < text.size();) {
    result.append(text, 0, valid_length).append("\uFFFD");
    text.remove_prefix(valid_length + 1);
  }
  return result.append(text);
}

}  // namespace ballast
