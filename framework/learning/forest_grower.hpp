#pragma once

#include <ballast/learning/boosting_problem.hpp>
#include <ballast/learning/column_pool.hpp>
#include <ballast/learning/ensemble.hpp>

namespace ballast {

struct HeldOutLeaf {
  RowIndex row = 0;
  std::uint32_t leaf_index = 0;
};

struct GrownTree {
  ForestTree tree;
  /// The leaves of the validation rows or, if there are none, of the out-of-bag rows.
  std::vector<HeldOutLeaf> held_out_leaves;
};

/// Grows extremely randomised trees that minimise the squared error of the encoded targets, which
/// in classification is the Gini impurity.
class ForestGrower {
 public:
  /// Keeps a reference to `problem`. Each node tries `column_count` columns that vary in it.
  ForestGrower(const BoostingProblem& problem, const EnsembleOptions& options, RowSplit rows,
               size_t column_count, Seed seed);

  /// Grows tree `tree_index` on the columns of `pool`. Thread-safe, and does not communicate.
  [[nodiscard]] GrownTree grow(const ColumnPool& pool, size_t tree_index) const;

 private:
  class Recursion;

  const BoostingProblem& problem_;
  EnsembleOptions options_;
  RowSplit rows_;  // The training rows are sorted by target and weight.
  size_t column_count_;
  Seed seed_;
  std::vector<std::uint32_t> strata_;  // Equal for rows of equal target and weight.
  // Each block of a node takes its random thresholds from a window at a random offset.
  std::vector<std::uint16_t> fractions_;
};

}  // namespace ballast
