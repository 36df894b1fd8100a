#include <ballast/measure/graph.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ballast {
namespace {

// A stable counting sort: two passes order the edges in linear time.
void sort_by_endpoint(Vertex Edge::* endpoint, size_t vertex_count, const std::vector<Edge>& edges,
                      std::vector<Edge>& sorted) {
  std::vector<size_t> offsets(vertex_count + 1);
  for (const Edge& edge : edges) ++offsets[edge.*endpoint + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (const Edge& edge : edges) sorted[offsets[edge.*endpoint]++] = edge;
}

std::vector<Edge> deduplicate_by_sorting(size_t vertex_count, std::vector<Edge> edges) {
  std::erase_if(edges, [](const Edge& edge) { return edge.low == edge.high; });
  std::vector<Edge> sorted_by_high(edges.size());
  sort_by_endpoint(&Edge::high, vertex_count, edges, sorted_by_high);
  sort_by_endpoint(&Edge::low, vertex_count, sorted_by_high, edges);
  return {edges.begin(), std::unique(edges.begin(), edges.end())};
}

// Sorts and deduplicates `edges` in one pass. For graphs whose adjacency bitmap is no larger than
// their edge list.
std::vector<Edge> deduplicate_with_bitmap(size_t vertex_count, const std::vector<Edge>& edges) {
  const size_t words_per_row = ceil_div(vertex_count, 64);
  std::vector<std::uint64_t> adjacency_bits(vertex_count * words_per_row);
  for (const auto [low, high] : edges)
    adjacency_bits[low * words_per_row + high / 64] |= std::uint64_t{low != high} << high % 64;
  size_t edge_count = 0;
  for (const std::uint64_t word : adjacency_bits) edge_count += std::popcount(word);
  std::vector<Edge> unique_edges(edge_count);
  auto next = unique_edges.begin();
  for (Vertex low = 0; low < vertex_count; ++low) {
    for (Vertex word_index = 0; word_index < words_per_row; ++word_index) {
      for (auto remaining_bits = adjacency_bits[low * words_per_row + word_index];
           remaining_bits != 0; remaining_bits &= remaining_bits - 1)
        *next++ = {low, 64 * word_index + static_cast<Vertex>(std::countr_zero(remaining_bits))};
    }
  }
  return unique_edges;
}

}  // namespace

Graph::Graph(size_t vertex_count, std::vector<Edge> edges)
    : attributes{0, {}, std::vector<double>(vertex_count, 1)} {
  for (Edge& edge : edges) {
    edge = {std::min(edge.low, edge.high), std::max(edge.low, edge.high)};
    if (edge.high >= vertex_count) {
      throw std::out_of_range("edge endpoint " + std::to_string(edge.high) +
                              " is out of range for " + std::to_string(vertex_count) + " vertices");
    }
  }
  const bool is_dense = vertex_count * ceil_div(vertex_count, 64) <= edges.size();
  edges_ = is_dense ? deduplicate_with_bitmap(vertex_count, edges)
                    : deduplicate_by_sorting(vertex_count, std::move(edges));
}

std::vector<size_t> Graph::compute_degrees() const {
  std::vector<size_t> degrees(get_vertex_count());
  for (const Edge& edge : edges_) {
    ++degrees[edge.low];
    ++degrees[edge.high];
  }
  return degrees;
}

}  // namespace ballast
