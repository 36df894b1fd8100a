#include <ballast/measure/vertex_features.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

// The neighbours of each vertex, in compressed sparse rows.
class AdjacencyLists {
 public:
  explicit AdjacencyLists(const Graph& graph)
      : offsets_(graph.compute_degrees()), neighbours_(2 * graph.get_edges().size()) {
    offsets_.push_back(0);
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    for (const auto [a, b] : graph.get_edges()) {
      neighbours_[--offsets_[a]] = b;
      neighbours_[--offsets_[b]] = a;
    }
  }

  [[nodiscard]] std::span<const Vertex> get_neighbours(size_t vertex) const {
    return std::span(neighbours_)
        .subspan(offsets_[vertex], offsets_[vertex + 1] - offsets_[vertex]);
  }

 private:
  std::vector<size_t> offsets_;
  std::vector<Vertex> neighbours_;
};

}  // namespace

std::vector<DoubleVector> propagate_values(const Graph& graph, std::span<const double> values,
                                           std::span<const size_t> hop_counts) {
  std::vector results(hop_counts.size(), DoubleVector(values.size()));
  double max_magnitude = 0;
  for (const double value : values) max_magnitude = std::max(max_magnitude, std::abs(value));
  if (max_magnitude == 0 || hop_counts.empty()) return results;
  // Fixed point makes the sums exact. The exponent leaves room for the largest of them.
  const std::vector<size_t> degrees = graph.compute_degrees();
  const int exponent = 61 - std::bit_width(std::ranges::max(degrees)) - std::ilogb(max_magnitude);
  Int64Vector means;
  means.reserve(values.size());
  for (const double value : values) means.push_back(std::llround(std::ldexp(value, exponent)));
  const size_t max_hop_count = std::ranges::max(hop_counts);
  for (size_t hop = 1; hop <= max_hop_count; ++hop) {
    Int64Vector sums = means;
    for (const auto [a, b] : graph.get_edges()) {
      sums[a] += means[b];
      sums[b] += means[a];
    }
    for (size_t v = 0; v < means.size(); ++v)
      means[v] = sums[v] / static_cast<std::int64_t>(degrees[v] + 1);
    for (size_t i = 0; i < hop_counts.size(); ++i) {
      for (size_t v = 0; hop_counts[i] == hop && v < means.size(); ++v)
        results[i][v] = std::ldexp(static_cast<double>(means[v]), -exponent);
    }
  }
  return results;
}

NeighbourDegrees compute_neighbour_degrees(const Graph& graph) {
  const AdjacencyLists lists(graph);
  const DoubleVector zeros(graph.get_vertex_count());
  NeighbourDegrees result{zeros, zeros, zeros};
  for (size_t v = 0; v < zeros.size(); ++v) {
    const size_t count = lists.get_neighbours(v).size();
    if (count == 0) continue;
    size_t minimum = SIZE_MAX;
    size_t maximum = 0;
    __uint128_t sum = 0;
    __uint128_t square_sum = 0;
    for (const Vertex neighbour : lists.get_neighbours(v)) {
      const size_t degree = lists.get_neighbours(neighbour).size();
      minimum = std::min(minimum, degree);
      maximum = std::max(maximum, degree);
      sum += degree;
      square_sum += static_cast<__uint128_t>(degree) * degree;
    }
    result.minimum[v] = static_cast<double>(minimum);
    result.maximum[v] = static_cast<double>(maximum);
    result.stddev[v] =
        std::sqrt(static_cast<double>(count * square_sum - sum * sum)) / static_cast<double>(count);
  }
  return result;
}

// Peels the vertices in order of their remaining degree. A vertex enters a bucket whenever its
// degree falls, and its earlier entries become stale.
DoubleVector compute_core_numbers(const Graph& graph) {
  const AdjacencyLists lists(graph);
  std::vector<size_t> degrees = graph.compute_degrees();
  std::vector<std::vector<Vertex>> buckets(degrees.empty() ? 0 : std::ranges::max(degrees) + 1);
  for (Vertex v = 0; v < degrees.size(); ++v) buckets[degrees[v]].push_back(v);
  for (size_t core = 0; core < buckets.size(); ++core) {
    while (!buckets[core].empty()) {
      const Vertex vertex = buckets[core].back();
      buckets[core].pop_back();
      if (degrees[vertex] != core) continue;
      for (const Vertex neighbour : lists.get_neighbours(vertex)) {
        if (degrees[neighbour] > core) buckets[--degrees[neighbour]].push_back(neighbour);
      }
    }
  }
  return {degrees.begin(), degrees.end()};
}

DoubleVector compute_component_sizes(const Graph& graph) {
  const AdjacencyLists lists(graph);
  DoubleVector sizes(graph.get_vertex_count());  // 0 until a vertex is visited
  for (Vertex root = 0; root < sizes.size(); ++root) {
    if (sizes[root] > 0) continue;
    std::vector<Vertex> component{root};
    sizes[root] = 1;
    for (size_t i = 0; i < component.size(); ++i) {
      for (const Vertex neighbour : lists.get_neighbours(component[i])) {
        if (sizes[neighbour] == 0) component.push_back(neighbour);
        sizes[neighbour] = 1;
      }
    }
    for (const Vertex vertex : component) sizes[vertex] = static_cast<double>(component.size());
  }
  return sizes;
}

}  // namespace ballast
