#include <ballast/topology/flag_complex.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace ballast {

FlagComplex::FlagComplex(size_t vertex_count, std::vector<Edge> edges, size_t max_dimension)
    : vertex_count_(vertex_count),
      vertex_bits_(static_cast<int>(std::bit_width(vertex_count))),
      edges_(std::move(edges)),
      subset_bits_(std::min(62, 64 - static_cast<int>(std::bit_width(edges_.size())))) {
  const bool needs_subset_keys = std::cmp_greater((max_dimension - 1) * vertex_bits_, subset_bits_);
  if (!needs_subset_keys &&
      vertex_count * vertex_count <= std::min(64 * edges_.size(), size_t{1} << 28)) {
    rank_matrix_.assign(vertex_count * vertex_count, invalid_index);
    for (Index rank = 0; rank < edges_.size(); ++rank) {
      const auto [a, b] = edges_[rank];
      rank_matrix_[a * vertex_count + b] = rank_matrix_[b * vertex_count + a] = rank;
    }
    return;
  }
  adjacency_lists_.resize(vertex_count);
  for (Index rank = 0; rank < edges_.size(); ++rank) {
    const auto [a, b] = edges_[rank];
    adjacency_lists_[a].push_back({b, rank});
    adjacency_lists_[b].push_back({a, rank});
  }
  for (std::vector<Neighbour>& neighbours : adjacency_lists_)
    std::ranges::sort(neighbours, {}, &Neighbour::vertex);
  if (needs_subset_keys) build_binomials(max_dimension - 1);
}

const std::vector<FlagComplex::Neighbour>& FlagComplex::get_shorter_list(Index rank) const {
  const std::vector<Neighbour>& first = adjacency_lists_[edges_[rank].low];
  const std::vector<Neighbour>& second = adjacency_lists_[edges_[rank].high];
  return first.size() <= second.size() ? first : second;
}

void FlagComplex::build_binomials(size_t max_subset_size) {
  size_t max_degree = 0;
  for (Index rank = 0; rank < edges_.size(); ++rank)
    max_degree = std::max(max_degree, get_shorter_list(rank).size());
  binomials_.assign(max_subset_size + 1, std::vector<SimplexKey>(max_degree + 1));
  std::ranges::fill(binomials_[0], 1);
  for (size_t k = 1; k <= max_subset_size; ++k) {
    for (size_t n = 1; n <= max_degree; ++n) {
      binomials_[k][n] =
          std::min(binomials_[k][n - 1] + binomials_[k - 1][n - 1], SimplexKey{1} << subset_bits_);
    }
  }
}

bool FlagComplex::has_valid_keys() const {
  return std::ranges::all_of(binomials_,
                             [&](const auto& row) { return row.back() >> subset_bits_ == 0; });
}

FlagComplex::SimplexKey FlagComplex::encode_simplex(const Simplex& simplex) const {
  SimplexKey key = simplex.rank;
  if (has_subset_keys() && simplex.size > 2) {
    const std::vector<Neighbour>& neighbours = get_shorter_list(simplex.rank);
    key <<= subset_bits_;
    for (size_t i = 2; i < simplex.size; ++i) {
      const auto position =
          std::ranges::lower_bound(neighbours, simplex.vertices[i], {}, &Neighbour::vertex);
      key += binomials_[simplex.size - i][position - neighbours.begin()];
    }
    return key;
  }
  for (size_t i = 2; i < simplex.size; ++i) key = key << vertex_bits_ | simplex.vertices[i];
  return key;
}

FlagComplex::Simplex FlagComplex::decode_simplex(SimplexKey key, size_t dimension) const {
  if (has_subset_keys() && dimension > 1) {
    Simplex simplex = get_edge(static_cast<Index>(key >> subset_bits_));
    const std::vector<Neighbour>& neighbours = get_shorter_list(simplex.rank);
    key &= (SimplexKey{1} << subset_bits_) - 1;
    for (size_t k = dimension - 1; k > 0; --k) {
      const size_t position =
          std::ranges::upper_bound(binomials_[k], key) - binomials_[k].begin() - 1;
      key -= binomials_[k][position];
      simplex.vertices[simplex.size++] = neighbours[position].vertex;
    }
    return simplex;
  }
  Simplex simplex = get_edge(static_cast<Index>(key >> (vertex_bits_ * (dimension - 1))));
  simplex.size = dimension + 1;
  for (size_t i = dimension; i >= 2; --i, key >>= vertex_bits_) {
    simplex.vertices[i] = static_cast<Vertex>(key & ((SimplexKey{1} << vertex_bits_) - 1));
  }
  return simplex;
}

Index FlagComplex::get_edge_rank(Vertex a, Vertex b) const {
  if (adjacency_lists_.empty()) return rank_matrix_[a * vertex_count_ + b];
  const auto found = std::ranges::lower_bound(adjacency_lists_[a], b, {}, &Neighbour::vertex);
  return found != adjacency_lists_[a].end() && found->vertex == b ? found->rank : invalid_index;
}

