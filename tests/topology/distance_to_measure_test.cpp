#include <ballast/topology/distance_to_measure.hpp>

#include "topology/checks.hpp"

#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

std::vector<double> compute_dtm_by_sorting(const Measure& cloud, const Measure& queries,
                                           size_t neighbour_count) {
  neighbour_count = std::min(neighbour_count, cloud.size());
  std::vector<double> distances(queries.size());
  std::vector<double> squared_distances(cloud.size());
  for (size_t query = 0; query < queries.size(); ++query) {
    for (size_t i = 0; i < cloud.size(); ++i)
      squared_distances[i] = compute_squared_distance(queries.get_point(query), cloud.get_point(i));
    std::ranges::sort(squared_distances);
    distances[query] = std::sqrt(divide_as_double(
        std::accumulate(squared_distances.data(), squared_distances.data() + neighbour_count, 0.0),
        neighbour_count));
  }
  return distances;
}

}  // namespace

BOOST_AUTO_TEST_CASE(distance_to_measure_is_bit_identical_to_full_sort) {
  Random random{Seed(2)};
  const std::vector<size_t> neighbour_counts{1, 30, 5};
  for (const size_t dimension : {1, 2, 7}) {
    Measure with_outlier = make_random_cloud(random, 300, dimension);
    with_outlier.coordinates[0] = 1e9;
    for (const Measure& cloud : {make_random_cloud(random, 7, dimension), with_outlier,
                                 make_lattice_cloud(random, 300, dimension, 3)}) {
      Measure queries = scale_and_shift(make_random_cloud(random, 101, dimension), 3, -1);
      append_points(queries, cloud);
      const auto actual = compute_distance_to_measure(cloud, queries, neighbour_counts);
      for (size_t i = 0; i < neighbour_counts.size(); ++i) {
        check_near(actual[i], compute_dtm_by_sorting(cloud, queries, neighbour_counts[i]), 0);
      }
    }
  }
}
