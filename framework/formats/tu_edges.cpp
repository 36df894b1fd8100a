#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/lines.hpp>
#include <ballast/formats/tu.hpp>
#include <ballast/measure/edge_attributes.hpp>

#include <algorithm>
#include <array>

// The members of TuReader that read the edges and their attributes.
namespace ballast {
namespace {

using Endpoints = std::array<size_t, 2>;

struct ParsedDigits {
  size_t value = 0;
  size_t digit_count = 0;
};

// Parses up to nine digits at the start of `text`, which must end with a newline.
ParsedDigits parse_leading_digits(const char* text) {
  ParsedDigits parsed;
  for (; parsed.digit_count < 9 && *text >= '0' && *text <= '9'; ++parsed.digit_count)
    parsed.value = 10 * parsed.value + (*text++ - '0');
  return parsed;
}

// Parses the two vertex ids on the current line, if any. This is the hot path for large datasets,
// so the form "12, 34" is parsed without tokenising.
std::optional<Endpoints> parse_endpoints(const LineReader& lines, Cells& tokens) {
  const std::string_view line = lines.get_line();
  const char* const start = line.data();
  const ParsedDigits from = parse_leading_digits(start);
  if (from.digit_count > 0 && start[from.digit_count] == ',') {
    const size_t second_offset = from.digit_count + (start[from.digit_count + 1] == ' ' ? 2 : 1);
    const ParsedDigits to = parse_leading_digits(start + second_offset);
    if (to.digit_count > 0 && second_offset + to.digit_count == line.size())
      return Endpoints{from.value, to.value};
  }
  split_tokens(line, tokens);
  if (tokens.empty()) return std::nullopt;
  if (tokens.size() != 2) lines.throw_error("expected two vertex ids, found " + quote_text(line));
  return Endpoints{lines.parse_count(trim(tokens[0])), lines.parse_count(trim(tokens[1]))};
}

// Collects edges in file order. Files list a graph's edges contiguously and in both directions, so
// they are deduplicated as soon as the graph's lines end. Edges that appear later are deferred
// until `finish`.
class EdgeCollector {
 public:
  void add(Graph& graph, Edge edge) {
    if (&graph != current_graph_) {
      flush_pending();
      current_graph_ = &graph;
    }
    pending_edges_.push_back(edge);
  }

  void finish() {
    flush_pending();
    for (auto& [graph, edges] : deferred_edges_) {
      edges.append_range(graph->get_edges());
      *graph = Graph(graph->get_vertex_count(), std::move(edges));
    }
  }

 private:
  void flush_pending() {
    if (pending_edges_.empty()) return;
    if (current_graph_->get_edges().empty()) {
      *current_graph_ = Graph(current_graph_->get_vertex_count(), pending_edges_);
    } else {
      deferred_edges_[current_graph_].append_range(pending_edges_);
    }
    pending_edges_.clear();
  }

