#pragma once

#include <ballast/measure/measure.hpp>

#include <compare>

namespace ballast {

using Vertex = std::uint32_t;

struct Edge {
  Vertex low;
  Vertex high;

  auto operator<=>(const Edge&) const = default;
};

/// A simple undirected graph.
class Graph {
 public:
  /// Accepts `edges` in any order and direction. Duplicate edges and self-loops are removed.
  Graph(size_t vertex_count, std::vector<Edge> edges);

  [[nodiscard]] size_t get_vertex_count() const { return attributes.size(); }
  /// Returns the edges in increasing order, each with low < high.
  [[nodiscard]] std::span<const Edge> get_edges() const { return edges_; }
  [[nodiscard]] std::vector<size_t> compute_degrees() const;

  /// One point for each vertex; the dimension may be 0. The channel's axes name its coordinates,
  /// and then those of `edge_attributes`.
  Measure attributes;
  /// One point for each edge, in the order of `get_edges`, or no point if its dimension is 0.
  Measure edge_attributes;

  bool operator==(const Graph&) const = default;

 private:
  std::vector<Edge> edges_;
};

}  // namespace ballast
