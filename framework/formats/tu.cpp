#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/lines.hpp>
#include <ballast/formats/tu.hpp>
#include <ballast/measure/edge_attributes.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_vertex_count = std::numeric_limits<Vertex>::max();

bool has_suffix(const Source& source, std::string_view suffix) {
  return to_lower(source.get_name()).ends_with(to_lower(fmt::format("_{}.txt", suffix)));
}

// Maps each known suffix to its file NAME_suffix.txt.
std::map<std::string, Source> find_sources_by_suffix(const std::filesystem::path& path,
                                                     const std::vector<Source>& sources) {
  std::map<std::string, Source> sources_by_suffix;
  for (const Source& source : sources) {
    for (const char* suffix :
         {"A", "graph_indicator", "graph_labels", "graph_attributes", "node_labels",
          "node_attributes", "edge_labels", "edge_attributes"}) {
      if (!has_suffix(source, suffix)) continue;
      const auto [existing, is_inserted] = sources_by_suffix.emplace(suffix, source);
      if (is_inserted) continue;
      throw InputError("{}: contains both {} and {}; specify a directory with one graph dataset",
                       path.string(), existing->second.to_string(), source.to_string());
    }
  }
  for (const char* suffix : {"A", "graph_indicator"}) {
    if (sources_by_suffix.contains(suffix)) continue;
    throw InputError("{}: not a TU graph dataset: the file NAME_{}.txt is missing", path.string(),
                     suffix);
  }
  return sources_by_suffix;
}

StringVector make_tu_axes(std::string_view prefix, size_t count, bool is_label_file) {
  StringVector axes;
  for (size_t i = 1; i <= count; ++i) {
    axes.push_back(fmt::format("{}{}{}", prefix, is_label_file ? "label" : "attribute",
                               is_label_file && i == 1 ? "" : std::to_string(i)));
  }
  return axes;
}

}  // namespace

std::string TuReader::scan_part(const std::filesystem::path& directory, ScanPart part) {
  if (!std::filesystem::is_directory(directory)) return {};
  std::string scan;
  for (const auto& [suffix, source] : find_sources_by_suffix(directory, list_sources(directory))) {
    if (suffix == "A") {
      scan += scan_text_blocks(source, part, scan_edge_block);
    } else if (suffix == "graph_indicator") {
      scan += scan_text_blocks(source, part, scan_indicator_block);
    } else if (!suffix.starts_with("graph_")) {
      scan += scan_text_blocks(source, part, scan_value_block);
    }
  }
  return scan;
}

TuReader::TuReader(const std::filesystem::path& directory_or_archive, const TuOptions& options)
    : block_index_(merge_text_scans(options.part_scans)) {
  const std::filesystem::path& path = directory_or_archive;
  if (!std::filesystem::is_directory(path) && Source{path}.get_extension() == ".txt") {
    throw InputError("{}: a TU graph dataset consists of several files; specify their directory",
                     path.string());
  }
  sources_by_suffix_ = find_sources_by_suffix(path, list_sources(path));
  read_vertex_locations(sources_by_suffix_.at("graph_indicator"));
  validate_edge_blocks();
  if (sources_by_suffix_.contains("graph_labels") &&
      sources_by_suffix_.contains("graph_attributes")) {
    const auto unused =
        sources_by_suffix_.extract(options.target_column ? "graph_labels" : "graph_attributes");
    if (!options.target_column)
      notes_.push_back(unused.mapped().to_string() +
                       ": is ignored; `target: 1` selects its first column");
  }
  for (const char* suffix : {"graph_labels", "graph_attributes"}) {
    if (sources_by_suffix_.contains(suffix)) read_labels(sources_by_suffix_.at(suffix), options);
  }
  if (sources_by_suffix_.contains("node_labels"))
    add_axes(sources_by_suffix_.at("node_labels"), true);
  if (sources_by_suffix_.contains("node_attributes"))
    add_axes(sources_by_suffix_.at("node_attributes"), false);
  if (sources_by_suffix_.contains("edge_labels"))
    add_edge_axes(sources_by_suffix_.at("edge_labels"), true);
  if (sources_by_suffix_.contains("edge_attributes"))
    add_edge_axes(sources_by_suffix_.at("edge_attributes"), false);
}

