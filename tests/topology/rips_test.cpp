#include <ballast/topology/rips.hpp>

#include "topology/checks.hpp"
#include "topology/oracles.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

DistanceMatrix compute_distance_matrix(const Measure& cloud) {
  DistanceMatrix distances{cloud.size()};
  for (size_t a = 0; a < cloud.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      distances.lower_triangle.push_back(
          std::sqrt(compute_squared_distance(cloud.get_point(a), cloud.get_point(b))));
    }
  }
  return distances;
}

void check_rips_against_gudhi(const Measure& cloud, size_t max_dimension, double threshold) {
  const DistanceMatrix distances = compute_distance_matrix(cloud);
  const std::vector<Bars> expected = oracle::compute_rips_bars(distances, max_dimension, threshold);
  check_diagrams_match(compute_rips_diagrams(cloud, max_dimension, threshold), expected);
  check_diagrams_match(compute_rips_diagrams(distances, max_dimension, threshold), expected);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rips)

BOOST_AUTO_TEST_CASE(rips_diagrams_of_small_inputs_match_known_values) {
  check_diagram_equals(compute_rips_diagrams(make_grid(2, 2), 1)[1], {{1, 1.414214}});
  check_diagram_equals(compute_rips_diagrams(make_grid(2, 2), 1, 0.9)[0], {{0, infinity, 4}});
  check_diagram_equals(compute_rips_diagrams(make_grid(2, 2), 1, 1)[1], {{1, infinity}});
  check_diagram_equals(compute_rips_diagrams(Measure{2}, 1)[0], {});
  check_diagram_equals(compute_rips_diagrams(counting_measure(2, {1, 2, 1, 2}), 9)[0],
                       {{0, infinity}});
  check_diagram_equals(compute_rips_diagrams(DistanceMatrix{3, {1, infinity, infinity}}, 1)[0],
                       {{0, 1}, {0, infinity, 2}});
}

BOOST_AUTO_TEST_CASE(rips_diagrams_match_gudhi) {
  Random random{Seed(1)};
  for (const size_t dimension : {1, 2, 3, 6}) {
    for (const size_t count : {2, 5, 12, 24}) {
      for (const double threshold : {infinity, 0.7}) {
        check_rips_against_gudhi(make_random_cloud(random, count, dimension), 3, threshold);
        check_rips_against_gudhi(make_lattice_cloud(random, count, dimension, 3), 3, 3 * threshold);
      }
    }
  }
  check_rips_against_gudhi(make_random_cloud(random, 90, 2), 1, infinity);
  check_rips_against_gudhi(make_circle(20), 5, infinity);
  // These graphs are sparse enough to be stored as adjacency lists.
  check_rips_against_gudhi(make_random_cloud(random, 900, 3), 2, 0.17);
  check_rips_against_gudhi(make_lattice_cloud(random, 900, 3, 12), 3, 2);
}

BOOST_AUTO_TEST_CASE(rips_methods_for_h1_equal_matrix_reduction) {
  Random random{Seed(4)};
  const auto check_cloud = [](const Measure& cloud, double threshold) {
    // Each method is selected by the input type and the maximum dimension.
    const DistanceMatrix distances = compute_distance_matrix(cloud);
    const Diagrams expected = compute_rips_diagrams(distances, 2, threshold);
    std::vector<Bars> bars(2);
    for (size_t dimension = 0; dimension < 2; ++dimension) {
      for (size_t i = 0; i < expected[dimension].size(); ++i) {
        const std::span<const double> point = expected[dimension].get_point(i);
        bars[dimension].push_back({point[0], point[1], expected[dimension].weights[i]});
      }
    }
    check_diagrams_match(compute_rips_diagrams(cloud, 1, threshold), bars);
    check_diagrams_match(compute_rips_diagrams(distances, 1, threshold), bars);
  };
  for (size_t trial = 0; trial < 100; ++trial) {
    const size_t count = 3 + trial / 2;
    check_cloud(make_random_cloud(random, count, 2), trial % 3 == 0 ? 0.25 : infinity);
    check_cloud(make_random_cloud(random, count, 8), infinity);
    Measure lattice = make_lattice_cloud(random, count, 2, 4 + static_cast<double>(trial % 9));
    check_cloud(lattice, trial % 3 == 0 ? 2 : infinity);
    for (size_t i = 0; i < lattice.size(); ++i) {  // a triangular lattice, up to rounding
      lattice.get_point(i)[0] += lattice.get_point(i)[1] / 2;
      lattice.get_point(i)[1] *= std::sqrt(0.75);
    }
    check_cloud(lattice, infinity);
    Measure circle = make_circle(count / 2 + 3);
    if (trial % 3 == 0) circle.add({0, 0});
    if (trial % 3 == 1) {
      for (double& coordinate : circle.coordinates) coordinate += random.uniform(0, 0.4);
    }
    check_cloud(circle, infinity);
  }
  check_cloud(counting_measure(2, {0, 0, 3, 3, 1, 1, 7, 7}), infinity);
}

BOOST_AUTO_TEST_CASE(rips_diagrams_of_sparse_complexes_reach_high_dimensions) {
  // The Rips complex of the cross-polytope in R^11 is a 10-sphere. Isolated points widen the ids.
  constexpr size_t dimension = 11;
  Measure cloud{dimension};
  for (size_t i = 0; i < 2 * dimension + 300; ++i) {
    std::vector<double> point(dimension);
    if (i < 2 * dimension) point[i / 2] = i % 2 == 0 ? 1 : -1;
    if (i >= 2 * dimension) point[0] = 10.0 * static_cast<double>(i);
    cloud.add(point);
  }
  const Diagrams diagrams = compute_rips_diagrams(cloud, 12, 3);
  for (size_t k = 1; k <= 12; ++k) BOOST_TEST(diagrams[k].size() == (k == 10 ? 1U : 0U));
  check_diagram_equals(diagrams[10], {{1.414214, 2}});
  Random random{Seed(5)};
  check_rips_against_gudhi(make_random_cloud(random, 600, 4), 9, 0.26);
}

BOOST_AUTO_TEST_CASE(rips_diagrams_match_gudhi_on_non_metric_matrices) {
  Random random{Seed(2)};
  for (const double level_count : {4.0, 1e6}) {
    const DistanceMatrix distances{
        24, make_lattice_cloud(random, 24 * 23 / 2, 1, level_count).coordinates};
    check_diagrams_match(compute_rips_diagrams(distances, 4),
                         oracle::compute_rips_bars(distances, 4, infinity));
  }
}

BOOST_AUTO_TEST_CASE(rips_diagrams_reject_oversized_complexes) {
  Random random{Seed(3)};
  check_throws_input_error([&] { compute_rips_diagrams(make_random_cloud(random, 50'000, 3), 1); },
                           {"50000 points", "edges", "'threshold'", "'subsample'"});
  check_throws_input_error([&] { compute_rips_diagrams(make_random_cloud(random, 500, 2), 5); },
                           {"H4", "simplices"});
  BOOST_TEST(
      compute_rips_diagrams(make_random_cloud(random, 50'000, 3), 1, 1e-3)[0].compute_mass() ==
      50'000);
}

BOOST_AUTO_TEST_SUITE_END()
