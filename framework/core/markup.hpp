#pragma once

#include <ballast/core/data_tree.hpp>

#include <string_view>

namespace ballast {

/// Converts `text` to single-line valid UTF-8: control characters become spaces, and invalid bytes
/// become U+FFFD.
std::string to_printable(std::string_view text);

/// Escapes `text` for use in an element or a quoted attribute of HTML or SVG.
std::string escape_xml(std::string_view text);

std::string escape_markdown(std::string_view text);

/// Escapes `text` for pdfLaTeX without packages. An unsupported character is written as its code
/// point, for example [U+4E2D].
std::string escape_latex(std::string_view text);

/// Truncates `text` to `max_length` code points; the last is an ellipsis if any were removed.
std::string truncate_text(std::string_view text, size_t max_length);

/// Returns the UTF-8 bytes of each code point of `to_printable(text)`.
std::vector<std::string> split_code_points(std::string_view text);

}  // namespace ballast