std::vector<std::filesystem::path> TuReader::list_files() const {
  std::set<std::filesystem::path> files;
  for (const auto& [suffix, source] : sources_by_suffix_) files.insert(source.file);
  return {files.begin(), files.end()};
}

void TuReader::read_vertex_locations(const Source& indicator) {
  if (const std::span blocks = get_blocks(indicator);
      !blocks.empty() && blocks.back().first_record + blocks.back().record_count > max_vertex_count)
    block_index_.erase(indicator.file);
  LineReader lines(indicator);
  size_t max_graph_id = 0;
  const std::span blocks = get_blocks(indicator);
  for (const TextBlock& block : blocks) {
    for (size_t i = 0; i < block.numbers.size(); i += 2) {
      vertex_locations_.insert(vertex_locations_.end(), block.numbers[i + 1],
                               {static_cast<std::uint32_t>(block.numbers[i] - 1), 0});
      max_graph_id = std::max(max_graph_id, block.numbers[i]);
    }
  }
  while (blocks.empty() && lines.next_line()) {
    const size_t graph_id = lines.parse_count(strip_quotes(lines.get_line()));
    if (graph_id == 0) lines.throw_error("graphs are numbered from 1, not from 0");
    if (std::max(graph_id, vertex_locations_.size()) >= max_vertex_count) {
      lines.throw_error(fmt::format("the graph count and the vertex count must be less than {}",
                                    max_vertex_count));
    }
    vertex_locations_.push_back({static_cast<std::uint32_t>(graph_id - 1), 0});
    max_graph_id = std::max(max_graph_id, graph_id);
  }
  if (vertex_locations_.empty()) lines.throw_error("the file lists no vertices");
  if (max_graph_id > vertex_locations_.size()) {
    lines.throw_error_at_line(
        0, fmt::format("the file refers to graph {}, but lists only {} vertices", max_graph_id,
                       vertex_locations_.size()));
  }
  vertex_counts_.resize(max_graph_id);
  for (VertexLocation& location : vertex_locations_)
    location.vertex = vertex_counts_[location.graph_index]++;
}

void TuReader::read_labels(const Source& source, const TuOptions& options) {
  LineReader lines(source);
  const auto is_value = [](std::string_view cell) { return is_number(cell) || is_missing(cell); };
  for (Cells cells; lines.next_line();) {
    split_tokens(lines.get_line(), cells);
    if (const auto column = options.target_column) {
      if (*column > cells.size())
        lines.throw_error(
            fmt::format("`target` is {}, but this line has {} columns", *column, cells.size()));
      labels_.push_back(normalise_label(trim(cells[*column - 1])));
      continue;
    }
    if (labels_.empty() && cells.size() > 1 && std::ranges::all_of(cells, is_value)) {
      const std::string hint =
          fmt::format("has {0} columns; select one with `target`, from 1 to {0}", cells.size());
      if (options.is_regression) lines.throw_error(hint);
      const bool is_class_file = has_suffix(source, "graph_labels");
      notes_.push_back(fmt::format("{}: {}; {}", source.to_string(), hint,
                                   is_class_file ? "each combination is a class" : "none is used"));
      if (!is_class_file) return;
    }
    const bool is_single_number = cells.size() == 1 && is_number(cells[0]);
    labels_.push_back(
        normalise_label(is_single_number ? cells[0] : strip_quotes(lines.get_line())));
  }
  if (labels_.size() == size()) return;
  lines.throw_error(fmt::format("the file ends after {} labels, but {} has {} graphs",
                                labels_.size(), sources_by_suffix_.at("graph_indicator").get_name(),
                                size()));
}

