#include <ballast/core/error.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/flag_cocycles.hpp>
#include <ballast/topology/flag_persistence.hpp>
#include <ballast/topology/planar_rips.hpp>
#include <ballast/topology/rips.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t max_rips_edge_count = size_t{1} << 26;  // Sorting takes 52 bytes per edge.
constexpr double max_simplex_count = 1e10;  // Limits run time; simplices are not stored.

[[noreturn]] void throw_too_large(size_t point_count, const std::string& cause) {
  throw InputError(
      "the Rips complex of {} points is too large: {}; lower 'threshold', or add a 'subsample' "
      "stage first",
      point_count, cause);
}

// The edges of a Rips complex, by increasing length.
struct SortedEdges {
  std::vector<Edge> edges;
  std::vector<double> lengths;
};

// `for_each_pair(max_distance, visit)` calls `visit(a, b, distance)` for each pair a < b with
// distance <= `max_distance`.
template <class PairEnumerator>
SortedEdges list_edges(size_t point_count, const PairEnumerator& for_each_pair, double threshold) {
  threshold = std::min(threshold, std::numeric_limits<double>::max());
  size_t edge_count = point_count * (point_count - 1) / 2;
  if (edge_count > max_rips_edge_count) {
    edge_count = 0;
    for_each_pair(threshold, [&](size_t /*a*/, size_t /*b*/, double /*distance*/) {
      if (++edge_count > max_rips_edge_count)
        throw_too_large(point_count, fmt::format("it has more than {} edges", max_rips_edge_count));
    });
  }
  std::vector<Edge> edges;
  std::vector<double> lengths;
  edges.reserve(edge_count);
  lengths.reserve(edge_count);
  std::vector<size_t> degrees(point_count);
  std::vector<double> max_distances(point_count);
  for_each_pair(threshold, [&](size_t a, size_t b, double distance) {
    edges.push_back({static_cast<Vertex>(a), static_cast<Vertex>(b)});
    lengths.push_back(distance);
    for (const size_t endpoint : {a, b}) {
      ++degrees[endpoint];
      max_distances[endpoint] = std::max(max_distances[endpoint], distance);
    }
  });
  // From this value on, one vertex is adjacent to all others, so the complex is a cone and its
  // homology is trivial.
  double enclosing_radius = infinity;
  for (size_t i = 0; i < point_count; ++i) {
    if (degrees[i] + 1 == point_count)
      enclosing_radius = std::min(enclosing_radius, max_distances[i]);
  }
  size_t kept_count = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    const double length = lengths[i];
    edges[kept_count] = edges[i];
    lengths[kept_count] = length;
    kept_count += size_t{length <= enclosing_radius};
  }
  lengths.resize(kept_count);
  const std::vector<Index> order = argsort(lengths);
  return {apply_permutation(edges, order), apply_permutation(lengths, order)};
}

// Returns an upper bound on the number of simplices of `dimension`. `upper_degrees` counts the
// neighbours of each vertex that have a greater index.
double bound_simplex_count(std::span<const size_t> upper_degrees, size_t dimension) {
  double total = 0;
  for (const size_t degree : upper_degrees) {
    double subset_count = 1;
    for (size_t i = 0; i < dimension; ++i)
      subset_count *= divide_as_double(degree - std::min(i, degree), i + 1);
    total += subset_count;
  }
  return total;
}

std::vector<Bars> compute_bars_by_reduction(size_t point_count, SortedEdges sorted,
                                            size_t max_dimension) {
  std::vector<size_t> upper_degrees(point_count + 1);
  for (const Edge& edge : sorted.edges) ++upper_degrees[edge.low];
  max_dimension = std::min(max_dimension, std::ranges::max(upper_degrees));
  for (size_t dimension = 2; dimension <= max_dimension; ++dimension) {
    if (const double count = bound_simplex_count(upper_degrees, dimension);
        count > max_simplex_count) {
      throw_too_large(point_count,
                      fmt::format("H{} needs up to {:.0e} simplices", dimension, count));
    }
  }
  // The search for an apex terminates earliest if vertex ids are independent of the coordinates.
  std::vector<Vertex> vertex_ids = make_iota<Vertex>(point_count);
  Random(Seed(0)).shuffle(vertex_ids);
  for (Edge& edge : sorted.edges) {
    const auto [low, high] = std::minmax(vertex_ids[edge.low], vertex_ids[edge.high]);
    edge = {low, high};
  }
  const FlagComplex complex(point_count, std::move(sorted.edges), max_dimension + 1);
  if (!complex.has_valid_keys())
    throw_too_large(point_count,
                    fmt::format("H{} needs more than 64 bits per simplex", max_dimension));
  return compute_flag_bars(complex, sorted.lengths, max_dimension);
}

