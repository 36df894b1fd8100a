#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/search/binned_points.hpp>
#include <ballast/learning/search/column_products.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/grid_lines.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace ballast {
namespace {

// `make_grid_lines` may add half as many for outliers.
constexpr size_t search_line_count = 64;
static_assert(search_line_count * 3 / 2 < BinnedPoints::max_bin_count);

constexpr size_t points_per_word = 64;

// Calls `visit` with the index of each set bit of `words`, in increasing order.
template <class Visit>
void visit_set_bits(std::span<const std::uint64_t> words, const Visit& visit) {
  for (size_t w = 0; w < words.size(); ++w) {
    for (std::uint64_t bits = words[w]; bits != 0; bits &= bits - 1)
      visit(w * points_per_word + static_cast<size_t>(std::countr_zero(bits)));
  }
}

// Branchless binary search in `lines`, which is padded with NaN to `max_bin_count` entries.
std::uint8_t find_bin(const double* lines, double value) {
  size_t bin = 0;
  for (size_t step = BinnedPoints::max_bin_count / 2; step > 0; step /= 2)
    bin += static_cast<size_t>(lines[bin + step - 1] <= value) * step;
  return static_cast<std::uint8_t>(bin);
}

// Returns the index in its measure of the point that is stored at `position`. The points of a
// diagram are sorted; interleaving them avoids consecutive updates of one histogram bin, which
// stall.
size_t get_point_index(size_t position, size_t point_count) {
  constexpr size_t way_count = 8;
  const size_t way_size = point_count / way_count;
  return position < way_count * way_size ? position % way_count * way_size + position / way_count
                                         : position;
}

}  // namespace

BinnedPoints::BinnedPoints(const DistributedItems& items, size_t channel_index,
                           const Measure& sample)
    : items_(items),
      channel_index_(channel_index),
      local_range_(compute_global_range(items.communicator, items.local_items.size())),
      lines_(sample.dimension),
      offsets_{0} {
  const size_t dimension = sample.dimension;
  DoubleVector padded_lines(dimension * max_bin_count, not_a_number);
  parallel_for(dimension, [&](size_t axis) {
    const DoubleVector values = extract_column(sample, axis);
    const DoubleVector sorted_values = apply_permutation(values, argsort(values));
    lines_[axis] =
        make_grid_lines(sorted_values, find_inlier_range(sorted_values), search_line_count);
    std::ranges::copy(lines_[axis], &padded_lines[axis * max_bin_count]);
  });
  for (size_t axis = 0; axis < dimension; ++axis) {
    if (!lines_[axis].empty()) varying_axes_.push_back(axis);
  }
  const std::string& name = items.channels[channel_index].name;
  for (const Item* item : items.local_items)
    offsets_.push_back(offsets_.back() + item->get(name).size());
  total_point_count_ = items.communicator.all_reduce_sum(offsets_.back());
  rows_.resize(offsets_.back() * dimension);
  columns_.resize(rows_.size() + points_per_word);
  parallel_for(items.local_items.size(), [&](size_t item) {
    const Measure& measure = items.local_items[item]->get(name);
    const size_t point_count = measure.size();
    const double* const coordinates = measure.coordinates.data();
    const double* const lines = padded_lines.data();
    std::uint8_t* const rows = rows_.data() + offsets_[item] * dimension;
    std::uint8_t* const columns = columns_.data() + offsets_[item] * dimension;
    for (size_t i = 0; i < point_count; ++i) {
      const double* const point = coordinates + get_point_index(i, point_count) * dimension;
      for (size_t axis = 0; axis < dimension; ++axis) {
        rows[i * dimension + axis] = columns[axis * point_count + i] =
            find_bin(lines + axis * max_bin_count, point[axis]);
      }
    }
  });
}

BinnedPoints::Weights BinnedPoints::make_weights(Weighting weighting) const {
  const Channel& channel = items_.channels[channel_index_];
  Weights weights{weighting, std::vector<float>(offsets_.back())};
  DoubleVector total_masses(local_range_.size());
  DoubleVector point_masses(local_range_.size());
  parallel_for(local_range_.size(), [&](size_t item) {
    const DoubleVector values =
        apply_weighting(items_.local_items[item]->get(channel.name), channel.kind, weighting);
    for (size_t i = 0; i < values.size(); ++i)
      weights.values[offsets_[item] + i] =
          static_cast<float>(values[get_point_index(i, values.size())]);
    total_masses[item] = sum_sequentially(values);
    point_masses[item] = divide_as_double(total_masses[item], std::max<size_t>(values.size(), 1));
  });
  const auto compute_mean = [&](const DoubleVector& local_values) {
    const DoubleVector values = items_.communicator.all_gather(local_values);
    return divide_as_double(sum_sequentially(values), values.size());
  };
  weights.scale = {compute_mean(point_masses), compute_mean(total_masses)};
  return weights;
}

