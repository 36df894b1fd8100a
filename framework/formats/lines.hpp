#pragma once

#include <ballast/formats/cells.hpp>
#include <ballast/formats/encoding.hpp>
#include <ballast/formats/source.hpp>

namespace ballast {

/// Reads the lines of a text file in constant memory. Accepts LF, CR and CRLF, and strips a
/// byte-order mark. Lines are converted from the source's encoding; the caller validates the UTF-8
/// that it uses.
class LineReader {
 public:
  static constexpr size_t max_line_bytes = size_t{64} << 20;
  static constexpr size_t padding_bytes = 32;

  explicit LineReader(const Source& source);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// Advances to the next non-blank line. Returns false at the end of the file.
  bool next_line() {
    do {
      size_t length = unread_.find('\n');
      if (length == std::string_view::npos) {
        if (!refill_buffer()) return false;
        length = unread_.find('\n');
      }
      line_ = {unread_.begin(), unread_.begin() + length};
      unread_.remove_prefix(length + 1);
      ++line_number_;
    } while (trim(line_).empty());
    return true;
  }
  /// Advances to the next line that has tokens before any `#`, and splits it with `split_tokens`.
  bool read_tokens(Cells& tokens);
  /// Returns the current line, valid until the reader advances. A newline follows it, and
  /// `padding_bytes` bytes are readable on both sides.
  [[nodiscard]] std::string_view get_line() const { return line_; }
  /// Returns the buffered text after the current line, with the same padding. It may end within a
  /// line.
  [[nodiscard]] std::string_view get_lookahead() const { return unread_; }
  /// Skips `line_count` lines of the lookahead, the last of which ends at `end`.
  void skip_lines(size_t line_count, const char* end) {
    unread_.remove_prefix(end + 1 - unread_.data());
    line_number_ += line_count;
  }
  [[nodiscard]] const std::string& get_file_name() const { return name_; }
  /// Returns the 1-based line number, counting blank lines.
  [[nodiscard]] size_t get_line_number() const { return line_number_; }

  /// Parses all of `cell`, a substring of the current line, as a finite number, or throws.
  [[nodiscard]] double parse_finite(std::string_view cell) const;
  /// Parses all of `cell`, a substring of the current line, as an integer >= 0, or throws.
  [[nodiscard]] size_t parse_count(std::string_view cell) const;

  /// Throws an InputError: "file:line: cause".
  [[noreturn]] void throw_error(std::string_view cause) const {
    throw_error_at_line(line_number_, cause);
  }
  [[noreturn]] void throw_error_at_line(size_t line_number, std::string_view cause) const;

 private:
  bool refill_buffer();
  void decode_and_append(std::string_view block);
  void append_normalised(std::string_view block);

  Source source_;
  std::string name_;
  ByteReader byte_reader_;
  std::optional<TextDecoder> decoder_;
  std::string buffer_;       // line ends are normalised to LF
  std::string_view unread_;  // a view of `buffer_`, excluding the padding
  bool follows_carriage_return_ = false;
  std::string_view line_;
  size_t line_number_ = 0;
};

}  // namespace ballast
