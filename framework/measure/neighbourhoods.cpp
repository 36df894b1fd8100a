#include <ballast/core/summation.hpp>
#include <ballast/measure/neighbourhoods.hpp>

#include <algorithm>

namespace ballast {

std::vector<double> compute_neighbour_means(const Graph& graph, std::span<const double> values) {
  std::vector<std::vector<double>> neighbour_values(values.size());
  for (const auto [a, b] : graph.get_edges()) {
    neighbour_values[a].push_back(values[b]);
    neighbour_values[b].push_back(values[a]);
  }
  std::vector<double> means(values.begin(), values.end());
  for (size_t v = 0; v < means.size(); ++v) {
    if (neighbour_values[v].empty()) continue;
    // Summed in sorted order, so that the result is bitwise invariant under vertex permutations.
    std::ranges::sort(neighbour_values[v]);
    means[v] = divide_as_double(sum_sequentially(neighbour_values[v]), neighbour_values[v].size());
  }
  return means;
}

std::vector<double> compute_clustering_coefficients(const Graph& graph) {
  // With each edge directed towards its endpoint of higher degree, no vertex has more than sqrt(2 x
  // edges) successors, and each triangle is visited once.
  const std::vector<size_t> degrees = graph.compute_degrees();
  std::vector<std::vector<Vertex>> successors(degrees.size());
  for (auto [a, b] : graph.get_edges()) {
    if (degrees[a] > degrees[b]) std::swap(a, b);
    successors[a].push_back(b);
  }
  std::vector<size_t> triangle_counts(degrees.size());
  std::vector<std::uint8_t> is_successor(degrees.size());
  for (size_t first = 0; first < successors.size(); ++first) {
    for (const Vertex v : successors[first]) is_successor[v] = 1;
    for (const Vertex second : successors[first]) {
      size_t common_count = 0;
      for (const Vertex third : successors[second]) {
        common_count += is_successor[third];
        triangle_counts[third] += is_successor[third];
      }
      triangle_counts[first] += common_count;
      triangle_counts[second] += common_count;
    }
    for (const Vertex v : successors[first]) is_successor[v] = 0;
  }
  std::vector<double> coefficients(degrees.size());
  for (size_t v = 0; v < degrees.size(); ++v) {
    if (degrees[v] > 1)
      coefficients[v] = divide_as_double(2 * triangle_counts[v], degrees[v] * (degrees[v] - 1));
  }
  return coefficients;
}

}  // namespace ballast
