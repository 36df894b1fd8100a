#include <ballast/core/threads.hpp>
#include <ballast/topology/flag_persistence.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

// Persistent cohomology with clearing, apparent pairs and an implicit coboundary matrix, after
// Bauer's Ripser. In the order of FlagComplex, a simplex forms an apparent pair with the cofacet
// given by its first apex. That leaves a few columns to reduce per vertex; the other columns are
// never enumerated.

namespace ballast {
namespace {

using SimplexKey = FlagComplex::SimplexKey;
using Simplex = FlagComplex::Simplex;

void cancel_duplicate_pairs(std::vector<SimplexKey>& keys) {
  std::ranges::sort(keys);
  size_t kept_count = 0;
  for (const SimplexKey key : keys) {
    if (kept_count > 0 && keys[kept_count - 1] == key) {
      --kept_count;
    } else {
      keys[kept_count++] = key;
    }
  }
  keys.resize(kept_count);
}

// A column over Z/2, stored as a radix heap. A key is in the bucket of the highest bit in which it
// differs from the last key popped, so keys far above the final pivot are never compared.
class WorkingCoboundary {
 public:
  void clear() {
    for (std::vector<SimplexKey>& bucket : buckets_) bucket.clear();
    last_popped_ = 0;
  }

  // `keys` must not be less than the last key popped.
  void add(std::span<const SimplexKey> keys) {
    for (const SimplexKey key : keys) buckets_[std::bit_width(key ^ last_popped_)].push_back(key);
  }

  std::optional<SimplexKey> pop_pivot() {
    for (size_t bucket_index = 0; bucket_index < buckets_.size();) {
      std::vector<SimplexKey>& bucket = buckets_[bucket_index];
      if (bucket.empty()) {
        ++bucket_index;
        continue;
      }
      if (bucket_index > 0) {
        last_popped_ = std::ranges::min(bucket);
        add(bucket);
        bucket.clear();
      }
      const bool is_odd = buckets_[0].size() % 2 == 1;
      buckets_[0].clear();
      if (is_odd) return last_popped_;
      bucket_index = 1;
    }
    return std::nullopt;
  }

 private:
  std::array<std::vector<SimplexKey>, 65> buckets_;
  SimplexKey last_popped_ = 0;
};

// Reduces the coboundary matrix of one dimension.
class CoboundaryReduction {
 public:
  CoboundaryReduction(const FlagComplex& complex, size_t dimension)
      : complex_(complex), dimension_(dimension) {}

