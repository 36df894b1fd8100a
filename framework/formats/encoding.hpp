#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace ballast {

/// Returns whether `encoding` means UTF-8, which needs no conversion.
bool is_default_encoding(std::string_view encoding);

/// Converts a stream of bytes to UTF-8 with iconv.
class TextDecoder {
 public:
  /// Throws an InputError if iconv does not support `encoding`.
  explicit TextDecoder(const std::string& encoding);

  /// Decodes `block` and appends it to `text`. Stops and returns false at the first invalid byte. A
  /// character may span blocks, so the caller must end the stream with an empty block.
  bool decode(std::string_view block, std::string& text);

 private:
  std::shared_ptr<void> descriptor_;
  std::string pending_;
};

/// Converts `bytes` to UTF-8. Throws an InputError that names the option `encoding` if they are
/// invalid.
std::string decode_text(std::string_view bytes, const std::string& encoding = "");

/// Returns the suffix of an error message about text that is invalid in `encoding`.
std::string describe_invalid_text(std::string_view encoding = "");

}  // namespace ballast
