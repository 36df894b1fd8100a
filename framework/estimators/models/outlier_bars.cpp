#include <ballast/core/threads.hpp>
#include <ballast/estimators/models/outlier_bars.hpp>
#include <ballast/measure/outliers.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Returns the range spanned by the birth and, if it is finite, the death.
ValueRange compute_bar_range(std::span<const double> bar, Kind kind) {
  const double death = bar[1] + (kind == Kind::diagram ? 0 : bar[0]);
  if (!std::isfinite(death)) return {bar[0], bar[0]};
  return {std::min(bar[0], death), std::max(bar[0], death)};
}

ValueRange compute_diagram_range(const Measure& diagram, Kind kind) {
  ValueRange range;
  for (size_t i = 0; i < diagram.size(); ++i) {
    if (diagram.weights[i] == 0) continue;
    const auto [low, high] = compute_bar_range(diagram.get_point(i), kind);
    range = {std::min(range.low, low), std::max(range.high, high)};
  }
  return range;
}

// Returns each row's class or, in regression, the decile of its target.
std::vector<size_t> compute_strata(const TrainingSet& training_set) {
  DoubleVector sorted = training_set.targets;
  std::ranges::sort(sorted);
  std::vector<size_t> strata;
  for (size_t row = 0; row < training_set.size(); ++row) {
    const size_t rank =
        std::ranges::lower_bound(sorted, training_set.targets[row]) - sorted.begin();
    strata.push_back(training_set.class_count > 0 ? training_set.get_class_index(row)
                                                  : 10 * rank / sorted.size());
  }
  return strata;
}

// Whether `rows` contain more than half of a stratum, or depend on `strata` with a likelihood ratio
// above 1000.
bool is_concentrated(std::span<const size_t> rows, std::span<const size_t> strata) {
  std::map<size_t, size_t> counts;
  for (const size_t row : rows) ++counts[strata[row]];
  double log_likelihood_ratio = 0;
  for (const auto& [stratum, count] : counts) {
    const auto stratum_size = static_cast<size_t>(std::ranges::count(strata, stratum));
    if (2 * count > stratum_size) return true;
    log_likelihood_ratio +=
        static_cast<double>(count) * std::log(divide_as_double(count, rows.size()) /
                                              divide_as_double(stratum_size, strata.size()));
  }
  return log_likelihood_ratio > std::log(1000.0) + static_cast<double>(counts.size() - 1) / 2;
}

std::optional<ValueRange> find_bar_limits(std::span<const ValueRange> ranges,
                                          const TrainingSet& training_set) {
  std::vector<size_t> rows = make_iota(ranges.size());
  std::erase_if(rows, [&](size_t row) { return ranges[row].low >= ranges[row].high; });
  if (rows.empty()) return std::nullopt;
  std::ranges::sort(rows, {}, [&](size_t row) { return ranges[row].low; });
  const double centre = ranges[rows[rows.size() / 2]].low;
  const auto get_deviation = [&](size_t row) {
    return std::max(centre - ranges[row].low, ranges[row].high - centre);
  };
  std::ranges::sort(rows, {}, get_deviation);
  for (size_t i = ceil_div(2 * rows.size(), 3); i < rows.size(); ++i) {
    const double limit = get_deviation(rows[i - 1]);
    if (get_deviation(rows[i]) > outlier_gap_ratio * limit &&
        !is_concentrated(std::span(rows).subspan(i), compute_strata(training_set)))
      return ValueRange{centre - 2 * limit, centre + 2 * limit};
  }
  return std::nullopt;
}

}  // namespace

DataTree fit_bar_limits(const TrainingSet& training_set) {
  const DistributedItems& items = training_set.items;
  DataTree limits;
  for (const Channel& channel : items.channels) {
    if (!is_diagram(channel.kind)) continue;
    std::vector<ValueRange> ranges(items.local_items.size());
    parallel_for(ranges.size(), [&](size_t i) {
      ranges[i] = compute_diagram_range(items.local_items[i]->get(channel.name), channel.kind);
    });
    if (const auto range = find_bar_limits(items.communicator.all_gather(ranges), training_set))
      limits.arrays[channel.name] = {DoubleVector{range->low, range->high}};
  }
  return limits;
}

std::optional<Item> drop_outlier_bars(const Item& item, const Channels& channels,
                                      const DataTree& limits) {
  std::optional<Item> filtered;
  for (const Channel& channel : channels) {
    if (!is_diagram(channel.kind) || !limits.arrays.contains(channel.name)) continue;
    const DoubleVector& bounds = limits.get_doubles(channel.name, 2);
    const Measure& diagram = item.get(channel.name);
    Measure inliers{2};
    for (size_t i = 0; i < diagram.size(); ++i) {
      const auto [low, high] = compute_bar_range(diagram.get_point(i), channel.kind);
      if (bounds[0] <= low && high <= bounds[1])
        inliers.add(diagram.get_point(i), diagram.weights[i]);
    }
    if (inliers.size() == diagram.size()) continue;
    if (!filtered) filtered = item;
    filtered->set(channel.name, std::move(inliers));
  }
  return filtered;
}

}  // namespace ballast
