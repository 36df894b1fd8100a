#include <ballast/core/threads.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/delaunay.hpp>
#include <ballast/topology/planar_rips.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

// In the plane, the Rips H1 classes are born at the edges of the relative neighbourhood graph
// (RNG), a subgraph of the Delaunay triangulation. Each face of the RNG is filled at the longest
// edge of its best triangulation (Clemot, Digne and Tierny, arXiv:2502.20215). All lengths here are
// squared.

namespace ballast {
namespace {

// Half-edge 3t + i is the side of triangle t opposite its vertex i, directed anticlockwise.
using HalfEdge = size_t;

HalfEdge get_next(HalfEdge edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

class NeighbourhoodGraph {
 public:
  NeighbourhoodGraph(const Measure& cloud, Triangles triangles)
      : cloud_(cloud),
        triangles_(std::move(triangles)),
        lengths_(3 * triangles_.size()),
        is_in_graph_(lengths_.size()),
        visit_marks_(cloud.size(), SIZE_MAX) {
    for (HalfEdge edge = 0; edge < lengths_.size(); ++edge)
      lengths_[edge] = compute_length(get_source(edge), get_target(edge));
    build_adjacency_lists();
    UnionFind components(cloud.size());
    for (const HalfEdge edge : list_urquhart_edges()) {
      if (components.merge(get_source(edge), get_target(edge)) != invalid_index) {
        tree_edges.push_back(edge);
      } else if (is_lune_empty(edge)) {
        cycle_edges.push_back(edge);
      } else {
        continue;
      }
      is_in_graph_[edge] = true;
      if (!is_on_hull(edge)) is_in_graph_[get_twin(edge)] = true;
    }
  }

  [[nodiscard]] size_t get_triangle_count() const { return triangles_.size(); }
  [[nodiscard]] bool contains(HalfEdge edge) const { return is_in_graph_[edge]; }
  [[nodiscard]] double get_length(HalfEdge edge) const { return lengths_[edge]; }
  [[nodiscard]] Index get_source(HalfEdge edge) const {
    return triangles_[edge / 3].vertices[(edge + 1) % 3];
  }
  /// Returns the triangle across `edge`, or the triangle count if there is none.
  [[nodiscard]] Index get_neighbour(HalfEdge edge) const {
    return triangles_[edge / 3].neighbours[edge % 3];
  }
  /// Returns the graph's next edge along the boundary of the bounded face to the left of `edge`.
  [[nodiscard]] HalfEdge get_next_in_face(HalfEdge edge) const {
    for (edge = get_next(edge); !is_in_graph_[edge];) edge = get_next(get_twin(edge));
    return edge;
  }
  [[nodiscard]] double compute_length(Index a, Index b) const {
    const double x = cloud_.coordinates[size_t{2} * a] - cloud_.coordinates[size_t{2} * b];
    const double y = cloud_.coordinates[size_t{2} * a + 1] - cloud_.coordinates[size_t{2} * b + 1];
    return x * x + y * y;
  }

  // The edges of a minimum spanning tree and the other edges, each by increasing length.
  std::vector<HalfEdge> tree_edges;
  std::vector<HalfEdge> cycle_edges;

 private:
  [[nodiscard]] Index get_target(HalfEdge edge) const { return get_source(get_next(edge)); }
  [[nodiscard]] bool is_on_hull(HalfEdge edge) const {
    return get_neighbour(edge) == triangles_.size();
  }
  [[nodiscard]] HalfEdge get_twin(HalfEdge edge) const {
    const auto& neighbours = triangles_[get_neighbour(edge)].neighbours;
    return size_t{3} * get_neighbour(edge) + size_t{neighbours[1] == edge / 3} +
           2 * size_t{neighbours[2] == edge / 3};
  }

  void build_adjacency_lists() {
    const auto for_each_arc = [&](const auto& visit) {
      for (HalfEdge edge = 0; edge < lengths_.size(); ++edge) {
        visit(get_source(edge), get_target(edge));
        if (is_on_hull(edge)) visit(get_target(edge), get_source(edge));
      }
    };
    offsets_.resize(cloud_.size() + 1);
    for_each_arc([&](Index source, Index /*target*/) { ++offsets_[source]; });
    std::inclusive_scan(offsets_.begin(), offsets_.end(), offsets_.begin());
    neighbours_.resize(offsets_.back());
    for_each_arc([&](Index source, Index target) { neighbours_[--offsets_[source]] = target; });
  }

  // Returns the edges that are not strictly the longest of a triangle, by increasing length.
  [[nodiscard]] std::vector<HalfEdge> list_urquhart_edges() const {
    const auto is_longest = [&](HalfEdge edge) {
      return lengths_[edge] >
             std::max(lengths_[get_next(edge)], lengths_[get_next(get_next(edge))]);
    };
    std::vector<HalfEdge> edges;
    std::vector<double> lengths;
    for (HalfEdge edge = 0; edge < lengths_.size(); ++edge) {
      if (get_neighbour(edge) < edge / 3 || is_longest(edge)) continue;
      if (!is_on_hull(edge) && is_longest(get_twin(edge))) continue;
      edges.push_back(edge);
      lengths.push_back(lengths_[edge]);
    }
    return apply_permutation(edges, argsort(lengths));
  }

  // The points in a disc induce a connected subgraph of the Delaunay triangulation, so a search
  // from one endpoint finds every point that is closer to it than the other endpoint.
  bool is_lune_empty(HalfEdge edge) {
    const Index source = get_source(edge);
    const Index target = get_target(edge);
    queue_.assign(1, source);
    visit_marks_[source] = edge;
    for (size_t position = 0; position < queue_.size(); ++position) {
      const Index vertex = queue_[position];
      for (size_t i = offsets_[vertex]; i < offsets_[vertex + 1]; ++i) {
        const Index neighbour = neighbours_[i];
        if (compute_length(source, neighbour) >= lengths_[edge]) continue;
        if (std::exchange(visit_marks_[neighbour], edge) == edge) continue;
        if (compute_length(target, neighbour) < lengths_[edge]) return false;
        queue_.push_back(neighbour);
      }
    }
    return true;
  }

  const Measure& cloud_;
  Triangles triangles_;
  std::vector<double> lengths_;
  std::vector<bool> is_in_graph_;
  std::vector<size_t> offsets_;
  std::vector<Index> neighbours_;
  std::vector<HalfEdge> visit_marks_;
  std::vector<Index> queue_;
};

// Returns the minimum, over the triangulations of the closed walk `boundary`, of the longest edge.
// It is at most `upper_bound`, the longest Delaunay edge of the face, and at least 3/4 of that.
double compute_fill_length(const NeighbourhoodGraph& graph, std::span<const Index> boundary,
                           double upper_bound, std::vector<double>& table) {
  const double lower_bound = 0.7 * upper_bound;
  const size_t size = boundary.size();
  // Entries (i, j) and (j, i) are the result for the walk from i to j, closed by a chord.
  table.resize(size * size);
  for (size_t i = size - 1; i-- > 0;) {
    if (i % 256 == 255) throw_if_stop_requested();
    for (size_t j = i + 1; j < size; ++j) {
      const double chord = std::max(lower_bound, graph.compute_length(boundary[i], boundary[j]));
      double best = j == i + 1 ? chord : upper_bound;
      for (size_t apex = i + 1; apex < j && best > chord; ++apex)
        best = std::min(best, std::max(table[i * size + apex], table[j * size + apex]));
      table[i * size + j] = table[j * size + i] = std::max(best, chord);
    }
  }
  return table[size - 1];
}

std::optional<Bars> compute_cycle_bars(const NeighbourhoodGraph& graph, size_t point_count) {
  // The node after the triangles is the unbounded face.
  const size_t triangle_count = graph.get_triangle_count();
  UnionFind faces(triangle_count + 1);
  std::vector<double> values(triangle_count + 1);
  for (HalfEdge edge = 0; edge < 3 * triangle_count; ++edge) {
    if (!graph.contains(edge) && graph.get_neighbour(edge) > edge / 3)
      faces.merge(static_cast<Index>(edge / 3), graph.get_neighbour(edge));
  }
  std::vector<HalfEdge> first_edges(triangle_count + 1, SIZE_MAX);
  for (HalfEdge edge = 0; edge < 3 * triangle_count; ++edge) {
    const Index face = faces.find(static_cast<Index>(edge / 3));
    values[face] = std::max(values[face], graph.get_length(edge));
    if (graph.contains(edge)) first_edges[face] = edge;
  }
  values[faces.find(static_cast<Index>(triangle_count))] = infinity;

  // Filling a face takes time cubic in its size. The general method is quadratic in `point_count`,
  // and has a size limit.
  const double max_face_size = point_count > 10'000 ? 8192 : 7 * std::pow(point_count, 2.0 / 3);
  std::vector<Index> boundary;
  std::vector<double> table;
  for (size_t face = 0; face < triangle_count; ++face) {
    if (first_edges[face] == SIZE_MAX || values[face] == infinity) continue;
    boundary.clear();
    for (HalfEdge edge = first_edges[face]; boundary.empty() || edge != first_edges[face];
         edge = graph.get_next_in_face(edge))
      boundary.push_back(graph.get_source(edge));
    if (static_cast<double>(boundary.size()) > max_face_size) return std::nullopt;
    values[face] = compute_fill_length(graph, boundary, values[face], table);
  }

  // By duality, these are the H0 bars of the faces in decreasing order.
  Bars bars;
  for (size_t i = graph.cycle_edges.size(); i-- > 0;) {
    const HalfEdge edge = graph.cycle_edges[i];
    const Index face = faces.merge(static_cast<Index>(edge / 3), graph.get_neighbour(edge),
                                   [&](Index a, Index b) { return values[a] > values[b]; });
    add_bar(bars, std::sqrt(graph.get_length(edge)), std::sqrt(values[face]));
  }
  return bars;
}

}  // namespace

std::optional<std::vector<Bars>> compute_planar_rips_bars(const Measure& cloud) {
  std::vector<Bars> bars(2);
  if (cloud.size() > 0) bars[0].push_back({0, infinity});
  Triangles triangles = cloud.dimension == 2 ? compute_delaunay_2d(cloud) : Triangles{};
  if (triangles.empty()) {  // The points are collinear.
    for (size_t i = 1; i < cloud.size(); ++i)
      add_bar(bars[0], 0,
              std::sqrt(compute_squared_distance(cloud.get_point(i - 1), cloud.get_point(i))));
    return bars;
  }
  const NeighbourhoodGraph graph(cloud, std::move(triangles));
  for (const HalfEdge edge : graph.tree_edges)
    add_bar(bars[0], 0, std::sqrt(graph.get_length(edge)));
  std::optional<Bars> cycle_bars = compute_cycle_bars(graph, cloud.size());
  if (!cycle_bars) return std::nullopt;
  bars[1] = std::move(*cycle_bars);
  return bars;
}

}  // namespace ballast
