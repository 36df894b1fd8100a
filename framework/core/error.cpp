#include <ballast/core/error.hpp>
#include <ballast/core/utf8.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Messages quote users' files, whose control characters must not reach a terminal.
std::string replace_control_characters(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return text;
}

}  // namespace

InputError::InputError(const std::string& message)
    : std::runtime_error(replace_control_characters(replace_invalid_utf8(message))) {}

}  // namespace ballast
