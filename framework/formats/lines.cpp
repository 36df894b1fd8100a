#include <ballast/core/error.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/file_format.hpp>
#include <ballast/formats/lines.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

LineReader::LineReader(const Source& source)
    : source_(source),
      name_(source.to_string()),
      byte_reader_(source),
      buffer_(padding_bytes, '\0'),
      line_number_(source.slice ? source.slice->preceding_line_count : 0) {
  if (!is_default_encoding(source.encoding)) decoder_.emplace(source.encoding);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const bool starts_file = !source.slice || source.slice->begin == 0;
  if (refill_buffer() && starts_file && unread_.starts_with(byte_order_mark))
    unread_.remove_prefix(byte_order_mark.size());
}

bool LineReader::read_tokens(Cells& tokens) {
  tokens.clear();
  while (tokens.empty() && next_line()) split_tokens(line_, tokens);
  return !tokens.empty();
}

// Reads blocks until the buffer contains a complete line. Returns false at the end of the file.
bool LineReader::refill_buffer() {
  buffer_.replace(padding_bytes, std::string::npos, std::exchange(unread_, {}));
  for (size_t scanned_bytes = 0; buffer_.find('\n', scanned_bytes) == std::string::npos;) {
    scanned_bytes = buffer_.size();
    if (scanned_bytes > padding_bytes + max_line_bytes) {
      throw_error_at_line(
          line_number_ + 1,
          fmt::format("the line exceeds the maximum length of {} MiB", max_line_bytes >> 20));
    }
    const std::string_view block = byte_reader_.read_block();
    decode_and_append(block);
    if (block.empty() && buffer_.size() == padding_bytes) return false;
    if (block.empty()) buffer_ += '\n';
  }
  buffer_.append(padding_bytes, '\0');
  unread_ = std::string_view(buffer_).substr(padding_bytes, buffer_.size() - 2 * padding_bytes);
  return true;
}

void LineReader::decode_and_append(std::string_view block) {
  std::string decoded;
  const bool is_valid = !decoder_ || decoder_->decode(block, decoded);
  const std::string_view text = decoder_ ? decoded : block;
  const size_t null_byte = text.find('\0');
  append_normalised(text.substr(0, null_byte));
  if (is_valid && null_byte == std::string_view::npos) return;
  const FormatDescription format = identify_format(source_.get_extension(), block);
  if (format.format != FileFormat::table && format.format != FileFormat::series &&
      format.format != FileFormat::pers)
    byte_reader_.throw_error(format.format_error_message());
  throw_error_at_line(line_number_ + 1 + std::ranges::count(buffer_, '\n'),
                      "this line " + describe_invalid_text(source_.encoding));
}

void LineReader::append_normalised(std::string_view block) {
  while (!block.empty()) {
    if (std::exchange(follows_carriage_return_, false) && block.front() == '\n')
      block.remove_prefix(1);
    const size_t end = block.find('\r');
    buffer_.append(block, 0, end);
    if (end == std::string_view::npos) return;
    buffer_ += '\n';
    follows_carriage_return_ = true;
    block.remove_prefix(end + 1);
  }
}

double LineReader::parse_finite(std::string_view cell) const {
  double value = 0;
  if (!try_parse_double(cell, value) || !std::isfinite(value)) {
    throw_error("expected a finite number, found " + quote_text(cell));
  }
  return value;
}

size_t LineReader::parse_count(std::string_view cell) const {
  double value = 0;
  if (!try_parse_double(cell, value) || value < 0 || value > 0x1p53 || value != std::trunc(value)) {
    throw_error("expected an integer >= 0, found " + quote_text(cell));
  }
  return static_cast<size_t>(value);
}

void LineReader::throw_error_at_line(size_t line_number, std::string_view cause) const {
  byte_reader_.verify_checksum();
  if (line_number == 0) byte_reader_.throw_error(cause);
  throw InputError("{}:{}: {}", name_, line_number, cause);
}

}  // namespace ballast
