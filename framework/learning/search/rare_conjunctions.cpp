#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/search/rare_conjunctions.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace ballast {
namespace {

// Bit a is set if a point is high on axis a.
using AxisMask = std::uint64_t;
constexpr size_t max_mask_size = 64;

constexpr size_t max_conjunction_size = 6;
constexpr size_t max_conjunction_count = 200;
constexpr size_t max_counted_point_count = 500'000;
// Reversing any one side of a conjunction must multiply its point count by this.
constexpr size_t min_count_ratio = 3;

// Otsu's method: returns the cut with the largest variance between the two sides.
double find_otsu_cut(DoubleVector values) {
  values = apply_permutation(values, argsort(values));
  const size_t outlier_count = values.size() / 200;
  const double low = values[outlier_count];
  const double high = values[values.size() - 1 - outlier_count];
  for (double& value : values) value = std::clamp(value, low, high);
  const double mean = divide_as_double(sum_sequentially(values), values.size());
  double sum_below = 0;
  double max_variance = 0;
  double cut = infinity;
  for (size_t count = 1; count < values.size(); ++count) {
    sum_below += values[count - 1] - mean;
    const double variance =
        divide_as_double(sum_below * sum_below, count * (values.size() - count));
    if (values[count - 1] == values[count] || variance <= max_variance) continue;
    max_variance = variance;
    cut = std::midpoint(values[count - 1], values[count]);
  }
  return cut;
}

struct PatternCount {
  AxisMask pattern;
  size_t count;
};

void merge_equal_patterns(std::vector<PatternCount>& patterns) {
  std::ranges::sort(patterns, {}, &PatternCount::pattern);
  std::vector<PatternCount> merged;
  for (const auto [pattern, count] : patterns) {
    if (merged.empty() || merged.back().pattern != pattern) merged.push_back({pattern, 0});
    merged.back().count += count;
  }
  patterns = std::move(merged);
}

// Returns the distinct patterns of the points of all items, or of evenly spaced ones if there are
// many.
std::vector<PatternCount> count_patterns(const DistributedItems& items,
                                         const std::string& channel_name,
                                         const DoubleVector& cuts) {
  size_t point_count = 0;
  for (const Item* item : items.local_items) point_count += item->get(channel_name).size();
  const size_t stride =
      ceil_div(items.communicator.all_reduce_sum(point_count), max_counted_point_count);
  std::vector<PatternCount> patterns;
  for (const Item* item : items.local_items) {
    const Measure& measure = item->get(channel_name);
    for (size_t i = stride - 1; i < measure.size(); i += stride) {
      AxisMask pattern = 0;
      for (size_t axis = 0; const double value : measure.get_point(i)) {
        pattern |= AxisMask{value >= cuts[axis]} << axis;
        ++axis;
      }
      patterns.push_back({pattern, 1});
    }
  }
  merge_equal_patterns(patterns);
  patterns = items.communicator.all_gather(patterns);
  merge_equal_patterns(patterns);
  return patterns;
}

struct Conjunction {
  double count_ratio;
  AxisMask axes;
  size_t sides;  // bit j is set if it is high on the jth of `axes`
};

void keep_rarest_conjunctions(std::vector<Conjunction>& conjunctions) {
  std::ranges::stable_sort(conjunctions, std::greater(), &Conjunction::count_ratio);
  conjunctions.resize(std::min(conjunctions.size(), max_conjunction_count));
}

struct PatternEntry {
  std::uint32_t pattern_index;
  std::uint32_t count;
};

// Entry c counts the points that are high on the jth axis of a set if and only if bit j of c is
// set.
using ContingencyTable = std::array<std::uint32_t, size_t{1} << max_conjunction_size>;

// Builds the contingency table of every set of up to `max_size` axes, depth first.
struct ConjunctionEnumerator {
  std::span<const std::vector<PatternEntry>> high_patterns;  // by axis
  size_t max_size;
  size_t min_count;
  std::vector<Conjunction> conjunctions;

