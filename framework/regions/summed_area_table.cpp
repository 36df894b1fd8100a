#include <ballast/regions/summed_area_table.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr float unbounded = std::numeric_limits<float>::infinity();
constexpr size_t max_edge_count = 512;

// x >= low is equivalent to x > the float preceding low, so both endpoints of a closed interval use
// the same strict comparison.
float get_previous_float(float low) { return std::nextafter(low, -unbounded); }

}  // namespace

std::optional<SummedAreaTable> SummedAreaTable::from_boxes(const PackedBoxes& boxes) {
  SummedAreaTable table;
  for (const PackedInterval& interval : boxes.intervals) {
    if (interval.axis > 1) return std::nullopt;
    if (interval.low > -unbounded)
      table.edges_[interval.axis].push_back(get_previous_float(interval.low));
    if (interval.high < unbounded) table.edges_[interval.axis].push_back(interval.high);
  }
  for (std::vector<float>& edges : table.edges_) {
    sort_floats(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    if (edges.size() > max_edge_count) return std::nullopt;
  }
  for (size_t b = 0; b < boxes.size(); ++b) {
    std::array<size_t, 2> begin{0, 0};
    std::array<size_t, 2> end{table.get_extent(0) - 1, table.get_extent(1) - 1};
    for (const auto& [axis, low, high] : boxes[b]) {
      const std::vector<float>& edges = table.edges_[axis];
      const auto count_cells_up_to = [&](float edge) -> size_t {
        return std::ranges::upper_bound(edges, edge) - edges.begin();
      };
      if (low > -unbounded)
        begin[axis] = std::max(begin[axis], count_cells_up_to(get_previous_float(low)));
      if (high < unbounded) end[axis] = std::min(end[axis], count_cells_up_to(high));
      end[axis] = std::max(end[axis], begin[axis]);
    }
    const auto to_flat_index = [&](size_t i, size_t j) {
      return checked_cast<std::uint32_t>(i * table.get_extent(1) + j);
    };
    table.corners_.push_back({to_flat_index(begin[0], begin[1]), to_flat_index(begin[0], end[1]),
                              to_flat_index(end[0], begin[1]), to_flat_index(end[0], end[1])});
  }
  return table;
}

bool SummedAreaTable::is_faster_than_scan(size_t point_count) const {
  // Approximate costs in CPU cycles.
  const size_t table_cost =
      2 * get_extent(0) * get_extent(1) + point_count * (4 + (get_extent(0) + get_extent(1)) / 16);
  return table_cost + 3 * corners_.size() < corners_.size() * (12 + point_count / 3);
}

void SummedAreaTable::sum_weights(const PackedPoints& points,
                                  std::span<std::int64_t> weights) const {
  thread_local std::array<std::vector<std::int32_t>, 2> cells;
  thread_local std::vector<std::int64_t> storage;
  for (size_t axis = 0; axis < 2; ++axis) {
    cells[axis].assign(points.padded_size, 0);
    if (edges_[axis].empty()) continue;
    count_edges_below({points.get_axis(axis), points.padded_size}, edges_[axis], cells[axis]);
  }
  const size_t height = get_extent(0);
  const size_t width = get_extent(1);
  storage.assign(height * width, 0);
  std::int64_t* const table = storage.data();
  const std::span rows = cells[0];
  const std::span columns = cells[1];
  for (size_t i = 0, count = points.size; i < count; ++i) {
    table[(rows[i] + 1) * width + columns[i] + 1] += points.weights[i];
  }
  for (size_t i = 1; i < height; ++i) {
    std::int64_t row_sum = 0;
    for (size_t j = 1; j < width; ++j) {
      row_sum += table[i * width + j];
      table[i * width + j] = row_sum + table[(i - 1) * width + j];
    }
  }
  for (size_t b = 0; b < corners_.size(); ++b) {
    const Corners& corners = corners_[b];
    weights[b] = table[corners.high_high] - table[corners.low_high] - table[corners.high_low] +
                 table[corners.low_low];
  }
}

}  // namespace ballast
