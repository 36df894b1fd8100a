#pragma once

#include <ballast/core/data_tree.hpp>

#include <functional>
#include <span>

// Assignments in which most rows compete for most columns, so that candidate lists do not help. A
// row or column may stay unmatched at cost 0. Each function returns the column of each row, or
// SIZE_MAX, and polls for stop requests.
namespace ballast::matching {

/// Writes the costs of matching `row` to each column into `costs`.
using RowCostFunction = std::function<void(size_t row, std::span<double> costs)>;

/// The optimal assignment, by shortest augmenting paths in cubic time.
std::vector<size_t> assign_densely(size_t row_count, size_t column_count,
                                   const RowCostFunction& compute_costs);

/// The best assignment in which a later row has an earlier column, by an edit distance in quadratic
/// time.
std::vector<size_t> assign_in_reverse_order(size_t row_count, size_t column_count,
                                            const RowCostFunction& compute_costs);

}  // namespace ballast::matching