  // `cells` has each pattern's index in `parent`, the table of `axes`, which are below `new_axis`.
  void add_axis(AxisMask axes, size_t new_axis, const std::vector<std::uint8_t>& cells,
                const ContingencyTable& parent) {
    const auto size = static_cast<size_t>(std::popcount(axes)) + 1;
    const size_t new_bit = size_t{1} << (size - 1);
    axes |= AxisMask{1} << new_axis;
    // Consecutive patterns often share a cell. Separate sums let their additions overlap.
    constexpr size_t sum_count = 4;
    std::array<std::array<std::uint32_t, sum_count>, size_t{1} << (max_conjunction_size - 1)>
        sums{};
    for (size_t i = 0; const auto [pattern_index, count] : high_patterns[new_axis])
      sums[cells[pattern_index]][i++ % sum_count] += count;
    ContingencyTable table;
    for (size_t cell = 0; cell < new_bit; ++cell) {
      table[cell + new_bit] = std::reduce(sums[cell].begin(), sums[cell].end());
      table[cell] = parent[cell] - table[cell + new_bit];
    }
    for (size_t cell = 0; size > 1 && cell < 2 * new_bit; ++cell) {
      if (table[cell] < min_count) continue;
      std::uint32_t neighbour_count = table[cell ^ 1];
      for (size_t j = 1; j < size; ++j)
        neighbour_count = std::min(neighbour_count, table[cell ^ size_t{1} << j]);
      if (neighbour_count >= min_count_ratio * table[cell])
        conjunctions.push_back({divide_as_double(neighbour_count, table[cell]), axes, cell});
    }
    if (conjunctions.size() > 10 * max_conjunction_count) keep_rarest_conjunctions(conjunctions);
    if (size == max_size || new_axis + 1 == high_patterns.size()) return;
    std::vector<std::uint8_t> new_cells = cells;
    for (const PatternEntry entry : high_patterns[new_axis])
      new_cells[entry.pattern_index] |= static_cast<std::uint8_t>(new_bit);
    for (size_t axis = new_axis + 1; axis < high_patterns.size(); ++axis)
      add_axis(axes, axis, new_cells, table);
  }
};

// Returns the largest size, up to `max_size`, for which all tables cost at most `operation_budget`.
size_t find_affordable_size(size_t dimension, size_t pattern_count, size_t max_size,
                            double operation_budget) {
  double table_count = 1;
  for (size_t size = 1; size <= max_size; ++size) {
    table_count *= divide_as_double(dimension + 1 - size, size);
    operation_budget -= table_count * static_cast<double>(pattern_count + (size << size));
    if (operation_budget < 0) return size - 1;
  }
  return max_size;
}

}  // namespace

std::vector<Box> propose_rare_conjunctions(const DistributedItems& items, size_t channel_index,
                                           const Measure& sample, size_t max_axis_count,
                                           double operation_budget) {
  const size_t dimension = sample.dimension;
  if (dimension > max_mask_size) return {};
  DoubleVector cuts(dimension);
  parallel_for(dimension,
               [&](size_t axis) { cuts[axis] = find_otsu_cut(extract_column(sample, axis)); });
  const std::vector<PatternCount> patterns =
      count_patterns(items, items.channels[channel_index].name, cuts);
  const size_t max_size = find_affordable_size(
      dimension, patterns.size(), std::min({max_axis_count, max_conjunction_size, dimension}),
      operation_budget);
  if (max_size < 2) return {};
  // A population that can tell the classes apart has about a point per item, or more.
  const size_t min_count = ceil_div(items.communicator.all_reduce_sum(items.local_items.size()), 2);
  std::vector<std::vector<PatternEntry>> high_patterns(dimension);
  ContingencyTable total{};
  for (std::uint32_t i = 0; i < patterns.size(); ++i) {
    const auto count = static_cast<std::uint32_t>(patterns[i].count);
    total[0] += count;
    for (AxisMask bits = patterns[i].pattern; bits != 0; bits &= bits - 1)
      high_patterns[std::countr_zero(bits)].push_back({i, count});
  }
  std::vector<ConjunctionEnumerator> enumerators(dimension, {high_patterns, max_size, min_count});
  parallel_for(dimension, [&](size_t axis) {
    enumerators[axis].add_axis(0, axis, std::vector<std::uint8_t>(patterns.size()), total);
  });
  std::vector<Conjunction> conjunctions;
  for (const ConjunctionEnumerator& enumerator : enumerators)
    conjunctions.append_range(enumerator.conjunctions);
  keep_rarest_conjunctions(conjunctions);

  std::vector<Box> boxes;
  for (const Conjunction& conjunction : conjunctions) {
    std::vector<Interval>& intervals = boxes.emplace_back().intervals;
    for (size_t axis = 0; axis < dimension; ++axis) {
      if ((conjunction.axes >> axis & 1) == 0) continue;
      const bool is_high = (conjunction.sides >> intervals.size() & 1) == 1;
      intervals.push_back(
          {axis, is_high ? cuts[axis] : -infinity, is_high ? infinity : cuts[axis]});
    }
  }
  return boxes;
}

}  // namespace ballast