// Calls `visit(apex, rank, endpoint_index)` for each vertex < `vertex_limit` whose edges to
// `simplex` all have rank < `rank_limit`, until `visit` returns false. `rank` is that of the last
// of these edges, and `endpoint_index` is the index of its endpoint in `simplex.vertices`.
template <class Visitor>
void FlagComplex::for_each_apex(const Simplex& simplex, Vertex vertex_limit, Index rank_limit,
                                const Visitor& visit) const {
  const auto visit_if_adjacent = [&](Vertex apex, Index first, Index second) {
    Index rank = std::max(first, second);
    if (rank >= rank_limit) return true;
    size_t endpoint_index = first < second ? 1 : 0;
    for (size_t i = 2; i < simplex.size; ++i) {
      const Index other_rank = get_edge_rank(simplex.vertices[i], apex);
      if (other_rank >= rank_limit) return true;
      if (other_rank > rank) rank = other_rank, endpoint_index = i;
    }
    return visit(apex, rank, endpoint_index);
  };
  if (adjacency_lists_.empty()) {
    const Index* first = &rank_matrix_[simplex.vertices[0] * vertex_count_];
    const Index* second = &rank_matrix_[simplex.vertices[1] * vertex_count_];
    const Index* last = &rank_matrix_[simplex.vertices[simplex.size - 1] * vertex_count_];
    const size_t end = std::min<size_t>(vertex_limit, vertex_count_);
    // Adjacency is unpredictable, so it is collected in a mask without branches.
    for (size_t begin = 0; begin < end; begin += 32) {
      std::uint32_t mask = 0;
      for (size_t i = std::min(begin + 32, end); i-- > begin;)
        mask = 2 * mask + std::uint32_t{std::max({first[i], second[i], last[i]}) < rank_limit};
      for (; mask != 0; mask &= mask - 1) {
        const auto apex = static_cast<Vertex>(begin + std::countr_zero(mask));
        if (!visit_if_adjacent(apex, first[apex], second[apex])) return;
      }
    }
    return;
  }
  const std::vector<Neighbour>& first_neighbours = adjacency_lists_[simplex.vertices[0]];
  const std::vector<Neighbour>& second_neighbours = adjacency_lists_[simplex.vertices[1]];
  auto first = first_neighbours.begin();
  for (auto second = second_neighbours.begin();
       first != first_neighbours.end() && first->vertex < vertex_limit; ++first) {
    if (first->rank >= rank_limit) continue;
    while (second != second_neighbours.end() && second->vertex < first->vertex) ++second;
    if (second == second_neighbours.end()) return;
    if (second->vertex == first->vertex &&
        !visit_if_adjacent(first->vertex, first->rank, second->rank))
      return;
  }
}

std::vector<Vertex> FlagComplex::find_apexes(const Simplex& simplex) const {
  std::vector<Vertex> apexes;
  apexes.reserve(std::min<size_t>(vertex_count_, 256));
  for_each_apex(simplex, simplex.get_vertex_bound(), simplex.rank, [&](Vertex apex, Index, size_t) {
    apexes.push_back(apex);
    return true;
  });
  return apexes;
}

Vertex FlagComplex::find_first_apex(const Simplex& simplex) const {
  Vertex first_apex = invalid_index;
  for_each_apex(simplex, simplex.get_vertex_bound(), simplex.rank, [&](Vertex apex, Index, size_t) {
    first_apex = apex;
    return false;
  });
  return first_apex;
}

void FlagComplex::add_cofacets(const Simplex& simplex, SimplexKey min_key, Index rank_limit,
                               std::vector<SimplexKey>& keys) const {
  if (has_subset_keys()) {
    for_each_apex(simplex, invalid_index, rank_limit, [&](Vertex apex, Index rank, size_t) {
      Simplex cofacet = get_edge(std::max(rank, simplex.rank));
      const auto add_vertex = [&](Vertex vertex) {
        if (vertex != cofacet.vertices[0] && vertex != cofacet.vertices[1])
          cofacet.vertices[cofacet.size++] = vertex;
      };
      std::ranges::for_each(std::span(simplex.vertices.data(), simplex.size), add_vertex);
      add_vertex(apex);
      const std::span others(&cofacet.vertices[2], cofacet.size - 2);
      std::ranges::partial_sort(others, others.end(), std::greater{});
      if (const SimplexKey key = encode_simplex(cofacet); key >= min_key) keys.push_back(key);
      return true;
    });
    return;
  }
  // Packs the vertices of a cofacet other than the endpoints of its last edge. That edge is either
  // the last edge of `simplex` or incident to the apex.
  const auto pack_vertices = [&](std::span<const Vertex> vertices, Vertex inserted,
                                 Vertex omitted) {
    SimplexKey key = 0;
    for (const Vertex vertex : vertices) {
      if (inserted != invalid_index && inserted > vertex) {
        key = key << vertex_bits_ | std::exchange(inserted, invalid_index);
      }
      if (vertex != omitted) key = key << vertex_bits_ | vertex;
    }
    return inserted == invalid_index ? key : key << vertex_bits_ | inserted;
  };
  auto sorted = simplex.vertices;
  const std::span descending_vertices(sorted.data(), simplex.size);
  std::ranges::partial_sort(descending_vertices, descending_vertices.end(), std::greater{});
  std::array<SimplexKey, max_homology_dimension + 2> facet_keys{};
  for (size_t i = 0; i < simplex.size; ++i) {
    facet_keys[i] = pack_vertices(descending_vertices, invalid_index, simplex.vertices[i]);
  }
  const std::span other_vertices(&simplex.vertices[2], simplex.size - 2);
  const size_t shift = vertex_bits_ * (simplex.size - 1);
  for_each_apex(
      simplex, invalid_index, rank_limit, [&](Vertex apex, Index rank, size_t endpoint_index) {
        const SimplexKey key = rank > simplex.rank
                                   ? SimplexKey{rank} << shift | facet_keys[endpoint_index]
                                   : SimplexKey{simplex.rank} << shift |
                                         pack_vertices(other_vertices, apex, invalid_index);
        if (key >= min_key) keys.push_back(key);
        return true;
      });
}

}  // namespace ballast
