#include <ballast/topology/diagram.hpp>
#include <ballast/topology/extended_persistence.hpp>
#include <ballast/topology/index_set.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

// The graph with its vertices reindexed in order of value, and each edge stored at its higher
// endpoint.
class LowerStarFiltration {
 public:
  LowerStarFiltration(const Graph& graph, std::span<const double> values)
      : offsets_(values.size() + 2), lower_neighbours_(graph.get_edges().size()) {
    const std::vector<Index> order = argsort(values);
    const std::vector<Index> ranks = invert_permutation(order);
    for (const Index vertex : order) values_.push_back(values[vertex]);
    for (const auto [a, b] : graph.get_edges()) ++offsets_[std::max(ranks[a], ranks[b]) + 2];
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (const auto [a, b] : graph.get_edges()) {
      lower_neighbours_[offsets_[std::max(ranks[a], ranks[b]) + 1]++] =
          std::min(ranks[a], ranks[b]);
    }
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(values_.size()); }
  [[nodiscard]] double get_value(Index vertex) const { return values_[vertex]; }
  [[nodiscard]] std::span<const Index> get_lower_neighbours(Index vertex) const {
    return {lower_neighbours_.data() + offsets_[vertex],
            lower_neighbours_.data() + offsets_[vertex + 1]};
  }

 private:
  std::vector<double> values_;
  std::vector<size_t> offsets_;
  std::vector<Index> lower_neighbours_;
};

struct SublevelBars {
  Bars branches;
  Bars components;
};

SublevelBars compute_sublevel_bars(const LowerStarFiltration& filtration) {
  SublevelBars bars;
  UnionFind components(filtration.size());
  for (Index vertex = 0; vertex < filtration.size(); ++vertex) {
    for (const Index neighbour : filtration.get_lower_neighbours(vertex)) {
      const Index dying_root = components.merge(vertex, neighbour);
      if (dying_root != invalid_index)
        add_bar(bars.branches, filtration.get_value(dying_root), filtration.get_value(vertex));
    }
  }
  std::vector<Index> max_vertices(filtration.size());
  for (Index vertex = 0; vertex < filtration.size(); ++vertex) {
    max_vertices[components.find(vertex)] = vertex;
  }
  for (Index vertex = 0; vertex < filtration.size(); ++vertex) {
    if (components.find(vertex) != vertex) continue;
    bars.components.push_back(
        {filtration.get_value(vertex), filtration.get_value(max_vertices[vertex])});
  }
  return bars;
}

Bars compute_upward_branches(const Graph& graph, std::span<const double> values) {
  std::vector<double> negated(values.size());
  std::ranges::transform(values, negated.begin(), [](double value) { return -value; });
  Bars bars = compute_sublevel_bars(LowerStarFiltration(graph, negated)).branches;
  for (FiltrationBar& bar : bars) bar = {-bar.death, -bar.birth};
  return bars;
}

// A max-priority queue of vertices, each with a count.
class VertexCountQueue {
 public:
  struct Entry {
    Index vertex;
    size_t count;
  };

  explicit VertexCountQueue(size_t size) : counts_(size), occupied_(size) {}

  [[nodiscard]] bool empty() const { return occupied_.empty(); }

  void add(Index vertex, size_t count) {
    if (counts_[vertex] == 0) occupied_.toggle(vertex);
    counts_[vertex] += count;
  }

  Entry pop_max() {
    const Index vertex = occupied_.find_max();
    occupied_.toggle(vertex);
    return {vertex, std::exchange(counts_[vertex], 0)};
  }

 private:
  std::vector<size_t> counts_;
  IndexSet occupied_;
};

