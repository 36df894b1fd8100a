#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/lines.hpp>
#include <ballast/formats/off.hpp>

namespace ballast {
namespace {

struct Header {
  size_t dimension = 0;  // 0: inferred from the vertex lines
  size_t vertex_count = 0;
  size_t face_count = 0;
  size_t edge_count = 0;
};

Header read_header(LineReader& lines) {
  Cells tokens;
  if (!lines.read_tokens(tokens)) lines.throw_error("the file is empty");
  const std::string keyword(tokens[0]);
  const size_t off_position = to_lower(keyword).find("off");
  const std::string prefix = keyword.substr(0, off_position);
  if (off_position == std::string::npos || prefix.find_first_not_of("STCNn") != std::string::npos) {
    lines.throw_error("expected OFF, nOFF, COFF or NOFF, found " + quote_text(keyword));
  }
  // The counts may follow on the same line, and in ModelNet's files without a space.
  tokens[0].remove_prefix(off_position + 3);
  if (tokens[0].empty()) tokens.erase(tokens.begin());
  const bool declares_dimension = prefix.ends_with('n');
  std::vector<size_t> counts;
  while (true) {
    for (const std::string_view token : tokens) counts.push_back(lines.parse_count(token));
    if (counts.size() > (declares_dimension ? 1 : 0)) break;
    if (!lines.read_tokens(tokens))
      lines.throw_error("the file ends before the number of vertices");
  }
  size_t dimension = prefix.empty() ? 0 : 3;
  if (declares_dimension) {
    dimension = counts.front();
    counts.erase(counts.begin());
  }
  if (dimension > max_column_count)
    lines.throw_error(fmt::format("the dimension exceeds the maximum of {}", max_column_count));
  if (counts.size() > 3) lines.throw_error("expected the numbers of vertices, faces and edges");
  counts.resize(3);
  return {dimension, counts[0], counts[1], counts[2]};
}

}  // namespace

Measure read_off(const Source& source) {
  LineReader lines(source);
  const Header header = read_header(lines);
  Measure cloud{header.vertex_count == 0 && header.dimension == 0 ? 3 : header.dimension};
  Cells tokens;
  for (size_t width = 0; cloud.size() < header.vertex_count; cloud.weights.push_back(1)) {
    if (!lines.read_tokens(tokens)) {
      lines.throw_error(fmt::format("the file ends after {} of its {} vertices", cloud.size(),
                                    header.vertex_count));
    }
    if (cloud.dimension == 0) cloud.dimension = tokens.size();
    if (width == 0) width = std::max(tokens.size(), cloud.dimension);
    if (tokens.size() != width) {
      lines.throw_error(
          fmt::format("this vertex has {} numbers, expected {}", tokens.size(), width));
    }
    for (size_t i = 0; i < cloud.dimension; ++i)
      cloud.coordinates.push_back(lines.parse_finite(tokens[i]));
  }
  // The faces are unused, but their line count validates the declared vertex count.
  size_t trailing_line_count = 0;
  while (lines.read_tokens(tokens)) ++trailing_line_count;
  if (trailing_line_count < header.face_count ||
      trailing_line_count > header.face_count + header.edge_count) {
    lines.throw_error(
        fmt::format("{} lines follow the {} vertices, but the header declares {} faces",
                    trailing_line_count, header.vertex_count, header.face_count));
  }
  return cloud;
}

}  // namespace ballast
