#include <ballast/core/threads.hpp>
#include <ballast/representations/dense_assignment.hpp>

#include <algorithm>

namespace ballast::matching {

std::vector<size_t> assign_densely(size_t row_count, size_t column_count,
                                   const RowCostFunction& compute_costs) {
  std::vector<DoubleVector> costs(row_count, DoubleVector(column_count));
  std::vector<size_t> matches(row_count, SIZE_MAX);
  std::vector<size_t> column_rows(column_count, SIZE_MAX);
  DoubleVector prices(column_count);
  // A column of the current search. The first `open_count` have not been settled.
  struct Label {
    size_t column;
    size_t predecessor_row;
    double distance;
  };
  std::vector<Label> labels(column_count);
  std::vector<size_t> predecessor_rows(column_count);
  for (size_t start_row = 0; start_row < row_count; ++start_row) {
    throw_if_stop_requested();
    compute_costs(start_row, costs[start_row]);
    for (size_t j = 0; j < column_count; ++j) labels[j] = {j, SIZE_MAX, infinity};
    size_t open_count = column_count;
    Label path_end{SIZE_MAX, start_row, 0};  // Without a column, its row becomes unmatched.
    size_t row = start_row;
    for (double offset = 0; open_count > 0;) {
      const double* const row_costs = costs[row].data();
      size_t nearest = 0;
      double min_distance = infinity;
      for (size_t k = 0; k < open_count; ++k) {
        Label& label = labels[k];
        const double distance = offset + row_costs[label.column] + prices[label.column];
        label.predecessor_row = distance < label.distance ? row : label.predecessor_row;
        label.distance = std::min(label.distance, distance);
        nearest = label.distance < min_distance ? k : nearest;
        min_distance = std::min(min_distance, label.distance);
      }
      if (min_distance >= path_end.distance) break;
      const Label label = labels[nearest];
      predecessor_rows[label.column] = label.predecessor_row;
      row = column_rows[label.column];
      if (row == SIZE_MAX) {
        path_end = label;
        break;
      }
      std::swap(labels[nearest], labels[--open_count]);
      offset = label.distance - costs[row][label.column] - prices[label.column];
      if (offset < path_end.distance) path_end = {SIZE_MAX, row, offset};
    }
    for (const Label& label : std::span(labels).subspan(open_count))
      prices[label.column] += std::max(0.0, path_end.distance - label.distance);
    size_t column = path_end.column;
    if (column == SIZE_MAX) column = std::exchange(matches[path_end.predecessor_row], SIZE_MAX);
    while (column != SIZE_MAX) {
      column_rows[column] = predecessor_rows[column];
      column = std::exchange(matches[column_rows[column]], column);
    }
  }
  return matches;
}

std::vector<size_t> assign_in_reverse_order(size_t row_count, size_t column_count,
                                            const RowCostFunction& compute_costs) {
  // For the subproblem of the rows from i and the columns up to j: whether row i is matched to
  // column j, unless the subproblem is cheaper without that column.
  constexpr std::uint8_t match_flag = 1;
  constexpr std::uint8_t skip_flag = 2;
  std::vector<std::uint8_t> steps(row_count * column_count);
  DoubleVector row_costs(column_count);
  DoubleVector totals(column_count);
  for (size_t i = row_count; i-- > 0;) {
    throw_if_stop_requested();
    compute_costs(i, row_costs);
    double diagonal_total = 0;
    double left_total = 0;
    for (size_t j = 0; j < column_count; ++j) {
      const double match_total = diagonal_total + row_costs[j];
      diagonal_total = totals[j];
      const double total = std::min(match_total, diagonal_total);
      steps[i * column_count + j] = static_cast<std::uint8_t>(
          (match_total < diagonal_total ? match_flag : 0) | (left_total < total ? skip_flag : 0));
      totals[j] = left_total = std::min(total, left_total);
    }
  }
  std::vector<size_t> matches(row_count, SIZE_MAX);
  for (size_t i = 0, end = column_count; i < row_count; ++i) {
    while (end > 0 && (steps[i * column_count + end - 1] & skip_flag) != 0) --end;
    if (end > 0 && (steps[i * column_count + end - 1] & match_flag) != 0) matches[i] = --end;
  }
  return matches;
}

}  // namespace ballast::matching
