#include <ballast/core/threads.hpp>
#include <ballast/topology/flag_cocycles.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <bit>

// Edges are inserted in order, while a basis of H1 cocycles over Z/2 is maintained (annotations,
// after Dey, Fan and Wang). A cocycle is a symmetric bit matrix, of which the nonzero rows are
// stored. One pass over two rows checks it on all triangles of a new edge, and cocycles that vanish
// at both endpoints cost nothing.

namespace ballast {
namespace {

constexpr size_t max_bitset_vertex_count = 16'384;
constexpr size_t max_cocycle_word_count = size_t{1} << 24;

class CocycleBasis {
 public:
  CocycleBasis(size_t vertex_count, Bars& bars)
      : word_count_(ceil_div(vertex_count, size_t{64})),
        adjacency_(vertex_count * word_count_),
        vertex_rows_(vertex_count),
        words_(word_count_),
        apex_words_(word_count_),
        bars_(bars) {}

  [[nodiscard]] bool is_too_large() const { return words_.size() > max_cocycle_word_count; }

  /// Every cocycle is zero on an edge that joins two components.
  void insert_bridge(Vertex a, Vertex b) {
    flip_bit(&adjacency_[a * word_count_], b);
    flip_bit(&adjacency_[b * word_count_], a);
  }

  /// Inserts an edge within a component, and its triangles.
  void insert_edge(Vertex a, Vertex b, double value) {
    const bool has_cocycles = !vertex_rows_[a].empty() || !vertex_rows_[b].empty();
    find_apexes(a, b, has_cocycles ? word_count_ : 1);
    insert_bridge(a, b);
    if (apex_word_count_ == 0) {
      cocycles_.push_back({value});
      flip_edge(static_cast<Index>(cocycles_.size() - 1), a, b);
    } else if (has_cocycles) {
      extend_cocycles(a, b);
      if (!violated_.empty()) remove_violated_cocycles(a, b, value);
    }
  }

  void add_essential_bars() {
    for (const Cocycle& cocycle : cocycles_) {
      if (!cocycle.support.empty()) add_bar(bars_, cocycle.birth, infinity);
    }
  }

 private:
  using Word = std::uint64_t;

  struct Cocycle {
    double birth;
    std::vector<Vertex> support;  // the vertices that have a row; empty after its death
  };
  struct Row {
    Index cocycle;
    Index offset;  // in `words_`, which starts with a row of zeros
  };
  struct ApexWord {
    size_t index;
    Word bits;
  };

  static void flip_bit(Word* row, Vertex vertex) { row[vertex / 64] ^= Word{1} << vertex % 64; }

  // Finds up to `max_count` nonzero words of the common neighbourhood of `a` and `b`.
  void find_apexes(Vertex a, Vertex b, size_t max_count) {
    const Word* first = &adjacency_[a * word_count_];
    const Word* second = &adjacency_[b * word_count_];
    ApexWord* output = apex_words_.data();
    size_t count = 0;
    for (size_t i = 0, end = word_count_; i < end && count < max_count; ++i) {
      const Word bits = first[i] & second[i];
      output[count] = {i, bits};
      count += size_t{bits != 0};
    }
    apex_word_count_ = count;
  }

  [[nodiscard]] auto find_row(Index cocycle, Vertex vertex) {
    return std::ranges::lower_bound(vertex_rows_[vertex], cocycle, {}, &Row::cocycle);
  }

  // Invalidates pointers into `words_`.
  Index get_or_add_row(Index cocycle, Vertex vertex) {
    const auto position = find_row(cocycle, vertex);
    if (position != vertex_rows_[vertex].end() && position->cocycle == cocycle)
      return position->offset;
    if (free_offsets_.empty()) {
      free_offsets_.push_back(checked_cast<Index>(words_.size()));
      words_.resize(words_.size() + word_count_);
    }
    const Index offset = free_offsets_.back();
    free_offsets_.pop_back();
    vertex_rows_[vertex].insert(position, {cocycle, offset});
    cocycles_[cocycle].support.push_back(vertex);
    return offset;
  }

  void flip_edge(Index cocycle, Vertex a, Vertex b) {
    const Index first = get_or_add_row(cocycle, a);
    const Index second = get_or_add_row(cocycle, b);
    flip_bit(&words_[first], b);
    flip_bit(&words_[second], a);
  }