  // Returns the death rank of the class born at `simplex`, or nullopt if the class is essential.
  // Must be called in decreasing filtration order.
  std::optional<Index> reduce_column(const Simplex& simplex) {
    const size_t edge_count = complex_.get_edges().size();
    working_reduction_column_.assign(1, complex_.encode_simplex(simplex));
    min_key_ = 0;
    // Most classes have short persistence, so cofacets are enumerated only below `rank_limit_`,
    // which doubles as needed.
    for (rank_limit_ = simplex.rank; rank_limit_ < edge_count;
         cancel_duplicate_pairs(working_reduction_column_)) {
      rank_limit_ = static_cast<Index>(std::min(size_t{2} * rank_limit_ + 1, edge_count));
      working_coboundary_.clear();
      for (const SimplexKey key : working_reduction_column_)
        add_coboundary(complex_.decode_simplex(key, dimension_));
      while (const std::optional<SimplexKey> pivot = working_coboundary_.pop_pivot()) {
        min_key_ = *pivot + 1;
        if (eliminate_pivot(*pivot)) continue;
        cancel_duplicate_pairs(working_reduction_column_);
        reduction_matrix_.emplace(*pivot, working_reduction_column_);
        return complex_.decode_simplex(*pivot, dimension_ + 1).rank;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::unordered_set<SimplexKey> get_pivots() const {
    const auto keys = std::views::keys(reduction_matrix_);
    return {keys.begin(), keys.end()};
  }

 private:
  void add_coboundary(const Simplex& simplex) {
    cofacets_.clear();
    complex_.add_cofacets(simplex, min_key_, rank_limit_, cofacets_);
    working_coboundary_.add(cofacets_);
  }

  void add_simplex(const Simplex& simplex) {
    working_reduction_column_.push_back(complex_.encode_simplex(simplex));
    add_coboundary(simplex);
  }

  // Adds the column whose pivot is `pivot`. Returns false if there is none.
  bool eliminate_pivot(SimplexKey pivot) {
    Simplex facet = complex_.decode_simplex(pivot, dimension_ + 1);
    const Vertex apex = facet.vertices[--facet.size];
    if (complex_.find_first_apex(facet) == apex) {
      add_simplex(facet);
      return true;
    }
    const auto found = reduction_matrix_.find(pivot);
    if (found == reduction_matrix_.end()) return false;
    for (const SimplexKey key : found->second)
      add_simplex(complex_.decode_simplex(key, dimension_));
    return true;
  }

  const FlagComplex& complex_;
  size_t dimension_;
  std::unordered_map<SimplexKey, std::vector<SimplexKey>> reduction_matrix_;  // Keyed by pivot.
  std::vector<SimplexKey> working_reduction_column_;
  // The coboundary of the working column from `min_key_` up to `rank_limit_`; it is zero below.
  WorkingCoboundary working_coboundary_;
  SimplexKey min_key_ = 0;
  Index rank_limit_ = 0;
  std::vector<SimplexKey> cofacets_;
};

// Calls `visit`, in decreasing order, on the simplices that are in no apparent pair and extend
// `face` by `remaining_count` of its `apexes`. The apexes of each extension are a subset of
// `apexes`.
template <class Visitor>
void for_each_critical_simplex(const FlagComplex& complex, const Simplex& face,
                               std::span<const Vertex> apexes, size_t remaining_count,
                               const Visitor& visit) {
  // The first apex forms an apparent pair with `face`, and there is no smaller apex to extend it
  // by.
  for (size_t i = apexes.size(); i-- > 1;) {
    const auto is_adjacent = [&](Vertex lower_apex) {
      return complex.get_edge_rank(apexes[i], lower_apex) < face.rank;
    };
    if (remaining_count > 1) {
      std::vector<Vertex> adjacent_apexes;
      std::ranges::copy_if(apexes.first(i), std::back_inserter(adjacent_apexes), is_adjacent);
      for_each_critical_simplex(complex, face.make_cofacet(apexes[i]), adjacent_apexes,
                                remaining_count - 1, visit);
    } else if (std::ranges::none_of(apexes.first(i), is_adjacent)) {
      visit(face.make_cofacet(apexes[i]));
    }
  }
}

// The same enumeration on the adjacency bit matrix of a dense graph.
class CriticalSimplexBitsets {
 public:
  CriticalSimplexBitsets(const FlagComplex& complex, size_t dimension)
      : word_count_(ceil_div(complex.get_vertex_count(), size_t{64})),
        dimension_(dimension),
        adjacency_(complex.get_vertex_count() * word_count_),
        apexes_((dimension + 1) * word_count_) {
    for (const auto [a, b] : complex.get_edges()) flip_edge(a, b);
  }

  // Visits the simplices whose last edge is `edge`. Must be called on all edges, from the last.
  template <class Visitor>
  void for_each(const Simplex& edge, const Visitor& visit) {
    const Vertex a = edge.vertices[0];
    const Vertex b = edge.vertices[1];
    flip_edge(a, b);
    for (size_t i = 0; i < word_count_; ++i) apexes_[i] = get_row(a)[i] & get_row(b)[i];
    extend_face(edge, apexes_.data(), word_count_, visit);
  }

 private:
  using Word = std::uint64_t;

  [[nodiscard]] const Word* get_row(size_t vertex) const {
    return &adjacency_[vertex * word_count_];
  }

  void flip_edge(Vertex a, Vertex b) {
    adjacency_[a * word_count_ + b / 64] ^= Word{1} << b % 64;
    adjacency_[b * word_count_ + a / 64] ^= Word{1} << a % 64;
  }

  // The `apexes` of `face` are in the words before `end`. The next row is scratch space.
  template <class Visitor>
  void extend_face(const Simplex& face, Word* apexes, size_t end, const Visitor& visit) {
    size_t begin = 0;
    while (begin < end && apexes[begin] == 0) ++begin;
    if (begin == end && face.size > dimension_) visit(face);
    if (begin == end || face.size > dimension_) return;
    const size_t first_apex = 64 * begin + std::countr_zero(apexes[begin]);
    Word* const next_apexes = apexes + word_count_;
    for (size_t word = end; word-- > begin;) {
      Word candidates = word == begin ? apexes[word] & (apexes[word] - 1) : apexes[word];
      // A neighbour of `first_apex` gives a simplex that has an apex.
      if (face.size == dimension_) candidates &= ~get_row(first_apex)[word];
      while (candidates != 0) {
        const int bit = 63 - std::countl_zero(candidates);
        candidates ^= Word{1} << bit;
        const auto apex = static_cast<Vertex>(64 * word + bit);
        Word any_apex = next_apexes[word] =
            apexes[word] & get_row(apex)[word] & ((Word{1} << bit) - 1);
        for (size_t i = 0; i < word; ++i) any_apex |= next_apexes[i] = apexes[i] & get_row(apex)[i];
        if ((any_apex == 0) == (face.size == dimension_))
          extend_face(face.make_cofacet(apex), next_apexes, word + 1, visit);
      }
    }
  }

  size_t word_count_;  // Per row.
  size_t dimension_;
  std::vector<Word> adjacency_;  // The edges that precede the current one.
  std::vector<Word> apexes_;     // One row per level of the recursion.
};

}  // namespace

std::vector<Bars> compute_flag_bars(const FlagComplex& complex, std::span<const double> edge_values,
                                    size_t max_dimension) {
  std::vector<Bars> bars(max_dimension + 1);
  std::unordered_set<SimplexKey> cleared_keys;
  UnionFind components(complex.get_vertex_count());
  for (Index rank = 0;
       rank < edge_values.size() && cleared_keys.size() + 1 < complex.get_vertex_count(); ++rank) {
    const auto [a, b] = complex.get_edges()[rank];
    if (components.merge(a, b) == invalid_index) continue;
    add_bar(bars[0], 0, edge_values[rank]);
    cleared_keys.insert(rank);
  }
  bars[0].insert(bars[0].end(), complex.get_vertex_count() - cleared_keys.size(), {0, infinity});

  for (size_t dimension = 1; dimension <= max_dimension; ++dimension) {
    CoboundaryReduction reduction(complex, dimension);
    std::optional<CriticalSimplexBitsets> bitsets;
    if (complex.get_vertex_count() * complex.get_vertex_count() <= 128 * edge_values.size())
      bitsets.emplace(complex, dimension);
    for (auto rank = static_cast<Index>(edge_values.size()); rank-- > 0;) {
      if (rank % 256 == 0) throw_if_stop_requested();
      const auto reduce_simplex = [&](const Simplex& simplex) {
        if (cleared_keys.contains(complex.encode_simplex(simplex))) return;
        const std::optional<Index> death = reduction.reduce_column(simplex);
        add_bar(bars[dimension], edge_values[rank], death ? edge_values[*death] : infinity);
      };
      const Simplex edge = complex.get_edge(rank);
      if (bitsets) {
        bitsets->for_each(edge, reduce_simplex);
      } else if (dimension > 1) {
        for_each_critical_simplex(complex, edge, complex.find_apexes(edge), dimension - 1,
                                  reduce_simplex);
      } else if (complex.find_first_apex(edge) == invalid_index) {
        reduce_simplex(edge);
      }
    }
    cleared_keys = reduction.get_pivots();
  }
  return bars;
}

}  // namespace ballast