BinRange BinnedPoints::get_range(const GridBox& box, size_t axis) const {
  const auto range = std::ranges::find(box, axis, &BinRange::axis);
  return range != box.end() ? *range : BinRange{axis, 0, get_bin_count(axis)};
}

GridBox BinnedPoints::replace_range(GridBox box, BinRange range) const {
  std::erase_if(box, [&](const BinRange& other) { return other.axis == range.axis; });
  if (count_sides(range) > 0) box.insert(std::ranges::lower_bound(box, range), range);
  return box;
}

size_t BinnedPoints::count_sides(BinRange range) const {
  return (range.begin > 0 ? 1 : 0) + (range.end < get_bin_count(range.axis) ? 1 : 0);
}

size_t BinnedPoints::count_sides(const GridBox& box) const {
  size_t count = 0;
  for (const BinRange range : box) count += count_sides(range);
  return count;
}

Region BinnedPoints::to_region(const GridBox& box, Weighting weighting) const {
  Box shape;
  for (const auto [axis, begin, end] : box) {
    shape.intervals.push_back({axis, begin > 0 ? lines_[axis][begin - 1] : -infinity,
                               end < get_bin_count(axis) ? lines_[axis][end - 1] : infinity});
  }
  return {channel_index_, std::move(shape), weighting};
}

std::optional<GridBox> BinnedPoints::snap_to_grid(const Region& region) const {
  const auto* shape = std::get_if<Box>(&region.shape);
  if (shape == nullptr) return std::nullopt;
  GridBox box;
  for (const auto [axis, low, high] : shape->intervals) {
    if (low == infinity) return std::nullopt;
    const DoubleVector& lines = lines_[axis];
    const size_t begin = std::ranges::upper_bound(lines, low) - lines.begin();
    const size_t last = std::ranges::lower_bound(lines, high) - lines.begin();
    box = replace_range(std::move(box), {axis, begin, std::max(begin, last) + 1});
  }
  return box;
}

// A point inside `box` enters the histogram of every axis. If `can_widen`, a point that is outside
// on exactly one axis enters that axis's.
template <class Value, class GetWeight>
void BinnedPoints::fill_histograms(const GridBox& box, size_t item, bool can_widen,
                                   const GetWeight& get_weight, Value* histograms) const {
  constexpr size_t block_size = 2048;
  const size_t dimension = get_dimension();
  const size_t point_count = offsets_[item + 1] - offsets_[item];
  using Bitset = std::array<std::uint64_t, block_size / points_per_word>;
  for (size_t first = 0; first < point_count; first += block_size) {
    const size_t count = std::min(block_size, point_count - first);
    const size_t word_count = ceil_div(count, points_per_word);
    Bitset is_inside;
    Bitset is_adjacent{};
    Bitset is_in_range;
    is_inside.fill(UINT64_MAX);
    is_inside[word_count - 1] >>= word_count * points_per_word - count;
    for (const auto [axis, begin, end] : box) {
      mark_bins_in_range(&columns_[offsets_[item] * dimension + axis * point_count + first], begin,
                         end, std::span(is_in_range).first(word_count));
      for (size_t w = 0; w < word_count; ++w) {
        is_adjacent[w] = (is_adjacent[w] & is_in_range[w]) | (is_inside[w] & ~is_in_range[w]);
        is_inside[w] &= is_in_range[w];
      }
    }
    const size_t offset = offsets_[item] + first;
    const std::uint8_t* const rows = &rows_[offset * dimension];
    visit_set_bits(std::span(is_inside).first(word_count), [&](size_t i) {
      const Value weight = get_weight(offset + i);
      const std::uint8_t* const bins = rows + i * dimension;
#pragma GCC unroll 4
      for (size_t axis = 0; axis < dimension; ++axis)
        histograms[axis * max_bin_count + bins[axis]] += weight;
    });
    visit_set_bits(std::span(is_adjacent).first(can_widen ? word_count : 0), [&](size_t i) {
      const std::uint8_t* const bins = rows + i * dimension;
      size_t axis = 0;
      for (const BinRange& range : box)
        axis += bins[range.axis] - range.begin >= range.end - range.begin ? range.axis : 0;
      histograms[axis * max_bin_count + bins[axis]] += get_weight(offset + i);
    });
  }
}