  // Gives each cocycle the value on the edge that makes it vanish on the first triangle, and lists
  // those that do not vanish on all triangles, from the oldest.
  void extend_cocycles(Vertex a, Vertex b) {
    const std::span apexes(apex_words_.data(), apex_word_count_);
    const int first_apex_bit = std::countr_zero(apexes[0].bits);
    const std::span<const Row> first_rows = vertex_rows_[a];
    const std::span<const Row> second_rows = vertex_rows_[b];
    nonzero_.clear();
    for (size_t i = 0, j = 0; i < first_rows.size() || j < second_rows.size();) {
      const Row first_row = i < first_rows.size() ? first_rows[i] : Row{invalid_index, 0};
      const Row second_row = j < second_rows.size() ? second_rows[j] : Row{invalid_index, 0};
      const Index cocycle = std::min(first_row.cocycle, second_row.cocycle);
      const Index has_first = first_row.cocycle == cocycle;
      const Index has_second = second_row.cocycle == cocycle;
      i += has_first;
      j += has_second;
      const Word* first = &words_[size_t{first_row.offset} * has_first];
      const Word* second = &words_[size_t{second_row.offset} * has_second];
      const Word value = (first[apexes[0].index] ^ second[apexes[0].index]) >> first_apex_bit & 1;
      Word violations = 0;
      for (const auto [index, bits] : apexes)
        violations |= (first[index] ^ second[index] ^ (0 - value)) & bits;
      if (value != 0) nonzero_.push_back(cocycle);
      if (violations != 0) violated_.push_back(cocycle);
    }
    for (const Index cocycle : nonzero_) flip_edge(cocycle, a, b);
  }

  // Returns the values of `cocycle` on the triangles of the edge and the apexes in `apexes`.
  Word evaluate_on_triangles(Index cocycle, Vertex a, Vertex b, const ApexWord& apexes) {
    const Index first = get_or_add_row(cocycle, a);
    const Index second = get_or_add_row(cocycle, b);
    const Word value = words_[first + b / 64] >> b % 64 & 1;
    return (words_[first + apexes.index] ^ words_[second + apexes.index] ^ (0 - value)) &
           apexes.bits;
  }

  // By the elder rule, a triangle kills the youngest cocycle that is nonzero on it.
  void remove_violated_cocycles(Vertex a, Vertex b, double value) {
    while (!violated_.empty()) {
      const Index youngest = violated_.back();
      violated_.pop_back();
      for (const ApexWord& apexes : std::span(apex_words_.data(), apex_word_count_)) {
        const Word violations = evaluate_on_triangles(youngest, a, b, apexes);
        if (violations == 0) continue;
        const ApexWord apex{apexes.index, violations & (0 - violations)};
        for (const Index older : violated_) {
          if (evaluate_on_triangles(older, a, b, apex) != 0) add_cocycle(youngest, older);
        }
        add_bar(bars_, cocycles_[youngest].birth, value);
        remove_cocycle(youngest);
        break;
      }
    }
  }

  void add_cocycle(Index source, Index target) {
    for (const Vertex vertex : cocycles_[source].support) {
      const Index target_offset = get_or_add_row(target, vertex);
      const Index source_offset = find_row(source, vertex)->offset;
      for (size_t i = 0, end = word_count_; i < end; ++i)
        words_[target_offset + i] ^= words_[source_offset + i];
    }
  }

  void remove_cocycle(Index cocycle) {
    for (const Vertex vertex : std::exchange(cocycles_[cocycle].support, {})) {
      const auto row = find_row(cocycle, vertex);
      std::fill_n(&words_[row->offset], word_count_, 0);
      free_offsets_.push_back(row->offset);
      vertex_rows_[vertex].erase(row);
    }
  }

  size_t word_count_;  // per row
  std::vector<Word> adjacency_;
  std::vector<Cocycle> cocycles_;              // in order of birth
  std::vector<std::vector<Row>> vertex_rows_;  // each sorted by cocycle
  std::vector<Word> words_;
  std::vector<Index> free_offsets_;
  std::vector<ApexWord> apex_words_;
  size_t apex_word_count_ = 0;
  std::vector<Index> nonzero_;
  std::vector<Index> violated_;
  Bars& bars_;
};

}  // namespace

std::optional<std::vector<Bars>> compute_flag_bars_by_cocycles(
    size_t vertex_count, std::span<const Edge> edges, std::span<const double> edge_values) {
  if (vertex_count > max_bitset_vertex_count) return std::nullopt;
  std::vector<Bars> bars(2);
  CocycleBasis basis(vertex_count, bars[1]);
  UnionFind components(vertex_count);
  size_t component_count = vertex_count;
  for (size_t rank = 0; rank < edges.size(); ++rank) {
    if (rank % 4096 == 0) throw_if_stop_requested();
    if (basis.is_too_large()) return std::nullopt;
    const auto [a, b] = edges[rank];
    if (component_count > 1 && components.merge(a, b) != invalid_index) {
      --component_count;
      add_bar(bars[0], 0, edge_values[rank]);
      basis.insert_bridge(a, b);
    } else {
      basis.insert_edge(a, b, edge_values[rank]);
    }
  }
  bars[0].insert(bars[0].end(), component_count, {0, infinity});
  basis.add_essential_bars();
  return bars;
}

}  // namespace ballast
