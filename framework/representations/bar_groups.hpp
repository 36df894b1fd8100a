#pragma once

#include <ballast/core/threads.hpp>
#include <ballast/representations/candidate_kd_tree.hpp>
#include <ballast/representations/dense_assignment.hpp>

#include <algorithm>

// The groups of bars that form a Frechet mean; frechet_mean.cpp defines u, v and the cost.
namespace ballast {

struct BarGroup {
  size_t size = 0;
  double midpoint_sum = 0;
  double half_length_sum = 0;

  [[nodiscard]] double get_midpoint() const { return divide_as_double(midpoint_sum, size); }
};

/// The non-empty groups as the columns of an AssignmentSolver. A row is a pair (u, v), and its cost
/// is half the change in the total cost from joining the group instead of starting a new one.
class BarGroupIndex {
 public:
  /// `group_indices` is sorted by midpoint.
  BarGroupIndex(std::span<const BarGroup> groups, std::span<const size_t> group_indices,
                size_t diagram_count)
      : prices_(group_indices.size()),
        max_attractions_(ceil_div(group_indices.size(), block_size)),
        results_(group_indices.size()) {
    for (const size_t index : group_indices) {
      const BarGroup& group = groups[index];
      double& max_attraction = max_attractions_[midpoints_.size() / block_size];
      midpoints_.push_back(group.get_midpoint());
      stiffnesses_.push_back(divide_as_double(group.size, group.size + 1));
      attractions_.push_back(divide_as_double(2 * group.half_length_sum, diagram_count));
      is_complete_.push_back(group.size + 1 == diagram_count);
      max_attraction = std::max(max_attraction, attractions_.back());
    }
  }

  [[nodiscard]] size_t size() const { return prices_.size(); }
  template <class RowOrColumn>
  static double compute_diagonal_cost(const RowOrColumn& /*bar*/) {
    return 0;
  }
  [[nodiscard]] double get_price(size_t index) const { return prices_[index]; }
  void increase_price(size_t index, double increment) { prices_[index] += increment; }

  [[nodiscard]] double compute_cost(const matching::Points::value_type& bar, size_t index) const {
    const double offset = bar.first - midpoints_[index];
    return stiffnesses_[index] * offset * offset - attractions_[index] * bar.second;
  }

  /// Returns the costs of the rows `bars`. The result refers to them and to this index.
  [[nodiscard]] matching::RowCostFunction bind_rows(
      std::span<const matching::Points::value_type> bars) const {
    return [this, bars](size_t row, std::span<double> costs) {
      for (size_t j = 0; j < costs.size(); ++j) costs[j] = compute_cost(bars[row], j);
    };
  }
  /// Whether the group has a bar of every other diagram.
  [[nodiscard]] bool is_complete(size_t index) const { return is_complete_[index]; }

  matching::CandidateList find_cheapest(const matching::Points::value_type& bar, size_t count) {
    throw_if_stop_requested();
    const auto [midpoint, half_length] = bar;
    size_t result_count = 0;
    for (size_t begin = 0; begin < size(); begin += block_size) {
      const size_t end = std::min(begin + block_size, size());
      const double gap = midpoint - std::clamp(midpoint, midpoints_[begin], midpoints_[end - 1]);
      if (gap * gap / 2 >= max_attractions_[begin / block_size] * half_length) continue;
      for (size_t j = begin; j < end; ++j) {
        results_[result_count] = {j, compute_cost(bar, j) + prices_[j]};
        result_count += results_[result_count].cost < 0 ? 1 : 0;
      }
    }
    matching::CandidateList list{.bound = 0};
    if (result_count > count) {
      const auto results = std::span(results_).first(result_count);
      std::ranges::nth_element(results, results.begin() + checked_cast<std::ptrdiff_t>(count), {},
                               &matching::MatchCandidate::cost);
      list.bound = results[count].cost;
    }
    list.candidates.resize(std::min(count, result_count));
    for (size_t i = 0; i < list.candidates.size(); ++i)
      list.candidates[i] = {results_[i].index, compute_cost(bar, results_[i].index)};
    return list;
  }

 private:
  static constexpr size_t block_size = 16;

  DoubleVector midpoints_;
  DoubleVector stiffnesses_;  // The coefficient of the squared offset of the midpoints.
  DoubleVector attractions_;  // The coefficient of -v.
  std::vector<bool> is_complete_;
  DoubleVector prices_;
  DoubleVector max_attractions_;                   // Per block of columns.
  std::vector<matching::MatchCandidate> results_;  // Scratch space, with reduced costs.
};

}  // namespace ballast