  Graph* current_graph_ = nullptr;
  std::vector<Edge> pending_edges_;
  std::map<Graph*, std::vector<Edge>> deferred_edges_;
};

}  // namespace

// `block.numbers` gets the lowest and the highest vertex id.
bool TuReader::scan_edge_block(const Source& source, TextBlock& block) {
  LineReader lines(source);
  size_t min_id = SIZE_MAX;
  size_t max_id = 0;
  for (Cells tokens; lines.next_line();) {
    const auto endpoints = parse_endpoints(lines, tokens);
    if (!endpoints) continue;
    ++block.record_count;
    min_id = std::min({min_id, endpoints->front(), endpoints->back()});
    max_id = std::max({max_id, endpoints->front(), endpoints->back()});
  }
  block.line_count = lines.get_line_number();
  block.numbers = {min_id, max_id};
  return min_id > 0;
}

void TuReader::read_edges(const std::vector<Graph*>& graphs) const {
  EdgeCollector collector;
  std::vector<EdgeCounts> counts(size());
  for (const RecordSlice& slice : select_edge_slices(graphs)) {
    LineReader lines(slice.source);
    const auto locate_vertex = [&](size_t vertex) {
      if (vertex == 0 || vertex > vertex_locations_.size()) {
        lines.throw_error(fmt::format("there is no vertex {}: {} numbers them from 1 to {}", vertex,
                                      sources_by_suffix_.at("graph_indicator").get_name(),
                                      vertex_locations_.size()));
      }
      return vertex_locations_[vertex - 1];
    };
    for (Cells tokens; lines.next_line();) {
      const auto endpoints = parse_endpoints(lines, tokens);
      if (!endpoints) continue;
      const VertexLocation from = locate_vertex(endpoints->front());
      const VertexLocation to = locate_vertex(endpoints->back());
      if (from.graph_index != to.graph_index) {
        lines.throw_error(fmt::format("an edge joins graph {} to graph {}", from.graph_index + 1,
                                      to.graph_index + 1));
      }
      EdgeCounts& count = counts[from.graph_index];
      count.ascending += static_cast<size_t>(from.vertex < to.vertex);
      count.descending += static_cast<size_t>(from.vertex > to.vertex);
      count.self_loops += static_cast<size_t>(from.vertex == to.vertex);
      if (Graph* graph = graphs[from.graph_index]) collector.add(*graph, {from.vertex, to.vertex});
    }
  }
  collector.finish();
  if (get_blocks(sources_by_suffix_.at("A")).empty()) check_not_truncated(counts);
}

// The format declares no edge count, and the last graphs may have no edges. That is reported as
// truncation only if no graph has an edge, if only the last graph with edges lacks reverse edges,
// if the edge label or attribute files are longer, or if so many trailing graphs without edges are
// improbable.
void TuReader::check_not_truncated(const std::vector<EdgeCounts>& counts) const {
  size_t edge_count = 0;
  size_t end = 0;  // one past the last graph with edges
  for (size_t graph_index = 0; graph_index < size(); ++graph_index) {
    const size_t count = counts[graph_index].ascending + counts[graph_index].descending +
                         counts[graph_index].self_loops;
    edge_count += count;
    if (count > 0) end = graph_index + 1;
  }
  if (end == size()) return;
  const auto throw_truncated = [&](const std::string& evidence) {
    throw InputError("{}: the file is truncated: it has no edge for the last {} graphs, and {}",
                     sources_by_suffix_.at("A").to_string(), size() - end, evidence);
  };
  constexpr size_t min_graph_count = 3;
  if (edge_count == 0 && size() >= min_graph_count && vertex_locations_.size() > size())
    throw_truncated("the file is empty");
  const auto first_asymmetric = std::ranges::find_if(
      counts, [](const EdgeCounts& count) { return count.ascending != count.descending; });
  const auto has_reverse_edges = [](const EdgeCounts& count) { return count.descending > 0; };
  if (std::cmp_equal(first_asymmetric - counts.begin() + 1, end) &&
      std::any_of(counts.begin(), first_asymmetric, has_reverse_edges))
    throw_truncated(fmt::format("only graph {} lacks reverse edges", end));
  for (const char* suffix : {"edge_labels", "edge_attributes"}) {
    if (!sources_by_suffix_.contains(suffix)) continue;
    const Source& source = sources_by_suffix_.at(suffix);
    size_t line_count = 0;
    try {
      for (LineReader lines(source); lines.next_line();) ++line_count;
    } catch (const InputError&) {
      continue;  // an unused file cannot fail the run
    }
    if (line_count > edge_count)
      throw_truncated(
          fmt::format("{} edges where {} has {}", edge_count, source.get_name(), line_count));
  }
  constexpr double significance_level = 1e-3;
  if (compute_trailing_probability(counts, end) >= significance_level) return;
  throw_truncated(fmt::format(
      "graphs without edges are rare before them. If the file is complete, append the line "
      "`{0}, {0}`, a self-loop that is ignored",
      std::ranges::find(vertex_locations_, size() - 1, &VertexLocation::graph_index) -
          vertex_locations_.begin() + 1));
}

// Returns the probability that all graphs from `first_trailing_index` on would have no edge if the
// graphs were in random order. Graphs with fewer than two vertices are excluded.
double TuReader::compute_trailing_probability(const std::vector<EdgeCounts>& counts,
                                              size_t first_trailing_index) const {
  size_t graph_count = 0;
  size_t edgeless_count = 0;
  double probability = 1;
  for (size_t graph_index = 0; graph_index < size(); ++graph_index) {
    if (vertex_counts_[graph_index] < 2) continue;
    ++graph_count;
    if (counts[graph_index].ascending + counts[graph_index].descending == 0) ++edgeless_count;
    if (graph_index >= first_trailing_index)
      probability *= divide_as_double(edgeless_count, graph_count);
  }
  return probability;
}

// Reads `file` in lockstep with the edge list, and calls `visit` with each edge and its values. If
// the file has blocks, it may skip the edges that are not in `graphs`.
void TuReader::visit_edge_values(const AttributeFile& file, const std::vector<Graph*>& graphs,
                                 const EdgeVisitor& visit) const {
  const Source& edge_list = sources_by_suffix_.at("A");
  Cells tokens;
  DoubleVector values(file.column_count);
  const auto visit_slice = [&](const Source& edge_source, LineReader& lines, bool is_whole_file) {
    const auto throw_line_count_error = [&](const char* comparison) {
      lines.throw_error(
          fmt::format("the file has {} lines than {} has edges", comparison, edge_list.get_name()));
    };
    for (LineReader edge_lines(edge_source); edge_lines.next_line();) {
      const auto endpoints = parse_endpoints(edge_lines, tokens);
      if (!endpoints) continue;
      if (!lines.read_tokens(tokens)) throw_line_count_error("fewer");
      parse_values(lines, tokens, values);
      visit(endpoints->front(), endpoints->back(), values);
    }
    if (is_whole_file && lines.read_tokens(tokens)) throw_line_count_error("more");
  };
  const std::span blocks = get_blocks(file.source);
  if (blocks.empty()) {
    LineReader lines(file.source);
    visit_slice(edge_list, lines, /*is_whole_file=*/true);
    return;
  }
  for (const RecordSlice& edges : select_edge_slices(graphs)) {
    const auto overlaps_edges = [&](size_t b) {
      return blocks[b].first_record < edges.first_record + edges.record_count &&
             blocks[b].first_record + blocks[b].record_count > edges.first_record;
    };
    const RecordSlice value_slice = select_text_blocks(file.source, blocks, overlaps_edges).at(0);
    LineReader lines(value_slice.source);
    for (size_t i = value_slice.first_record; i < edges.first_record; ++i)
      lines.read_tokens(tokens);
    visit_slice(edges.source, lines, /*is_whole_file=*/false);
  }
}

// Requires `read_edges`, which validates the vertex ids.
void TuReader::read_edge_attributes(const std::vector<Graph*>& graphs) const {
  if (edge_attribute_files_.empty()) return;
  const size_t dimension = list_edge_axes(axes_).size();
  std::vector<std::vector<Edge>> edges(size());
  std::vector<Measure> attributes(size(), Measure{dimension});
  for (const AttributeFile& file : edge_attribute_files_) {
    std::vector<size_t> edge_counts(size());
    visit_edge_values(
        file, graphs, [&](size_t from_id, size_t to_id, std::span<const double> values) {
          const auto [graph_index, from] = vertex_locations_.at(from_id - 1);
          if (graphs[graph_index] == nullptr) return;
          Measure& points = attributes[graph_index];
          const size_t index = edge_counts[graph_index]++;
          if (index == edges[graph_index].size()) {
            edges[graph_index].push_back({from, vertex_locations_.at(to_id - 1).vertex});
            points.coordinates.resize((index + 1) * dimension);
          }
          std::ranges::copy(values, &points.get_point(index)[file.first_axis]);
        });
  }
  for (size_t i = 0; i < size(); ++i) {
    if (graphs[i] != nullptr) set_edge_attributes(*graphs[i], edges[i], attributes[i]);
  }
}

}  // namespace ballast
