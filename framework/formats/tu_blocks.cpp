#include <ballast/formats/lines.hpp>
#include <ballast/formats/tu.hpp>

#include <algorithm>

// The members of TuReader that summarise and select blocks. If the summaries of a file are not
// those of a valid file, they are dropped, so that the sequential reader reports the cause.
namespace ballast {

// `block.numbers` gets the graph id and the length of each run of equal ids.
bool TuReader::scan_indicator_block(const Source& source, TextBlock& block) {
  LineReader lines(source);
  for (size_t last_graph_id = 0; lines.next_line(); ++block.record_count) {
    const size_t graph_id = lines.parse_count(strip_quotes(lines.get_line()));
    if (graph_id == 0 || graph_id >= std::numeric_limits<Vertex>::max()) return false;
    if (graph_id != last_graph_id) block.numbers.insert(block.numbers.end(), {graph_id, 0});
    ++block.numbers.back();
    last_graph_id = graph_id;
  }
  block.line_count = lines.get_line_number();
  return true;
}

// `block.numbers` gets the column count, unless the block has no record.
bool TuReader::scan_value_block(const Source& source, TextBlock& block) {
  LineReader lines(source);
  DoubleVector values;
  for (Cells tokens; lines.read_tokens(tokens); ++block.record_count) {
    if (values.empty()) values.resize(tokens.size());
    parse_values(lines, tokens, values);
  }
  block.line_count = lines.get_line_number();
  if (!values.empty()) block.numbers = {values.size()};
  return true;
}

std::span<const TextBlock> TuReader::get_blocks(const Source& source) const {
  const auto entry = block_index_.find(source.file);
  return entry == block_index_.end() ? std::span<const TextBlock>() : entry->second;
}

// If the last graph has no edge, `check_not_truncated` needs all edges.
void TuReader::validate_edge_blocks() {
  const Source& source = sources_by_suffix_.at("A");
  size_t max_id = 0;
  for (const TextBlock& block : get_blocks(source)) max_id = std::max(max_id, block.numbers[1]);
  if (max_id == 0 || max_id > vertex_locations_.size() ||
      vertex_locations_[max_id - 1].graph_index != size() - 1)
    block_index_.erase(source.file);
}

// Returns false if the file must be validated sequentially.
bool TuReader::validate_value_blocks(const AttributeFile& file, size_t expected_record_count) {
  const std::span blocks = get_blocks(file.source);
  const auto has_all_columns = [&](const TextBlock& block) {
    return block.numbers.empty() || block.numbers[0] == file.column_count;
  };
  if (!blocks.empty() && std::ranges::all_of(blocks, has_all_columns) &&
      blocks.back().first_record + blocks.back().record_count == expected_record_count)
    return true;
  block_index_.erase(file.source.file);
  return false;
}

// Returns the slices of the vertex file `source` that have a vertex of `graphs`.
std::vector<RecordSlice> TuReader::select_vertex_slices(const Source& source,
                                                        const std::vector<Graph*>& graphs) const {
  const std::span blocks = get_blocks(source);
  if (blocks.empty()) return {{source, 0, vertex_locations_.size()}};
  return select_text_blocks(source, blocks, [&](size_t b) {
    return std::ranges::any_of(
        std::span(vertex_locations_).subspan(blocks[b].first_record, blocks[b].record_count),
        [&](VertexLocation location) { return graphs[location.graph_index] != nullptr; });
  });
}

// Returns the slices of the edge list whose range of vertex ids has a vertex of `graphs`.
std::vector<RecordSlice> TuReader::select_edge_slices(const std::vector<Graph*>& graphs) const {
  const Source& source = sources_by_suffix_.at("A");
  const std::span blocks = get_blocks(source);
  if (blocks.empty()) return {{source}};
  std::vector<size_t> requested_ids;
  for (size_t i = 0; i < vertex_locations_.size(); ++i) {
    if (graphs[vertex_locations_[i].graph_index] != nullptr) requested_ids.push_back(i + 1);
  }
  return select_text_blocks(source, blocks, [&](size_t b) {
    const auto first = std::ranges::lower_bound(requested_ids, blocks[b].numbers[0]);
    return first != requested_ids.end() && *first <= blocks[b].numbers[1];
  });
}

}  // namespace ballast
