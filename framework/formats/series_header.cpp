#include <ballast/formats/series_header.hpp>

namespace ballast {
namespace {

// Removes the first token, which may be quoted, from `text`, and returns it.
std::string_view consume_token(std::string_view& text) {
  text = trim(text);
  const size_t closing_quote = !text.empty() && is_quote(text[0]) ? text.find(text[0], 1) : 1;
  const std::string_view token = text.substr(0, text.find_first_of(" \t{", closing_quote));
  text = trim(text.substr(token.size()));
  return strip_quotes(token);
}

// Returns the next line's tag in lower case, and sets `remaining` to the rest of the line.
std::string read_tag(LineReader& lines, std::string_view& remaining) {
  if (!read_content_line(lines)) lines.throw_error("the file ends before @data");
  remaining = lines.get_line();
  std::string tag = to_lower(consume_token(remaining));
  if (!tag.starts_with('@'))
    lines.throw_error("expected a tag such as @data, found " + quote_text(lines.get_line()));
  return tag;
}

}  // namespace

bool read_content_line(LineReader& lines) {
  while (lines.next_line()) {
    const std::string_view text = strip_comment(lines.get_line());
    if (!text.empty() && text.front() != '%') return true;
  }
  return false;
}

std::string_view pop_last_cell(std::string_view& text, char separator) {
  constexpr auto npos = std::string_view::npos;
  const size_t opening_quote =
      text.size() > 1 && is_quote(text.back()) ? text.rfind(text.back(), text.size() - 2) : npos;
  const size_t separator_position = text.rfind(separator, opening_quote);
  const std::string_view cell = text.substr(separator_position + 1);
  text = text.substr(0, separator_position == npos ? 0 : separator_position);
  return strip_quotes(cell);
}

SeriesHeader read_ts_header(LineReader& lines) {
  SeriesHeader header{.syntax = SeriesHeader::Syntax::ts, .has_label = false};
  bool has_equal_lengths = true;
  std::string_view remaining;
  for (std::string tag; (tag = read_tag(lines, remaining)) != "@data";) {
    const auto consume_bool = [&] {
      const std::string token = to_lower(consume_token(remaining));
      if (token != "true" && token != "false")
        lines.throw_error(fmt::format("{} must be true or false", tag));
      return token == "true";
    };
    if (tag == "@attribute")
      lines.throw_error(
          "@attribute belongs to ARFF and to the unsupported .tsf format, not to .ts");
    if (tag == "@timestamps") header.has_timestamps = consume_bool();
    if (tag == "@equallength") has_equal_lengths = consume_bool();
    if (tag == "@serieslength") header.length = lines.parse_count(consume_token(remaining));
    if (tag == "@dimensions" || tag == "@dimension")
      header.dimension = lines.parse_count(consume_token(remaining));
    if (tag == "@univariate" && consume_bool()) header.dimension = 1;
    if (tag == "@targetlabel" && consume_bool()) header.has_label = true;
    if (tag == "@classlabel" && consume_bool()) {
      header.has_label = true;
      while (!remaining.empty())
        header.classes.push_back(normalise_label(consume_token(remaining)));
    }
  }
  if (!has_equal_lengths) header.length = 0;
  return header;
}

// The values are the numeric attributes, alone or inside a relational one; the last is the label.
SeriesHeader read_arff_header(LineReader& lines) {
  using Syntax = SeriesHeader::Syntax;
  SeriesHeader header{.syntax = Syntax::flat_arff};
  StringVector& names = header.attribute_names;
  size_t non_numeric_line_number = 0;
  std::string_view remaining;
  for (std::string tag; (tag = read_tag(lines, remaining)) != "@data";) {
    header.has_label = tag != "@end";
    if (tag != "@attribute") continue;
    const std::string_view name = consume_token(remaining);
    const std::string type = to_lower(remaining);
    if (type.starts_with("relational")) {
      if (names.size() > 1 || header.syntax != Syntax::flat_arff)
        lines.throw_error("only one relational attribute is supported, first or after a bag id");
      header = {.syntax = names.empty() ? Syntax::relational_arff : Syntax::multi_instance_arff};
      non_numeric_line_number = 0;
      continue;
    }
    if (non_numeric_line_number != 0)
      lines.throw_error_at_line(non_numeric_line_number,
                                "only the last attribute, the label, may be non-numeric");
    names.emplace_back(name);
    if (type.starts_with("numeric") || type.starts_with("real") || type.starts_with("integer"))
      continue;
    non_numeric_line_number = lines.get_line_number();
    if (!remaining.starts_with('{')) continue;
    for (remaining = trim(remaining.substr(1, remaining.rfind('}') - 1)); !remaining.empty();
         remaining = trim(remaining))
      header.classes.insert(header.classes.begin(), normalise_label(pop_last_cell(remaining, ',')));
  }
  if (header.has_label && !names.empty()) names.pop_back();
  if (names.empty())
    lines.throw_error("the header declares no numeric attribute for the series values");
  (header.syntax == Syntax::multi_instance_arff ? header.dimension : header.length) = names.size();
  return header;
}

}  // namespace ballast
