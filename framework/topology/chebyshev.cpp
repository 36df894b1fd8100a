#include <ballast/core/threads.hpp>
#include <ballast/topology/chebyshev.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Blockwise summation reduces rounding errors.
constexpr size_t rows_per_block = 256;
// Below this, tracking the support costs more than it saves.
constexpr size_t min_tracked_row_count = 512;

}  // namespace

ChebyshevMoments::ChebyshevMoments(const SparseMatrix& matrix, size_t max_order)
    : matrix_(matrix),
      blocked_rows_(make_iota<Index>(matrix.size())),
      products_((max_order + 1) / 2),
      current_(matrix.size()),
      previous_(matrix.size()),
      is_in_support_(matrix.size()) {
  // Each block is sorted by row length, to help branch prediction.
  for (size_t first = 0; first < matrix.size(); first += rows_per_block) {
    std::ranges::stable_sort(
        std::span(blocked_rows_).subspan(first, std::min(rows_per_block, matrix.size() - first)),
        {}, [&](Index row) { return matrix.row_offsets[row + 1] - matrix.row_offsets[row]; });
  }
}

void ChebyshevMoments::apply_step(size_t step, std::span<const Index> rows) {
  products_[step] = {};
  for (size_t first = 0; first < rows.size(); first += rows_per_block) {
    apply_chebyshev_step(matrix_,
                         rows.subspan(first, std::min(rows_per_block, rows.size() - first)),
                         step == 0 ? 1 : 2, current_.data(), previous_.data(), products_[step]);
  }
  current_.swap(previous_);
}

void ChebyshevMoments::apply_steps_to_all_rows(size_t first_step) {
  for (size_t step = first_step; step < products_.size(); ++step) apply_step(step, blocked_rows_);
  std::ranges::fill(current_, PanelRow{});
  std::ranges::fill(previous_, PanelRow{});
}

void ChebyshevMoments::compute_for_rows(size_t begin, size_t end) {
  throw_if_stop_requested();
  std::vector<Index> support;
  for (size_t row = begin; row < end; ++row) {
    current_[row].lanes[row - begin] = 1;
    is_in_support_[row] = true;
    support.push_back(static_cast<Index>(row));
  }
  const size_t max_support_size = matrix_.size() > min_tracked_row_count ? matrix_.size() / 4 : 0;
  size_t step = 0;
  for (size_t next = 0; step < products_.size(); ++step) {
    for (const size_t frontier_end = support.size();
         next < frontier_end && support.size() <= max_support_size; ++next) {
      const size_t row = support[next];
      for (size_t k = matrix_.row_offsets[row]; k < matrix_.row_offsets[row + 1]; ++k) {
        const Index column = matrix_.columns[k];
        if (!is_in_support_[column]) support.push_back(column);
        is_in_support_[column] = true;
      }
    }
    if (support.size() > max_support_size) break;
    apply_step(step, support);
  }
  if (step < products_.size()) apply_steps_to_all_rows(step);
  for (const Index row : support) {
    current_[row] = previous_[row] = {};
    is_in_support_[row] = false;
  }
}

void ChebyshevMoments::compute_for_vectors(std::vector<PanelRow> vectors) {
  throw_if_stop_requested();
  current_ = std::move(vectors);
  apply_steps_to_all_rows(0);
}

double ChebyshevMoments::get_moment(size_t order, size_t lane) const {
  if (order == 0) return 1;
  if (order % 2 == 0) return 2 * products_[order / 2 - 1].squared_norms.lanes[lane] - 1;
  return 2 * products_[order / 2].cross_products.lanes[lane] -
         products_[0].cross_products.lanes[lane];
}

}  // namespace ballast
