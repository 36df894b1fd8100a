#pragma once

#include <ballast/learning/ridge/kernel_term.hpp>
#include <ballast/learning/ridge/linear_term.hpp>

namespace ballast {

/// Maps an item's `masses`, one per column of a feature matrix, to the raw scores of an Objective.
/// Its const methods are thread-safe.
class RidgeFunction {
 public:
  /// A score is `offset` plus `scale` times that of `solution`. Collective.
  RidgeFunction(size_t class_count, std::span<const BlockKernel> kernels,
                const RidgeSolution& solution, double offset, double scale);
  static RidgeFunction load(const DataTree& tree, size_t class_count, size_t column_count);
  [[nodiscard]] DataTree save() const;

  [[nodiscard]] const Objective& get_objective() const { return objective_; }
  [[nodiscard]] DoubleVector compute_raw_scores(std::span<const float> masses) const;
  /// Has one contribution per entry of `masses`. See KernelTerm for their meaning with a kernel.
  [[nodiscard]] Attribution compute_attribution(std::span<const float> masses,
                                                size_t class_index) const;
  /// The importance of a column is the root mean square of its contributions.
  [[nodiscard]] std::vector<RegionImportance> compute_importances(size_t column_count) const;

  /// Returns the columns that it reads, in increasing order.
  [[nodiscard]] std::vector<size_t> list_columns() const;
  /// Changes column `kept_columns[i]` to i. They must increase, and include `list_columns()`.
  void renumber_columns(std::span<const size_t> kept_columns);

 private:
  explicit RidgeFunction(size_t class_count) : objective_(class_count) {}

  Objective objective_;
  DoubleVector intercepts_;
  double scale_ = 1;  // of the terms, whose coefficients must fit a float
  // No two terms share a column.
  std::vector<LinearTerm> linear_terms_;
  std::vector<KernelTerm> kernel_terms_;
};

}  // namespace ballast
