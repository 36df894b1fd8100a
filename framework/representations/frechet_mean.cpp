#include <ballast/core/summation.hpp>
#include <ballast/representations/assignment_solver.hpp>
#include <ballast/representations/bar_groups.hpp>
#include <ballast/representations/frechet_mean.hpp>

#include <algorithm>
#include <cmath>

// A mean of N diagrams corresponds to a partition of their bars into groups, with at most one bar
// of each diagram in a group. With u the midpoint and v the half-length of a bar, a group's bar in
// the mean is (mean of u, sum of v / N), and the group costs
//
//     2 (sum of (u - mean of u)^2 + sum of v^2 - (sum of v)^2 / N).
//
// The search is block coordinate descent: it removes one diagram from the groups, and reinserts it
// by an optimal assignment. Unlike the alternation of Turner et al., each step accounts for the
// displacement of the mean, so it leaves many of that algorithm's local minima.
namespace ballast {
namespace {

constexpr size_t max_frechet_sweep_count = 100;
// The search ends after a sweep that lowers the cost by less than this fraction.
constexpr double frechet_tolerance = 1e-4;
constexpr size_t max_dense_bar_count = 48;
constexpr size_t max_cubic_bar_count = 500;

// These return the column of each of `bars`, or SIZE_MAX for a bar that starts a new group.

std::vector<size_t> assign_bars_optimally(const matching::Points& bars, BarGroupIndex columns) {
  if (bars.size() <= max_dense_bar_count)
    return matching::assign_densely(bars.size(), columns.size(), columns.bind_rows(bars));
  matching::AssignmentSolver solver(bars, std::move(columns));
  solver.solve({});
  std::vector<size_t> matches(bars.size());
  for (size_t i = 0; i < bars.size(); ++i) matches[i] = solver.get_match(i);
  return matches;
}

// With equal births, all bars compete for all groups, and an optimal assignment takes cubic time.
// Among complete groups the costs are a Monge matrix, so it preserves the order of the lengths.
// Only the bars from shortly before the first exception are therefore reassigned.
std::vector<size_t> assign_bars_with_equal_births(const matching::Points& bars,
                                                  const BarGroupIndex& columns, bool is_warm_up) {
  constexpr size_t margin = 16;
  std::vector<size_t> matches =
      matching::assign_in_reverse_order(bars.size(), columns.size(), columns.bind_rows(bars));
  size_t first = 0;
  while (first < bars.size() && matches[first] < columns.size() &&
         columns.is_complete(matches[first]))
    ++first;
  first -= std::min(first, margin);
  if (is_warm_up || bars.size() - first > max_cubic_bar_count) return matches;
  const std::vector<size_t> tail_matches = matching::assign_densely(
      bars.size() - first, first == 0 ? columns.size() : matches[first - 1],
      columns.bind_rows(std::span(bars).subspan(first)));
  matches.resize(first);
  matches.append_range(tail_matches);
  return matches;
}

class BarPartition {
 public:
  explicit BarPartition(Selection<Barcode> barcodes)
      : bars_(barcodes.size()), group_indices_(barcodes.size()) {
    double birth = not_a_number;
    for (size_t d = 0; d < barcodes.size(); ++d) {
      for (const Bar& bar : expand_multiplicities(barcodes[d]->get_finite_bars())) {
        bars_[d].emplace_back(bar.get_midpoint(), bar.get_length() / 2);
        if (std::isnan(birth)) birth = bar.birth;
        has_equal_births_ &= bar.birth == birth;
      }
      // Long bars first, as they would displace the short ones along long augmenting paths.
      std::ranges::stable_sort(bars_[d], std::greater(), &matching::Points::value_type::second);
    }
  }

  // The first sweep builds up the mean of the diagrams that it has inserted.
  void reinsert_diagram(size_t diagram_index, bool is_warm_up) {
    inserted_count_ = std::min(inserted_count_ + 1, bars_.size());
    const matching::Points& bars = bars_[diagram_index];
    std::vector<size_t>& indices = group_indices_[diagram_index];
    for (size_t i = 0; i < indices.size(); ++i) {
      BarGroup& group = groups_[indices[i]];
      group = group.size == 1 ? BarGroup{}
                              : BarGroup{group.size - 1, group.midpoint_sum - bars[i].first,
                                         group.half_length_sum - bars[i].second};
    }
    std::vector<size_t> columns;
    std::vector<size_t> empty_groups;
    DoubleVector midpoints(groups_.size());
    for (size_t g = 0; g < groups_.size(); ++g) {
      (groups_[g].size > 0 ? columns : empty_groups).push_back(g);
      if (groups_[g].size > 0) midpoints[g] = groups_[g].get_midpoint();
    }
    std::ranges::stable_sort(columns, {}, [&](size_t g) { return midpoints[g]; });
    BarGroupIndex column_index(groups_, columns, inserted_count_);
    const std::vector<size_t> matches =
        has_equal_births_ ? assign_bars_with_equal_births(bars, column_index, is_warm_up)
                          : assign_bars_optimally(bars, std::move(column_index));
    indices.resize(bars.size());
    for (size_t i = 0; i < bars.size(); ++i) {
      if (matches[i] < columns.size()) {
        indices[i] = columns[matches[i]];
      } else if (empty_groups.empty()) {
        indices[i] = groups_.size();
        groups_.emplace_back();
      } else {
        indices[i] = empty_groups.back();
        empty_groups.pop_back();
      }
      add_bar_to_group(bars[i], groups_[indices[i]]);
    }
  }