CandidateColumns BinnedPoints::compute_features(std::span<const BoxNeighbours> batch,
                                                bool can_widen, const Weights& weights,
                                                const DoubleVector& item_weights) const {
  size_t column_count = 0;
  for (const BoxNeighbours& neighbours : batch) column_count += neighbours.ranges.size();
  std::vector<float> features(local_range_.size() * column_count);
  const size_t grain_size = ceil_div(local_range_.size() + 1, 8 * get_thread_count());
  parallel_for_ranges(local_range_.size(), grain_size, [&](size_t begin, size_t end) {
    std::vector<float> histograms(get_dimension() * max_bin_count);
    DoubleVector cumulative(histograms.size());
    for (size_t item = begin; item < end; ++item) {
      if (item_weights[local_range_.begin + item] == 0) continue;
      const std::span row(features.data() + item * column_count, column_count);
      for (float* mass = row.data(); const auto& [box, ranges] : batch) {
        std::ranges::fill(histograms, 0);
        fill_histograms(
            box, item, can_widen, [&](size_t point) { return weights.values[point]; },
            histograms.data());
        for (const size_t axis : varying_axes_) {
          double sum = 0;
          for (size_t i = axis * max_bin_count, last = i + get_bin_count(axis); i < last; ++i)
            cumulative[i + 1] = sum += histograms[i];
        }
        for (const BinRange& range : ranges) {
          const double* const sums = &cumulative[range.axis * max_bin_count];
          *mass++ = static_cast<float>(sums[range.end] - sums[range.begin]);
        }
      }
      for (float& value : row) value = transform_mass(value);
    }
  });
  return CandidateColumns::from_rows(items_.communicator, std::move(features), column_count);
}

CandidateColumns BinnedPoints::compute_subset_features(const GridBox& box, const Weights& weights,
                                                       const DoubleVector& item_weights) const {
  const size_t subset_count = size_t{1} << box.size();
  std::vector<float> features(local_range_.size() * subset_count);
  parallel_for(local_range_.size(), [&](size_t item) {
    if (item_weights[local_range_.begin + item] == 0) return;
    const size_t point_count = offsets_[item + 1] - offsets_[item];
    std::vector<std::uint16_t> violations(point_count);
    for (size_t r = 0; r < box.size(); ++r) {
      const std::uint8_t* const bins =
          columns_.data() + offsets_[item] * get_dimension() + box[r].axis * point_count;
      const auto begin = static_cast<std::uint8_t>(box[r].begin);
      const auto width = static_cast<std::uint8_t>(box[r].end - box[r].begin);
      const auto bit = static_cast<std::uint16_t>(1U << r);
      std::uint16_t* const masks = violations.data();
      for (size_t i = 0; i < point_count; ++i)
        masks[i] |= static_cast<std::uint8_t>(bins[i] - begin) < width ? 0 : bit;
    }
    const std::span masses(&features[item * subset_count], subset_count);
    for (size_t i = 0; i < point_count; ++i)
      masses[violations[i]] += weights.values[offsets_[item] + i];
    // The subset-sum transform: a box contains the points that violate only ranges that it drops.
    for (size_t bit = 1; bit < subset_count; bit *= 2) {
      for (size_t first = 0; first < subset_count; first += 2 * bit) {
        for (size_t c = first; c < first + bit; ++c) masses[c + bit] += masses[c];
      }
    }
    for (float& mass : masses) mass = transform_mass(mass);
  });
  return CandidateColumns::from_rows(items_.communicator, std::move(features), subset_count);
}

Int64Vector BinnedPoints::count_points_by_bin(const GridBox& box,
                                              const DoubleVector& item_weights) const {
  Int64Vector counts(get_dimension() * max_bin_count);
  for (size_t item = 0; item < local_range_.size(); ++item) {
    if (item_weights[local_range_.begin + item] > 0)
      fill_histograms(box, item, false, [](size_t /*point*/) { return 1; }, counts.data());
  }
  Int64Vector sums(counts.size());
  for (size_t i = 0; const std::int64_t count : items_.communicator.all_gather(counts))
    sums[i++ % sums.size()] += count;
  return sums;
}

}  // namespace ballast
