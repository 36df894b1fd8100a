#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/parallel/collectives.hpp>
#include <ballast/parallel/progress.hpp>

#include <optional>

// Dense matrices, local or distributed. A function is collective if it takes a communicator or
// depends on rows of other ranks.
namespace ballast {

struct Matrix {
  size_t row_count = 0;
  size_t column_count = 0;
  DoubleVector values;  ///< Row-major.

  [[nodiscard]] double operator()(size_t i, size_t j) const { return values[i * column_count + j]; }
  [[nodiscard]] std::span<const double> get_row(size_t i) const {
    return {values.data() + i * column_count, column_count};
  }
  [[nodiscard]] Array to_array() && { return {std::move(values), column_count}; }
};

/// A matrix whose rows are partitioned into contiguous ranges in rank order.
struct DistributedMatrix {
  Communicator communicator;
  size_t row_count = 0;
  Range local_rows;
  Matrix local_block;  ///< The rows in `local_rows`.

  /// Each rank calls `compute_row` for its `local_rows`. Shorter rows are padded with zeros.
  static DistributedMatrix from_rows(const Communicator& communicator, Range local_rows,
                                     const std::function<DoubleVector(size_t)>& compute_row,
                                     const ProgressCallback& on_progress = {});

  [[nodiscard]] size_t get_column_count() const { return local_block.column_count; }
  /// Returns the row with global index `i`, which must be in `local_rows`.
  [[nodiscard]] std::span<const double> get_row(size_t i) const {
    return local_block.get_row(i - local_rows.begin);
  }

  [[nodiscard]] Matrix all_gather() const;
  /// Returns all rows of `requested_columns`. Each rank may request a different range.
  [[nodiscard]] Matrix fetch_columns(Range requested_columns) const;
  /// Calls `fetch_columns` with an even partition of the columns among the ranks.
  [[nodiscard]] Matrix fetch_local_columns() const {
    return fetch_columns(own_share(communicator, get_column_count()));
  }
  /// Returns the principal submatrix at the increasing `requested_indices`. Each rank may request
  /// different indices.
  [[nodiscard]] Matrix fetch_submatrix(const std::vector<size_t>& requested_indices) const;

  /// Returns the sum of all entries. The summation order does not depend on the rank count.
  [[nodiscard]] double compute_sum() const;
  /// Returns the upper median of the finite positive entries, or nullopt if there are none.
  [[nodiscard]] std::optional<double> compute_positive_median() const;
};

/// Partitions the calls to `compute_row` among the ranks, and returns the whole matrix on every
/// rank.
Matrix compute_replicated_matrix(const Communicator& communicator, size_t row_count,
                                 const std::function<DoubleVector(size_t)>& compute_row,
                                 const ProgressCallback& on_progress = {});

}  // namespace ballast
