#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/encoding.hpp>

#include <iconv.h>

#include <cerrno>

namespace ballast {

bool is_default_encoding(std::string_view encoding) {
  return encoding.empty() || to_lower(encoding) == "utf-8" || to_lower(encoding) == "utf8";
}

TextDecoder::TextDecoder(const std::string& encoding) {
  iconv_t descriptor = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(descriptor) == -1) {
    throw InputError("the `encoding` {} is unknown; `iconv --list` prints the valid names",
                     quote_text(encoding));
  }
  descriptor_.reset(descriptor, iconv_close);
}

bool TextDecoder::decode(std::string_view block, std::string& text) {
  constexpr size_t max_expansion = 4;
  pending_.append(block);
  char* input = pending_.data();
  size_t input_remaining = pending_.size();
  const size_t start = text.size();
  size_t output_remaining = max_expansion * input_remaining;
  text.resize(start + output_remaining);
  char* output = text.data() + start;
  const bool has_failed =
      iconv(descriptor_.get(), &input, &input_remaining, &output, &output_remaining) == SIZE_MAX;
  const bool is_incomplete = has_failed && errno == EINVAL;
  text.resize(text.size() - output_remaining);
  pending_.erase(0, pending_.size() - input_remaining);
  return !has_failed || (is_incomplete && !block.empty());
}

std::string decode_text(std::string_view bytes, const std::string& encoding) {
  std::string text;
  if (is_default_encoding(encoding)) {
    if (is_utf8(bytes)) return std::string(bytes);
  } else if (TextDecoder decoder(encoding);
             decoder.decode(bytes, text) && decoder.decode("", text)) {
    return text;
  }
  throw InputError("{} {}", quote_text(bytes), describe_invalid_text(encoding));
}

std::string describe_invalid_text(std::string_view encoding) {
  return fmt::format(
      "is not valid {} text; specify the file's encoding in the dataset option `encoding` (for "
      "`init` and `predict`, --encoding), such as cp1252 or utf-16",
      is_default_encoding(encoding) ? "UTF-8" : encoding);
}

}  // namespace ballast
