#pragma once

#include <ballast/learning/region_predictor.hpp>
#include <ballast/learning/ridge/kernel_matrix.hpp>
#include <ballast/learning/ridge/ridge_solver.hpp>

namespace ballast {

/// The part of a ridge function that is linear in the standardised masses of some columns.
/// Arguments named `masses`, `contributions` and `importances` are indexed by column.
struct LinearTerm {
  size_t output_count = 0;
  std::vector<size_t> columns;
  std::vector<LinearCoding> codings;
  std::vector<float> coefficients;  ///< columns x outputs, of the codes less their means

  /// Converts the part of `solution` that belongs to the linear `kernel`, and adds its value at the
  /// mean codes to `intercepts`. Collective.
  static LinearTerm from_solution(const BlockKernel& kernel, const RidgeSolution& solution,
                                  DoubleVector& intercepts);
  static LinearTerm load(const DataTree& tree, size_t output_count, size_t column_count);
  [[nodiscard]] DataTree save() const;

  void add_scores(std::span<const float> masses, DoubleVector& scores) const;
  void add_contributions(std::span<const float> masses, size_t output,
                         DoubleVector& contributions) const;
  /// Sets the entries of its columns; `class_index` is an output.
  void fill_importances(std::vector<RegionImportance>& importances) const;
};

}  // namespace ballast