void TuReader::add_axes(const Source& source, bool is_label_file) {
  AttributeFile& file = attribute_files_.emplace_back(source, axes_.size(), 1, false);
  try {
    LineReader lines(source);
    if (Cells tokens; lines.read_tokens(tokens)) file.column_count = tokens.size();
    if (!validate_value_blocks(file, vertex_locations_.size())) read_attributes(file, {});
    file.is_valid = true;
  } catch (const InputError& error) {
    notes_.push_back(fmt::format("{}; no stage can use this file", error.what()));
  }
  axes_.append_range(make_tu_axes("", file.column_count, is_label_file));
}

void TuReader::add_edge_axes(const Source& source, bool is_label_file) {
  AttributeFile file{source, list_edge_axes(axes_).size(), 1, true};
  try {
    LineReader lines(source);
    if (Cells tokens; lines.read_tokens(tokens)) file.column_count = tokens.size();
    const std::span edge_blocks = get_blocks(sources_by_suffix_.at("A"));
    const size_t edge_count =
        edge_blocks.empty() ? SIZE_MAX
                            : edge_blocks.back().first_record + edge_blocks.back().record_count;
    if (!validate_value_blocks(file, edge_count))
      visit_edge_values(file, {}, [](size_t, size_t, std::span<const double>) {});
  } catch (const InputError& error) {
    notes_.push_back(fmt::format("{}; {} is ignored", error.what(), source.get_name()));
    return;
  }
  axes_.append_range(make_tu_axes(edge_axis_prefix, file.column_count, is_label_file));
  edge_attribute_files_.push_back(std::move(file));
}

std::vector<Graph> TuReader::read(std::span<const size_t> requested_indices) const {
  std::vector<Graph> graphs;
  if (requested_indices.empty()) return graphs;
  graphs.reserve(requested_indices.size());
  std::vector<Graph*> graphs_by_index(size());
  for (const size_t graph_index : requested_indices) {
    graphs_by_index[graph_index] =
        &graphs.emplace_back(vertex_counts_[graph_index], std::vector<Edge>{});
  }
  read_edges(graphs_by_index);
  read_edge_attributes(graphs_by_index);
  const size_t dimension = list_vertex_axes(axes_).size();
  for (Graph& graph : graphs) {
    graph.attributes.dimension = dimension;
    graph.attributes.coordinates.resize(graph.get_vertex_count() * dimension, not_a_number);
  }
  for (const AttributeFile& file : attribute_files_) {
    if (file.is_valid) read_attributes(file, graphs_by_index);
  }
  return graphs;
}

void TuReader::parse_values(const LineReader& lines, std::span<const std::string_view> tokens,
                            std::span<double> values) {
  if (tokens.size() != values.size()) {
    lines.throw_error(fmt::format("this line has {} values, but the first line has {}",
                                  tokens.size(), values.size()));
  }
  for (size_t i = 0; i < values.size(); ++i) values[i] = lines.parse_finite(tokens[i]);
}

// If `graphs` is empty, only validates the file.
void TuReader::read_attributes(const AttributeFile& file, const std::vector<Graph*>& graphs) const {
  Cells tokens;
  DoubleVector values(file.column_count);
  for (const auto& [source, first_vertex, vertex_count] :
       select_vertex_slices(file.source, graphs)) {
    LineReader lines(source);
    const auto throw_line_count_error = [&](const char* comparison) {
      lines.throw_error(fmt::format("the file has {} lines than the {} vertices of {}", comparison,
                                    vertex_locations_.size(),
                                    sources_by_suffix_.at("graph_indicator").get_name()));
    };
    for (const VertexLocation& location :
         std::span(vertex_locations_).subspan(first_vertex, vertex_count)) {
      if (!lines.read_tokens(tokens)) throw_line_count_error("fewer");
      Graph* const graph = graphs.empty() ? nullptr : graphs[location.graph_index];
      if (graphs.empty() || graph != nullptr) parse_values(lines, tokens, values);
      if (graph != nullptr)
        std::ranges::copy(values, &graph->attributes.get_point(location.vertex)[file.first_axis]);
    }
    if (lines.read_tokens(tokens)) throw_line_count_error("more");
  }
}

}  // namespace ballast
