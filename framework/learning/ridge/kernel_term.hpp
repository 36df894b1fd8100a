#pragma once

#include <ballast/learning/region_predictor.hpp>
#include <ballast/learning/ridge/ridge_solver.hpp>
#include <ballast/learning/ridge/support_columns.hpp>

namespace ballast {

/// The part of a ridge function that is a weighted sum of kernels between the bins of an item and
/// those of the support rows. Arguments named `masses`, `contributions` and `importances` are
/// indexed by column.
///
/// A kernel is not additive over the columns. Contributions divide the difference from the score of
/// a reference item, which has the median bin of each column. The change of each support row's
/// kernel is shared in proportion to each column's change of the sums on which the kernel depends.
class KernelTerm {
 public:
  /// Converts the part of `solution` that belongs to `kernel`. Collective.
  static KernelTerm from_solution(const BlockKernel& kernel, const RidgeSolution& solution);
  static KernelTerm load(const DataTree& tree, size_t output_count, size_t column_count);
  [[nodiscard]] DataTree save() const;

  void add_scores(std::span<const float> masses, DoubleVector& scores) const;
  /// Returns the score of the reference item.
  double add_contributions(std::span<const float> masses, size_t output,
                           DoubleVector& contributions) const;
  /// Sets the entries of its columns from the contributions for a sample of the support rows;
  /// `class_index` is an output.
  void fill_importances(std::vector<RegionImportance>& importances) const;

  std::vector<size_t> columns;

 private:
  struct Comparison;
  struct Linearisation;
  using Bins = std::vector<std::uint8_t>;

  KernelTerm(std::vector<size_t> column_indices, KernelFunction function, SupportColumns support,
             DoubleVector coefficients);

  [[nodiscard]] size_t get_output_count() const {
    return coefficients_.size() / support_.get_row_count();
  }
  [[nodiscard]] Bins compute_median_bins() const;
  [[nodiscard]] Comparison compare_with_support(const Bins& bins) const;
  [[nodiscard]] Linearisation linearise(const Comparison& item, const Comparison& reference,
                                        size_t output) const;

  KernelFunction function_;
  SupportColumns support_;
  DoubleVector coefficients_;  // support rows x outputs
  std::vector<bool> is_dense_;
  CodedRows support_codes_;
};

}  // namespace ballast
