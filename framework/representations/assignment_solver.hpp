#pragma once

#include <ballast/representations/candidate_kd_tree.hpp>

#include <algorithm>

namespace ballast::matching {

/// The Hungarian method by shortest augmenting paths, without a dense cost matrix. Each bar (a row)
/// is matched in turn to a column or to the diagonal. A search scans only each row's candidate
/// list, and refreshes the list on reaching its bound, so the result is exact. `ColumnIndex` has
/// the interface of CandidateKdTree.
template <class ColumnIndex>
class AssignmentSolver {
 public:
  static constexpr size_t unassigned = SIZE_MAX;

  AssignmentSolver(const Points& row_bars, ColumnIndex column_index)
      : column_index_(std::move(column_index)), columns_(column_index_.size()) {
    rows_.reserve(row_bars.size());
    for (const auto& bar : row_bars)
      rows_.push_back({bar, column_index_.compute_diagonal_cost(bar)});
  }

  /// Returns the total cost, or nullopt if `budget` is exceeded.
  std::optional<double> solve(const WorkBudget& budget) {
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!find_augmenting_path(row, budget)) return std::nullopt;
      update_prices();
      augment_matching();
    }
    double total_cost = 0;
    for (const Row& row : rows_)
      total_cost += row.match.index == unassigned ? row.diagonal_cost : row.match.cost;
    for (size_t j = 0; j < columns_.size(); ++j)
      total_cost += columns_[j].row == unassigned ? column_index_.compute_diagonal_cost(j) : 0;
    return total_cost;
  }

  /// Returns the column that `solve` matched to `row`, or `unassigned` for the diagonal.
  [[nodiscard]] size_t get_match(size_t row) const { return rows_[row].match.index; }

 private:
  static constexpr size_t min_candidate_count = 24;

  struct Row {
    Points::value_type bar;
    double diagonal_cost = 0;
    MatchCandidate match{unassigned};
    CandidateList candidate_list;
    double offset = 0;  // During a search, distance = offset + reduced cost.
  };
  struct Column {
    size_t row = unassigned;
    // The shortest path to this column in the current search: its length, and the row and cost of
    // its last edge.
    double distance = infinity;
    size_t predecessor_row = unassigned;
    double cost = 0;
  };
  /// A priority queue entry: a matched column, or the bound of a row's candidate list.
  struct Event {
    double distance = 0;
    size_t column = unassigned;
    size_t row = unassigned;
  };
  static constexpr double settled_distance = -infinity;

  void push_event(const Event& event) {
    events_.push_back(event);
    std::ranges::push_heap(events_, std::greater(), &Event::distance);
  }

  // Dijkstra's algorithm from `start_row` to the nearest unmatched column or the diagonal. Returns
  // false if `budget` is exceeded.
  bool find_augmenting_path(size_t start_row, const WorkBudget& budget) {
    path_end_ = {infinity};
    events_.clear();
    relax_edges(start_row);
    while (!events_.empty() && events_[0].distance < path_end_.distance) {
      std::ranges::pop_heap(events_, std::greater(), &Event::distance);
      const Event event = events_.back();
      events_.pop_back();
      if (event.column == unassigned) {
        refresh_candidates(rows_[event.row]);
        relax_edges(event.row);
      } else if (Column& column = columns_[event.column]; column.distance != settled_distance) {
        column.distance = settled_distance;
        settled_events_.push_back(event);
        Row& row = rows_[column.row];
        row.offset = event.distance - compute_reduced_cost(row.match);
        relax_edges(column.row);
      }
      if (work_used_.comparison_count > budget.comparison_count ||
          work_used_.stored_pair_count > budget.stored_pair_count)
        return false;
    }
    return true;
  }

  [[nodiscard]] double compute_reduced_cost(const MatchCandidate& candidate) const {
    return candidate.cost + column_index_.get_price(candidate.index);
  }

  // The candidates that are still within the bound were insufficient, so the new list reserves
  // twice their number.
  void refresh_candidates(Row& row) {
    const size_t within_bound_count =
        std::ranges::count_if(row.candidate_list.candidates, [&](const MatchCandidate& candidate) {
          return compute_reduced_cost(candidate) <= row.candidate_list.bound;
        });
    work_used_.stored_pair_count -= row.candidate_list.candidates.size();
    row.candidate_list =
        column_index_.find_cheapest(row.bar, min_candidate_count + 2 * within_bound_count);
    work_used_.stored_pair_count += row.candidate_list.candidates.size();
  }

  void relax_edges(size_t row_index) {
    const Row& row = rows_[row_index];
    work_used_.comparison_count += row.candidate_list.candidates.size();
    if (row.offset + row.diagonal_cost < path_end_.distance)
      path_end_ = {row.offset + row.diagonal_cost, unassigned, row_index};
    for (const MatchCandidate& candidate : row.candidate_list.candidates) {
      Column& column = columns_[candidate.index];
      const double distance = row.offset + compute_reduced_cost(candidate);
      if (distance >= std::min(column.distance, path_end_.distance)) continue;
      if (column.distance == infinity) visited_columns_.push_back(candidate.index);
      column = {column.row, distance, row_index, candidate.cost};
      if (column.row == unassigned) {
        path_end_ = {distance, candidate.index};
      } else {
        push_event({distance, candidate.index});
      }
    }
    if (const double bound = row.offset + row.candidate_list.bound; bound < path_end_.distance)
      push_event({bound, unassigned, row_index});
  }

  // Restores the invariant that each row's match has its minimum reduced cost.
  void update_prices() {
    for (const Event& event : std::exchange(settled_events_, {}))
      column_index_.increase_price(event.column,
                                   std::max(0.0, path_end_.distance - event.distance));
    for (const size_t column : std::exchange(visited_columns_, {}))
      columns_[column].distance = infinity;
  }

  void augment_matching() {
    size_t free_column = path_end_.column;
    if (free_column == unassigned)
      free_column = std::exchange(rows_[path_end_.row].match, {unassigned}).index;
    while (free_column != unassigned) {
      Column& column = columns_[free_column];
      column.row = column.predecessor_row;
      free_column = std::exchange(rows_[column.row].match, {free_column, column.cost}).index;
    }
  }

  ColumnIndex column_index_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  WorkBudget work_used_{0, 0};
  // State of the current search.
  std::vector<Event> events_;
  std::vector<Event> settled_events_;
  std::vector<size_t> visited_columns_;
  Event path_end_;
};

}  // namespace ballast::matching
