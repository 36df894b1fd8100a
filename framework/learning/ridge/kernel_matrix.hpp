#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/ridge/coded_rows.hpp>
#include <ballast/learning/ridge/panel_matrix.hpp>
#include <ballast/learning/ridge/ridge_kernel.hpp>

#include <memory>

// Kernel matrices of a binned feature matrix. Each rank sums over its own columns; the sums are
// integers, so their reduction is exact.
namespace ballast {

/// The non-constant columns of one block that this rank owns.
struct ColumnBlock {
  const BinnedFeatureMatrix* matrix = nullptr;
  std::vector<size_t> columns;
  std::vector<bool> is_dense;
  std::vector<LinearCoding> codings;  ///< empty unless the linear kernel is a candidate

  /// Writes the codes of `columns[index]` at `rows`: those of its LinearCoding for the linear
  /// kernel, else its bins.
  void fill_codes(RidgeKernel kind, size_t index, std::span<const size_t> rows,
                  std::span<std::uint8_t> codes) const;
};

/// Returns a block for each distinct value of `column_blocks`, in increasing order.
std::vector<ColumnBlock> make_column_blocks(const BinnedFeatureMatrix& matrix,
                                            std::span<const size_t> column_blocks,
                                            bool has_linear_kernel);

/// A term of a sum of kernels.
struct BlockKernel {
  const ColumnBlock* block = nullptr;
  KernelFunction function;
};

/// Sums `values` elementwise over the ranks. Every partial sum must be exact.
void all_reduce_exact_sums(const Communicator& communicator, DoubleVector& values);

/// The sums from which the kernels of one kind follow, between `rows` and `support_rows`.
class PairSums {
 public:
  /// Collective.
  PairSums(const ColumnBlock& block, RidgeKernel kind, std::span<const size_t> rows,
           std::span<const size_t> support_rows);

  /// Returns the row-major sums of this rank's entry of `ranges_by_rank`, which index `rows`, with
  /// the first `support_count` support rows. Collective.
  [[nodiscard]] DoubleVector reduce(std::span<const Range> ranges_by_rank,
                                    size_t support_count) const;
  [[nodiscard]] const DoubleVector& get_totals() const { return totals_; }
  [[nodiscard]] const DoubleVector& get_support_totals() const { return support_totals_; }

 private:
  Communicator communicator_;
  PairOperation operation_;
  std::shared_ptr<const CodedRows> codes_;
  std::shared_ptr<const CodedRows> support_codes_;
  DoubleVector totals_;
  DoubleVector support_totals_;
};

/// Has the contract of `PairSums::reduce`.
using ComputeRowsFunction =
    std::function<DoubleVector(std::span<const Range> ranges_by_rank, size_t support_count)>;

/// Returns a function that evaluates the sum of `kernels` between `rows` and `support_rows`.
/// Collective.
ComputeRowsFunction make_kernel_evaluator(const Communicator& communicator,
                                          std::span<const BlockKernel> kernels,
                                          std::span<const size_t> rows,
                                          std::span<const size_t> support_rows);

/// Returns, on all ranks, the upper triangle of a symmetric matrix. Collective.
PanelMatrix gather_symmetric_matrix(const Communicator& communicator, size_t size,
                                    const ComputeRowsFunction& compute_rows);

}  // namespace ballast