  // Recomputes the sums of the groups, which removes their rounding errors, and returns the squared
  // cost of matching each diagram to the mean.
  DoubleVector update_costs() {
    std::ranges::fill(groups_, BarGroup{});
    for (size_t d = 0; d < bars_.size(); ++d) {
      for (size_t i = 0; i < bars_[d].size(); ++i)
        add_bar_to_group(bars_[d][i], groups_[group_indices_[d][i]]);
    }
    DoubleVector costs;
    for (size_t d = 0; d < bars_.size(); ++d) {
      DoubleVector group_costs;
      for (const BarGroup& group : groups_)
        group_costs.push_back(get_half_length(group) * get_half_length(group));
      for (size_t i = 0; i < bars_[d].size(); ++i) {
        const BarGroup& group = groups_[group_indices_[d][i]];
        const double u = bars_[d][i].first - group.get_midpoint();
        const double v = bars_[d][i].second - get_half_length(group);
        group_costs[group_indices_[d][i]] = u * u + v * v;
      }
      costs.push_back(2 * sum_sequentially(group_costs));
    }
    return costs;
  }

  void append_mean_bars(Measure& diagram) const {
    std::vector<BarGroup> groups = groups_;
    std::ranges::stable_sort(groups, std::greater(), &BarGroup::half_length_sum);
    for (const BarGroup& group : groups) {
      if (group.size == 0) continue;
      const double v = get_half_length(group);
      diagram.add({group.get_midpoint() - v, group.get_midpoint() + v});
    }
  }

 private:
  static void add_bar_to_group(const matching::Points::value_type& bar, BarGroup& group) {
    group = {group.size + 1, group.midpoint_sum + bar.first, group.half_length_sum + bar.second};
  }
  [[nodiscard]] double get_half_length(const BarGroup& group) const {
    return divide_as_double(group.half_length_sum, bars_.size());
  }

  std::vector<matching::Points> bars_;              // Per diagram, as (u, v).
  std::vector<std::vector<size_t>> group_indices_;  // Per diagram; empty until it is inserted.
  std::vector<BarGroup> groups_;
  size_t inserted_count_ = 0;
  bool has_equal_births_ = true;
};

// Infinite bars are optimally matched in the order of their births.
void add_infinite_mean_bars(Selection<Barcode> barcodes, FrechetMeanEstimate& estimate) {
  std::vector<std::vector<Bar>> bars;
  for (const Barcode* barcode : barcodes)
    bars.push_back(expand_multiplicities(barcode->get_infinite_bars()));
  for (size_t i = 0; i < bars.front().size(); ++i) {
    double sum = 0;
    for (const std::vector<Bar>& diagram : bars) sum += diagram.at(i).birth;
    const double birth = divide_as_double(sum, bars.size());
    estimate.diagram.add({birth, infinity});
    for (size_t d = 0; d < bars.size(); ++d)
      estimate.squared_costs[d] += (bars[d][i].birth - birth) * (bars[d][i].birth - birth);
  }
}

}  // namespace

FrechetMeanEstimate estimate_frechet_mean(Selection<Barcode> barcodes, Seed seed) {
  BarPartition partition(barcodes);
  std::vector<size_t> order = make_iota(barcodes.size());
  Random(seed).shuffle(order);
  FrechetMeanEstimate estimate;
  double cost = infinity;
  for (size_t sweep = 0; sweep < max_frechet_sweep_count; ++sweep) {
    const bool is_warm_up = sweep < 2;
    for (const size_t diagram_index : order) partition.reinsert_diagram(diagram_index, is_warm_up);
    estimate.squared_costs = partition.update_costs();
    const double previous_cost = std::exchange(cost, sum_sequentially(estimate.squared_costs));
    if (!is_warm_up && cost >= (1 - frechet_tolerance) * previous_cost) break;
  }
  add_infinite_mean_bars(barcodes, estimate);
  partition.append_mean_bars(estimate.diagram);
  return estimate;
}

size_t choose_frechet_restart_count(Selection<Barcode> barcodes) {
  double max_bar_count = 1;
  for (const Barcode* barcode : barcodes)
    max_bar_count = std::max(max_bar_count, barcode->summaries().at("bars"));
  return static_cast<size_t>(std::clamp(160 / max_bar_count, 1.0, 16.0));
}

}  // namespace ballast
