#pragma once

#include <ballast/measure/graph.hpp>
#include <ballast/measure/sorting.hpp>

#include <array>

namespace ballast {

/// A class of higher dimension needs more simplices than a Rips complex may have.
inline constexpr size_t max_homology_dimension = 18;

/// The flag (clique) complex of a graph with totally ordered edges; the rank of an edge is its
/// index in that order. Simplices are not stored: each is identified by a key that packs the rank
/// of its last edge, then its other vertices in decreasing order. Within a dimension, key order is
/// filtration order. If the vertices do not fit, the key holds their index in the combinatorial
/// number system, as a subset of the neighbours of one endpoint of that edge.
class FlagComplex {
 public:
  using SimplexKey = std::uint64_t;

  /// A simplex of dimension >= 1. `vertices` holds the endpoints of its last edge, then the other
  /// vertices in decreasing order.
  struct Simplex {
    Index rank;
    size_t size;
    std::array<Vertex, max_homology_dimension + 2> vertices;

    /// Returns the exclusive upper bound on a vertex that can be appended to `vertices`.
    [[nodiscard]] Vertex get_vertex_bound() const {
      return size > 2 ? vertices[size - 1] : invalid_index;
    }
    [[nodiscard]] Simplex make_cofacet(Vertex vertex) const {
      Simplex cofacet = *this;
      cofacet.vertices[cofacet.size++] = vertex;
      return cofacet;
    }
  };

  /// `edges` must be in filtration order. Only simplices up to `max_dimension` have keys.
  FlagComplex(size_t vertex_count, std::vector<Edge> edges, size_t max_dimension);

  [[nodiscard]] size_t get_vertex_count() const { return vertex_count_; }
  [[nodiscard]] std::span<const Edge> get_edges() const { return edges_; }
  /// Returns true if the keys fit in 64 bits.
  [[nodiscard]] bool has_valid_keys() const;

  [[nodiscard]] Simplex get_edge(Index rank) const {
    return {rank, 2, {edges_[rank].low, edges_[rank].high}};
  }
  [[nodiscard]] SimplexKey encode_simplex(const Simplex& simplex) const;
  [[nodiscard]] Simplex decode_simplex(SimplexKey key, size_t dimension) const;

  /// Returns the rank of the edge between `a` and `b`, or `invalid_index` if there is none.
  [[nodiscard]] Index get_edge_rank(Vertex a, Vertex b) const;

  /// Returns the apexes of `simplex` in increasing order: the vertices below `get_vertex_bound()`
  /// whose edges to `simplex` all precede its last edge.
  [[nodiscard]] std::vector<Vertex> find_apexes(const Simplex& simplex) const;
  /// Returns the smallest apex of `simplex`, or `invalid_index` if there is none.
  [[nodiscard]] Vertex find_first_apex(const Simplex& simplex) const;

  /// Appends to `keys` the keys >= `min_key` of the cofacets of `simplex` with rank < `rank_limit`.
  void add_cofacets(const Simplex& simplex, SimplexKey min_key, Index rank_limit,
                    std::vector<SimplexKey>& keys) const;

 private:
  struct Neighbour {
    Vertex vertex;
    Index rank;
  };

  [[nodiscard]] bool has_subset_keys() const { return !binomials_.empty(); }
  /// Returns the shorter adjacency list of the endpoints of an edge.
  [[nodiscard]] const std::vector<Neighbour>& get_shorter_list(Index rank) const;
  void build_binomials(size_t max_subset_size);

  template <class Visitor>
  void for_each_apex(const Simplex& simplex, Vertex vertex_limit, Index rank_limit,
                     const Visitor& visit) const;

  size_t vertex_count_;
  int vertex_bits_;
  std::vector<Edge> edges_;
  std::vector<Index> rank_matrix_;                       // Edge ranks, if the graph is dense.
  std::vector<std::vector<Neighbour>> adjacency_lists_;  // Otherwise; sorted by vertex.
  int subset_bits_;
  std::vector<std::vector<SimplexKey>> binomials_;  // [k][n]; saturated at 2^subset_bits_.
};

}  // namespace ballast
