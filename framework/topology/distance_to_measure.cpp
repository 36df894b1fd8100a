#include <ballast/topology/distance_to_measure.hpp>
#include <ballast/topology/kernels.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

// Tightens the upper bound `high` on the `k`-th smallest of `values` to within 10%, by bisection. A
// few counting passes are much cheaper than an exact selection.
double bound_kth_smallest(std::span<const double> values, size_t k, double high) {
  double low = 0;
  for (int step = 0; step < 40 && low < 0.9 * high; ++step) {
    const double middle = (low + high) / 2;
    (count_at_most(values, middle) < k ? low : high) = middle;
  }
  return high;
}

// Recursively bisects the queries, and passes to each half only the points that can be a nearest
// neighbour of some position in its bounding box. No spatial index of the cloud is required.
class NeighbourSearch {
 public:
  NeighbourSearch(const Measure& cloud, const Measure& queries,
                  std::span<const size_t> neighbour_counts)
      : cloud_(cloud),
        queries_(queries),
        neighbour_counts_(neighbour_counts),
        max_neighbour_count_(std::min(std::ranges::max(neighbour_counts), cloud.size())),
        axis_coordinates_(cloud.size()),
        min_box_distances_(cloud.size()),
        max_box_distances_(cloud.size()),
        query_panel_(cloud.dimension * panel_width),
        nearest_distances_(max_neighbour_count_ * panel_width),
        results_(neighbour_counts.size(), std::vector<double>(queries.size())) {}

  std::vector<std::vector<double>> run() && {
    std::vector<Index> query_indices = make_iota<Index>(checked_cast<Index>(queries_.size()));
    std::vector<Index> candidates = make_iota<Index>(checked_cast<Index>(cloud_.size()));
    if (!query_indices.empty()) search(query_indices, candidates, infinity);
    return std::move(results_);
  }

 private:
  // `squared_radius` is an upper bound on the squared distance from each query to its nearest
  // neighbours.
  void search(std::span<Index> query_indices, std::span<const Index> candidates,
              double squared_radius) {
    std::fill_n(min_box_distances_.begin(), candidates.size(), 0);
    std::fill_n(max_box_distances_.begin(), candidates.size(), 0);
    size_t widest_axis = 0;
    double width = 0;
    double middle = 0;
    for (size_t axis = 0; axis < cloud_.dimension; ++axis) {
      double low = infinity;
      double high = -infinity;
      for (const Index query : query_indices) {
        low = std::min(low, queries_.get_point(query)[axis]);
        high = std::max(high, queries_.get_point(query)[axis]);
      }
      if (high - low > width)
        widest_axis = axis, width = high - low, middle = std::midpoint(low, high);
      for (size_t i = 0; i < candidates.size(); ++i)
        axis_coordinates_[i] = cloud_.get_point(candidates[i])[axis];
      add_interval_distances({axis_coordinates_.data(), candidates.size()}, low, high,
                             min_box_distances_.data(), max_box_distances_.data());
    }
    const std::span max_distances(max_box_distances_.data(), candidates.size());
    squared_radius = bound_kth_smallest(
        max_distances, max_neighbour_count_,
        squared_radius == infinity ? std::ranges::max(max_distances) : squared_radius);
    std::vector<Index> kept_candidates(candidates.size());
    size_t kept_count = 0;
    for (size_t i = 0; i < candidates.size(); ++i) {
      kept_candidates[kept_count] = candidates[i];
      kept_count += min_box_distances_[i] <= squared_radius ? 1 : 0;
    }
    kept_candidates.resize(kept_count);

    if (query_indices.size() <= panel_width) return process_leaf(query_indices, kept_candidates);
    // Split at the spatial midpoint, not the median: an elongated box in a sparse tail would keep
    // the dense core as candidates.
    const auto below_count =
        static_cast<size_t>(std::ranges::count_if(query_indices, [&](Index query) {
          return queries_.get_point(query)[widest_axis] < middle;
        }));
    const size_t panel_count = ceil_div(query_indices.size(), panel_width);
    const size_t split_index =
        panel_width * (below_count == 0
                           ? panel_count / 2
                           : std::min(ceil_div(below_count, panel_width), panel_count - 1));
    std::ranges::nth_element(query_indices,
                             query_indices.begin() + checked_cast<std::ptrdiff_t>(split_index), {},
                             [&](Index query) { return queries_.get_point(query)[widest_axis]; });
    search(query_indices.first(split_index), kept_candidates, squared_radius);
    search(query_indices.subspan(split_index), kept_candidates, squared_radius);
  }

