#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/formats/text_blocks.hpp>
#include <ballast/measure/graph.hpp>

#include <functional>
#include <map>

namespace ballast {

class LineReader;

struct TuOptions {
  /// The 1-based column of NAME_graph_attributes.txt, or else of NAME_graph_labels.txt.
  std::optional<size_t> target_column;
  bool is_regression = false;
  /// The result of `TuReader::scan_part` for each part; empty to read the files sequentially.
  std::span<const std::string> part_scans;
};

/// Reads a graph dataset in TU Dortmund's text format, whose vertex ids are 1-based and global
/// across graphs. The reader stores two integers per vertex, and no edges.
class TuReader {
 public:
  TuReader(const std::filesystem::path& directory_or_archive, const TuOptions& options);

  /// Scans `part` of each large file; see text_blocks.hpp.
  static std::string scan_part(const std::filesystem::path& directory, ScanPart part);

  [[nodiscard]] size_t size() const { return vertex_counts_.size(); }
  [[nodiscard]] size_t get_vertex_count(size_t graph_index) const {
    return vertex_counts_[graph_index];
  }
  /// Returns the class or regression target of each graph; empty if the dataset has no label file.
  [[nodiscard]] const std::vector<std::string>& get_labels() const { return labels_; }
  /// Returns the names of the vertex attributes (`label`, then `attribute1`, `attribute2`, ...),
  /// and then those of the edge attributes (`edge.label`, `edge.attribute1`, ...).
  [[nodiscard]] const std::vector<std::string>& get_axes() const { return axes_; }
  [[nodiscard]] std::vector<std::filesystem::path> list_files() const;
  /// Returns one message for each unused file or column.
  [[nodiscard]] const StringVector& get_notes() const { return notes_; }

  /// Reads the graphs at `requested_indices` in one pass over the files, without storing the
  /// others. An invalid vertex file gives NaN attributes and a note, because the pipeline may not
  /// use it. An invalid edge file gives a note and no axis.
  [[nodiscard]] std::vector<Graph> read(std::span<const size_t> requested_indices) const;

 private:
  struct VertexLocation {
    std::uint32_t graph_index;
    Vertex vertex;  // the index within that graph
  };
  struct EdgeCounts {
    size_t ascending = 0;
    size_t descending = 0;
    size_t self_loops = 0;
  };
  struct AttributeFile {
    Source source;
    size_t first_axis;
    size_t column_count;
    bool is_valid;
  };
  using EdgeVisitor =
      std::function<void(size_t from_id, size_t to_id, std::span<const double> values)>;

  static void parse_values(const LineReader& lines, std::span<const std::string_view> tokens,
                           std::span<double> values);
  // These members, which use `block_index_`, are in tu_blocks.cpp.
  static bool scan_indicator_block(const Source& source, TextBlock& block);
  static bool scan_value_block(const Source& source, TextBlock& block);
  [[nodiscard]] std::span<const TextBlock> get_blocks(const Source& source) const;
  void validate_edge_blocks();
  bool validate_value_blocks(const AttributeFile& file, size_t expected_record_count);
  [[nodiscard]] std::vector<RecordSlice> select_vertex_slices(
      const Source& source, const std::vector<Graph*>& graphs) const;
  [[nodiscard]] std::vector<RecordSlice> select_edge_slices(
      const std::vector<Graph*>& graphs) const;

  void read_vertex_locations(const Source& indicator);
  void read_labels(const Source& source, const TuOptions& options);
  void add_axes(const Source& source, bool is_label_file);
  static bool scan_edge_block(const Source& source, TextBlock& block);
  void read_edges(const std::vector<Graph*>& graphs) const;
  void add_edge_axes(const Source& source, bool is_label_file);
  void visit_edge_values(const AttributeFile& file, const std::vector<Graph*>& graphs,
                         const EdgeVisitor& visit) const;
  void read_edge_attributes(const std::vector<Graph*>& graphs) const;
  void read_attributes(const AttributeFile& file, const std::vector<Graph*>& graphs) const;
  void check_not_truncated(const std::vector<EdgeCounts>& counts) const;
  [[nodiscard]] double compute_trailing_probability(const std::vector<EdgeCounts>& counts,
                                                    size_t first_trailing_index) const;

  std::map<std::string, Source> sources_by_suffix_;
  TextBlockIndex block_index_;  // the files without an entry are read sequentially
  StringVector notes_;
  std::vector<VertexLocation> vertex_locations_;
  std::vector<Vertex> vertex_counts_;
  std::vector<std::string> labels_;
  std::vector<std::string> axes_;
  std::vector<AttributeFile> attribute_files_;
  std::vector<AttributeFile> edge_attribute_files_;
};

}  // namespace ballast
