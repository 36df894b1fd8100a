#include <ballast/core/random.hpp>
#include <ballast/topology/twin_quotient.hpp>

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace ballast {
namespace {

struct NeighbourhoodHashes {
  std::uint64_t open;
  std::uint64_t closed;
};

// Hashes each neighbourhood as the sum of random vertex tags. Two different neighbourhoods collide
// with probability 2^-64. No open neighbourhood equals a closed one.
std::vector<NeighbourhoodHashes> hash_neighbourhoods(const Graph& graph) {
  Random random{Seed(0)};
  std::vector<std::uint64_t> tags(graph.get_vertex_count());
  for (std::uint64_t& tag : tags) tag = random.next_uint64();
  std::vector<NeighbourhoodHashes> hashes(tags.size());
  for (const auto [a, b] : graph.get_edges()) {
    hashes[a].open += tags[b];
    hashes[b].open += tags[a];
  }
  for (size_t v = 0; v < tags.size(); ++v) hashes[v].closed = hashes[v].open + tags[v];
  return hashes;
}

}  // namespace

TwinQuotient::TwinQuotient(const Graph& graph) {
  const std::vector<size_t> degrees = graph.compute_degrees();
  const std::vector<NeighbourhoodHashes> hashes = hash_neighbourhoods(graph);
  std::unordered_map<std::uint64_t, Index> hash_to_class(hashes.size());
  std::vector<char> is_representative(hashes.size());
  for (size_t vertex = 0; vertex < hashes.size(); ++vertex) {
    const auto new_index = static_cast<Index>(classes.size());
    Index index = hash_to_class.try_emplace(hashes[vertex].closed, new_index).first->second;
    // A vertex cannot have both a true twin and a false twin.
    if (index == new_index && hashes.size() > max_small_graph_size) {
      index = hash_to_class.try_emplace(hashes[vertex].open, new_index).first->second;
      if (index != new_index) classes[index].is_clique = false;
    }
    if (index == new_index) classes.push_back({0, static_cast<double>(degrees[vertex])});
    is_representative[vertex] = static_cast<char>(index == new_index);
    class_indices.push_back(index);
    ++classes[index].size;
  }

  std::vector<Edge> quotient_edges;
  std::vector<size_t> row_cursors(classes.size() + 1, 1);
  row_cursors.front() = 0;
  for (const auto [a, b] : graph.get_edges()) {
    if ((is_representative[a] & is_representative[b]) == 0) continue;
    quotient_edges.push_back({class_indices[a], class_indices[b]});
    ++row_cursors[class_indices[a] + 1];
    ++row_cursors[class_indices[b] + 1];
  }
  std::partial_sum(row_cursors.begin(), row_cursors.end(), row_cursors.begin());
  adjacency = {row_cursors, std::vector<Index>(row_cursors.back()),
               std::vector<double>(row_cursors.back())};
  const auto append_entry = [&](Index row, Index column, double entry) {
    adjacency.columns[row_cursors[row]] = column;
    adjacency.entries[row_cursors[row]++] = entry;
  };
  std::vector<double> scales;
  for (const auto [size, degree, is_clique] : classes) {
    const auto row = static_cast<Index>(scales.size());
    append_entry(row, row, degree > 0 ? (is_clique ? size - 1 : 0) / degree : 1);
    scales.push_back(degree > 0 ? std::sqrt(size / degree) : 0);
  }
  for (const auto [a, b] : quotient_edges) {
    append_entry(a, b, scales[a] * scales[b]);
    append_entry(b, a, scales[a] * scales[b]);
  }
}

std::vector<DiagonalBlock> split_into_blocks(const SparseMatrix& matrix) {
  if (matrix.size() <= max_small_graph_size) return {{make_iota<Index>(matrix.size()), matrix}};
  std::vector<DiagonalBlock> blocks;
  std::vector<Index> block_rows(matrix.size(), invalid_index);  // the index of a row in its block
  for (Index root = 0; root < matrix.size(); ++root) {
    if (block_rows[root] != invalid_index) continue;
    auto& [rows, block] = blocks.emplace_back(std::vector{root}, SparseMatrix{{0}});
    block_rows[root] = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      for (size_t k = matrix.row_offsets[rows[i]]; k < matrix.row_offsets[rows[i] + 1]; ++k) {
        const Index column = matrix.columns[k];
        if (block_rows[column] == invalid_index) {
          block_rows[column] = static_cast<Index>(rows.size());
          rows.push_back(column);
        }
        block.columns.push_back(block_rows[column]);
        block.entries.push_back(matrix.entries[k]);
      }
      block.row_offsets.push_back(block.columns.size());
    }
  }
  return blocks;
}

DenseMatrix to_dense(const SparseMatrix& matrix) {
  DenseMatrix dense(matrix.size());
  for (size_t row = 0; row < matrix.size(); ++row) {
    for (size_t k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k) {
      dense(row, matrix.columns[k]) = matrix.entries[k];
    }
  }
  return dense;
}

}  // namespace ballast