  void process_leaf(std::span<const Index> query_indices, std::span<const Index> candidates) {
    for (size_t lane = 0; lane < panel_width; ++lane) {
      const std::span<const double> query =
          queries_.get_point(query_indices[lane % query_indices.size()]);
      for (size_t axis = 0; axis < query.size(); ++axis)
        query_panel_[axis * panel_width + lane] = query[axis];
    }
    find_smallest_squared_distances(query_panel_, cloud_, candidates, nearest_distances_);
    for (size_t i = panel_width; i < nearest_distances_.size(); ++i)
      nearest_distances_[i] += nearest_distances_[i - panel_width];
    for (size_t i = 0; i < neighbour_counts_.size(); ++i) {
      const size_t count = std::min(neighbour_counts_[i], max_neighbour_count_);
      for (size_t lane = 0; lane < query_indices.size(); ++lane) {
        results_[i][query_indices[lane]] = std::sqrt(
            divide_as_double(nearest_distances_[(count - 1) * panel_width + lane], count));
      }
    }
  }

  const Measure& cloud_;
  const Measure& queries_;
  std::span<const size_t> neighbour_counts_;
  size_t max_neighbour_count_;
  std::vector<double> axis_coordinates_;   // One coordinate of each candidate.
  std::vector<double> min_box_distances_;  // Squared, from each candidate to the current box.
  std::vector<double> max_box_distances_;
  std::vector<double> query_panel_;
  std::vector<double> nearest_distances_;
  std::vector<std::vector<double>> results_;
};

// Sorting improves memory locality. The search cannot prune among duplicates of a point, and more
// than `max_copies` of them do not affect the result.
Measure sort_and_limit_duplicates(const Measure& cloud, size_t max_copies) {
  Measure distinct = counting_measure(cloud.dimension, cloud.coordinates);
  merge_duplicate_points(distinct);
  Measure points{cloud.dimension};
  for (size_t i = 0; i < distinct.size(); ++i) {
    for (size_t remaining = std::min(static_cast<size_t>(distinct.weights[i]), max_copies);
         remaining > 0; --remaining)
      points.add(distinct.get_point(i));
  }
  return points;
}

Measure make_grid_nodes(const BoundingBox& bounding_box, size_t nodes_per_axis) {
  const size_t dimension = bounding_box.low.size();
  const auto node_count = static_cast<size_t>(std::pow(nodes_per_axis, dimension));
  Measure grid = counting_measure(dimension, std::vector<double>(node_count * dimension));
  for (size_t axis = 0, stride = node_count / nodes_per_axis; axis < dimension;
       ++axis, stride /= nodes_per_axis) {
    const double step =
        divide_as_double(bounding_box.high[axis] - bounding_box.low[axis], nodes_per_axis - 1);
    for (size_t i = 0; i < node_count; ++i) {
      grid.get_point(i)[axis] =
          bounding_box.low[axis] + step * static_cast<double>(i / stride % nodes_per_axis);
    }
  }
  return grid;
}

}  // namespace

std::vector<std::vector<double>> compute_distance_to_measure(
    const Measure& cloud, const Measure& queries, std::span<const size_t> neighbour_counts) {
  const Measure points = sort_and_limit_duplicates(cloud, std::ranges::max(neighbour_counts));
  return NeighbourSearch(points, queries, neighbour_counts).run();
}

std::vector<Image> compute_distance_to_measure(const Measure& cloud,
                                               const BoundingBox& bounding_box,
                                               size_t nodes_per_axis,
                                               std::span<const size_t> neighbour_counts) {
  if (cloud.size() == 0)
    return std::vector(neighbour_counts.size(), Image{std::vector<size_t>(cloud.dimension)});
  std::vector<Image> images;
  for (std::vector<double>& values : compute_distance_to_measure(
           cloud, make_grid_nodes(bounding_box, nodes_per_axis), neighbour_counts)) {
    images.push_back({std::vector(cloud.dimension, nodes_per_axis), std::move(values)});
  }
  return images;
}

}  // namespace ballast
