#include <ballast/formats/lines.hpp>
#include <ballast/formats/obj.hpp>

namespace ballast {

Measure read_obj(const Source& source) {
  LineReader lines(source);
  Measure cloud{3};
  for (Cells tokens; lines.next_line();) {
    const std::string_view line = trim(lines.get_line());
    if (line.size() < 2 || line[0] != 'v' || !is_blank(line[1])) continue;
    split_tokens(line.substr(2), tokens);
    if (tokens.size() < 3) lines.throw_error("expected `v x y z`, found " + quote_text(line));
    cloud.add({lines.parse_finite(tokens[0]), lines.parse_finite(tokens[1]),
               lines.parse_finite(tokens[2])});
  }
  if (cloud.size() == 0)
    lines.throw_error_at_line(0, "the file has no line `v x y z`, so it is not an OBJ mesh");
  return cloud;
}

}  // namespace ballast
