#include <ballast/core/markup.hpp>
#include <ballast/core/numeric.hpp>
#include <ballast/core/utf8.hpp>

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace ballast {
namespace {

struct CodePoint {
  size_t size = 0;  // in bytes
  utf8proc_int32_t code = 0;
};

// `text` must be valid UTF-8, and not empty.
CodePoint decode_first_code_point(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &code);
  return {checked_cast<size_t>(size), code};
}

std::string escape_latex_non_ascii(std::string_view code_point) {
  constexpr std::array greek{"alpha", "beta", "gamma", "delta",    "epsilon", "zeta", "eta",
                             "theta", "iota", "kappa", "lambda",   "mu",      "nu",   "xi",
                             "circ",  "pi",   "rho",   "varsigma", "sigma",   "tau",  "upsilon",
                             "phi",   "chi",  "psi",   "omega"};
  const unsigned code = decode_first_code_point(code_point).code;
  if (code >= 0x3b1 && code - 0x3b1 < greek.size())
    return fmt::format("$\\{}$", greek[code - 0x3b1]);
  for (const auto& [symbol, command] : {std::pair("±", "$\\pm$"),
                                        {"−", "$-$"},
                                        {"×", "$\\times$"},
                                        {"µ", "$\\mu$"},
                                        {"…", "\\dots{}"},
                                        {"–", "--"}}) {
    if (code_point == symbol) return command;
  }
  const bool is_latin =
      code >= 0xc0 && code <= 0xff && !std::string_view("ÐÞðþ÷").contains(code_point);
  return is_latin ? std::string(code_point) : fmt::format("{{[}}U+{:04X}]", code);
}

std::string escape_latex_ascii(char c) {
  switch (c) {
    case '\\':
      return "$\\backslash$";
    case '{':
    case '}':
      return fmt::format("$\\{}$", c);
    case '<':
    case '>':
    case '|':
      return fmt::format("${}$", c);
    case '^':
    case '~':
      return fmt::format("\\{}{{}}", c);
    case '"':
    case '$':
      return fmt::format("\\texttt{{\\char{}}}", static_cast<int>(c));
    case '&':
    case '%':
    case '#':
    case '_':
      return {'\\', c};
    case '[':  // after a row terminator, LaTeX would parse these two as its arguments
    case '*':
      return {'{', c, '}'};
    case '`':
      return "\\`{}";
    default:
      return {c};
  }
}

}  // namespace

std::vector<std::string> split_code_points(std::string_view text) {
  const std::string valid_text = replace_invalid_utf8(text);
  std::vector<std::string> code_points;
  for (std::string_view remainder = valid_text; !remainder.empty();) {
    const auto [size, code] = decode_first_code_point(remainder);
    const bool is_control = code < ' ' || code == 0x7f;
    const bool is_forbidden_in_xml = code == 0xfffe || code == 0xffff;
    code_points.emplace_back(is_control            ? " "
                             : is_forbidden_in_xml ? "\uFFFD"
                                                   : remainder.substr(0, size));
    remainder.remove_prefix(size);
  }
  return code_points;
}

std::string to_printable(std::string_view text) {
  std::string result;
  for (const std::string_view code_point : split_code_points(text)) result += code_point;
  return result;
}

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const std::string_view code_point : split_code_points(text)) {
    result += code_point == "&"    ? "&amp;"
              : code_point == "<"  ? "&lt;"
              : code_point == ">"  ? "&gt;"
              : code_point == "\"" ? "&quot;"
              : code_point == "'"  ? "&#39;"
                                   : code_point;
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string printable_text = to_printable(text);
  const auto is_alphanumeric_at = [&](size_t i) {
    return i < printable_text.size() &&
           std::isalnum(static_cast<unsigned char>(printable_text[i])) != 0;
  };
  std::string result;
  for (size_t i = 0; i < printable_text.size(); ++i) {
    const char c = printable_text[i];
    const bool is_markup = std::string_view("\\|*`<[&$~#").contains(c) ||
                           (c == '_' && !(is_alphanumeric_at(i - 1) && is_alphanumeric_at(i + 1)));
    result.append(is_markup ? "\\" : "") += c;
  }
  return result;
}

std::string escape_latex(std::string_view text) {
  std::string result;
  for (const std::string_view code_point : split_code_points(text)) {
    if ((code_point == "-" || code_point == "'") && result.ends_with(code_point))
      result += "{}";  // prevents a ligature
    result += code_point.size() > 1 ? escape_latex_non_ascii(code_point)
                                    : escape_latex_ascii(code_point.front());
  }
  return result;
}

std::string truncate_text(std::string_view text, size_t max_length) {
  const auto code_points = split_code_points(text);
  std::string result;
  for (size_t i = 0; i < std::min(code_points.size(), max_length); ++i)
    result += i + 1 == max_length && code_points.size() > max_length ? "…" : code_points[i];
  return result;
}

}  // namespace ballast
