#pragma once

#include <ballast/measure/graph.hpp>
#include <ballast/topology/kernels.hpp>

namespace ballast {

/// Up to this many vertices, the reductions for large sparse graphs cost more than they save.
inline constexpr size_t max_small_graph_size = 512;

/// The quotient of a graph by twins. True twins have the same closed neighbourhood, like the
/// authors of a single paper. False twins have the same open neighbourhood, like the leaves of a
/// hub, and are merged only in a large graph. Functions that are supported on one twin class and
/// sum to 0 are eigenvectors of the normalised Laplacian L. The rest of L is a smaller matrix, with
/// one row per class.
struct TwinQuotient {
  struct TwinClass {
    double size;
    double degree;
    bool is_clique = true;  ///< false for false twins

    [[nodiscard]] double compute_inner_eigenvalue() const {
      if (degree == 0) return 0;
      return is_clique ? 1 + 1 / degree : 1;
    }
  };

  explicit TwinQuotient(const Graph& graph);

  std::vector<Index> class_indices;  ///< The index in `classes` of each vertex.
  std::vector<TwinClass> classes;
  /// I - L restricted to functions that are constant on each class. Its entries are non-negative,
  /// and its eigenvalues lie in [-1, 1]. An isolated vertex has L = 0.
  SparseMatrix adjacency;
};

/// The submatrix on `rows`, which have no entry in any other column.
struct DiagonalBlock {
  std::vector<Index> rows;
  SparseMatrix matrix;
};

/// Returns the connected components of a large `matrix`, with the rows of each in breadth-first
/// order. A small matrix is one block.
std::vector<DiagonalBlock> split_into_blocks(const SparseMatrix& matrix);

DenseMatrix to_dense(const SparseMatrix& matrix);

}  // namespace ballast