// The number of Ext1 points within [a, b] equals the cycle rank of the subgraph with values in [a,
// b]. The algorithm maintains the merge tree of the superlevel sets of the vertices processed so
// far. For each new vertex it follows a path down the tree from each lower neighbour. Where k paths
// meet, k - 1 cycles have their minimum, and the paths are merged. Each vertex costs one traversal,
// regardless of its degree.
Bars compute_cycle_bars(const LowerStarFiltration& filtration) {
  // Cycles are counted at the first vertex of each value, so equal bars are emitted once, with a
  // multiplicity.
  std::vector<Index> first_equal_vertices(filtration.size());
  for (Index vertex = 1; vertex < filtration.size(); ++vertex) {
    first_equal_vertices[vertex] = filtration.get_value(vertex) == filtration.get_value(vertex - 1)
                                       ? first_equal_vertices[vertex - 1]
                                       : vertex;
  }
  Bars bars;
  std::vector<Index> parents(filtration.size(), invalid_index);
  VertexCountQueue path_counts(filtration.size());
  VertexCountQueue cycle_minima(filtration.size());
  for (Index max_vertex = 0; max_vertex < filtration.size(); ++max_vertex) {
    for (const Index neighbour : filtration.get_lower_neighbours(max_vertex))
      path_counts.add(neighbour, 1);
    for (Index previous = max_vertex; !path_counts.empty();) {
      const auto [vertex, count] = path_counts.pop_max();
      if (count > 1) cycle_minima.add(first_equal_vertices[vertex], count - 1);
      if (!path_counts.empty() && parents[vertex] != invalid_index)
        path_counts.add(parents[vertex], 1);
      parents[std::exchange(previous, vertex)] = vertex;
    }
    if (max_vertex + 1 < filtration.size() &&
        first_equal_vertices[max_vertex + 1] == first_equal_vertices[max_vertex])
      continue;
    while (!cycle_minima.empty()) {
      const auto [min_vertex, count] = cycle_minima.pop_max();
      bars.push_back({filtration.get_value(min_vertex), filtration.get_value(max_vertex),
                      static_cast<double>(count)});
    }
  }
  return bars;
}

}  // namespace

std::vector<Measure> compute_extended_diagrams(const Graph& graph, std::span<const double> values,
                                               std::span<const ExtendedDiagramType> diagram_types,
                                               ZeroLengthBars zero_length_bars) {
  using enum ExtendedDiagramType;
  const auto is_requested = [&](ExtendedDiagramType diagram_type) {
    return std::ranges::contains(diagram_types, diagram_type);
  };
  const LowerStarFiltration filtration(graph, values);
  const SublevelBars sublevel_bars =
      is_requested(ord0) || is_requested(ext0) ? compute_sublevel_bars(filtration) : SublevelBars{};
  std::vector<Measure> diagrams;
  for (const ExtendedDiagramType diagram_type : diagram_types) {
    diagrams.push_back(make_diagram(diagram_type == ord0   ? sublevel_bars.branches
                                    : diagram_type == rel1 ? compute_upward_branches(graph, values)
                                    : diagram_type == ext0 ? sublevel_bars.components
                                                           : compute_cycle_bars(filtration),
                                    0, zero_length_bars));
  }
  return diagrams;
}

// Replacing values by their ranks preserves the pairing, and each rank identifies its vertex.
std::vector<LocatedBars> compute_located_extended_bars(
    const Graph& graph, std::span<const double> values,
    std::span<const ExtendedDiagramType> diagram_types, ZeroLengthBars zero_length_bars) {
  using enum ExtendedDiagramType;
  const std::vector<Index> order = argsort(values);
  const std::vector<Index> ranks = invert_permutation(order);
  const std::vector<Measure> rank_diagrams = compute_extended_diagrams(
      graph, std::vector<double>(ranks.begin(), ranks.end()), diagram_types, ZeroLengthBars::keep);
  std::vector<LocatedBars> bars(diagram_types.size());
  for (size_t p = 0; p < diagram_types.size(); ++p) {
    const bool keeps_zero_length = zero_length_bars == ZeroLengthBars::keep &&
                                   (diagram_types[p] == ext0 || diagram_types[p] == ext1);
    for (size_t i = 0; i < rank_diagrams[p].size(); ++i) {
      const Index low = order[static_cast<size_t>(rank_diagrams[p].get_point(i)[0])];
      const Index high = order[static_cast<size_t>(rank_diagrams[p].get_point(i)[1])];
      const FiltrationBar bar{values[low], values[high], rank_diagrams[p].weights[i]};
      if (keeps_zero_length || !bar.has_zero_length()) bars[p].push_back({bar, {low}, {high}});
    }
  }
  return bars;
}

}  // namespace ballast