std::vector<Bars> compute_rips_bars(size_t point_count, SortedEdges sorted, size_t max_dimension) {
  std::optional<std::vector<Bars>> bars;
  if (max_dimension == 1)
    bars = compute_flag_bars_by_cocycles(point_count, sorted.edges, sorted.lengths);
  if (!bars) bars = compute_bars_by_reduction(point_count, std::move(sorted), max_dimension);
  bars->resize(max_dimension + 1);
  return std::move(*bars);
}

// Multiplies all values by `scale`, and restricts the filtration to `threshold`.
void rescale_and_truncate(std::vector<Bars>& bars, double scale, double threshold) {
  for (Bars& dimension_bars : bars) {
    for (FiltrationBar& bar : dimension_bars) {
      bar.birth *= scale;
      bar.death = bar.death * scale > threshold ? infinity : bar.death * scale;
    }
    std::erase_if(dimension_bars, [&](const FiltrationBar& bar) { return bar.birth > threshold; });
  }
}

}  // namespace

Diagrams compute_rips_diagrams(const Measure& cloud, size_t max_dimension, double threshold) {
  // With the points sorted along the widest axis, all close pairs lie in a sliding window.
  const BoundingBox bounding_box = compute_bounding_box(cloud);
  std::vector<double> negated_widths(cloud.dimension);
  std::ranges::transform(bounding_box.low, bounding_box.high, negated_widths.begin(), std::minus{});
  const std::vector<Index> axes = argsort(negated_widths);
  Measure points = project(cloud, std::vector<size_t>(axes.begin(), axes.end()));
  merge_duplicate_points(points);
  const double scale = normalise_scale(points);
  const double tolerance = compute_rounding_tolerance(cloud.coordinates);
  if (cloud.dimension <= 2 && max_dimension <= 1) {
    if (std::optional<std::vector<Bars>> bars = compute_planar_rips_bars(points)) {
      bars->resize(max_dimension + 1);
      rescale_and_truncate(*bars, scale, threshold);
      return make_diagrams(std::move(*bars), tolerance);
    }
  }
  // One array per axis, so that the distance loop is vectorised.
  const size_t point_count = points.size();
  std::vector<double> columns(points.coordinates.size());
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i % points.dimension * point_count + i / points.dimension] = points.coordinates[i];
  std::vector<double> squared_distances(point_count);
  const auto for_each_pair = [&](double max_distance, const auto& visit) {
    const double window = max_distance / scale * (1 + 1e-9);
    for (size_t a = 0, end = 0; a < point_count; ++a) {
      while (end < point_count && columns[end] - columns[a] <= window) ++end;
      double* const squares = squared_distances.data();
      std::fill(squares + a, squares + end, 0);
      for (size_t axis = 0; axis < points.dimension; ++axis) {
        const double* column = &columns[axis * point_count];
        const double origin = column[a];
        for (size_t b = a + 1; b < end; ++b)
          squares[b] += (origin - column[b]) * (origin - column[b]);
      }
      for (size_t b = a + 1; b < end; ++b) {
        if (squares[b] > window * window) continue;
        if (const double distance = scale * std::sqrt(squares[b]); distance <= max_distance)
          visit(a, b, distance);
      }
    }
  };
  return make_diagrams(
      compute_rips_bars(point_count, list_edges(point_count, for_each_pair, threshold),
                        max_dimension),
      tolerance);
}

Diagrams compute_rips_diagrams(const DistanceMatrix& distances, size_t max_dimension,
                               double threshold) {
  const auto for_each_pair = [&](double max_distance, const auto& visit) {
    const double* distance = distances.lower_triangle.data();
    for (size_t a = 1; a < distances.size; ++a) {
      for (size_t b = 0; b < a; ++b, ++distance) {
        if (*distance <= max_distance) visit(b, a, *distance);
      }
    }
  };
  // Input distances are treated as exact, with no tolerance: a very large one may encode a missing
  // edge.
  return make_diagrams(compute_rips_bars(
      distances.size, list_edges(distances.size, for_each_pair, threshold), max_dimension));
}

}  // namespace ballast
