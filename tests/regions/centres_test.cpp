#include <ballast/regions/centres.hpp>

#include "regions/lattice.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(k_means_finds_small_distant_cluster) {
  Random random{Seed(6)};
  Measure sample{1};
  while (sample.size() < 1000) sample.add({random.uniform()});
  sample.add({99});
  sample.add({101});
  auto centres = run_k_means(sample, CoordinateTransform::from_sample(sample), 2, Seed(7));
  std::ranges::sort(centres);
  BOOST_TEST(std::abs(centres.at(0)[0] - 0.5) < 0.05);
  BOOST_TEST(centres.at(1)[0] == 100);
}

BOOST_AUTO_TEST_CASE(k_means_returns_at_most_one_centre_per_distinct_point) {
  const Measure repeated = counting_measure(1, {1, 2, 1, 2, 2});
  BOOST_TEST(
      run_k_means(repeated, CoordinateTransform::from_sample(repeated), 10, Seed(8)).size() == 2U);
  BOOST_TEST(run_k_means(Measure{1}, {{0}}, 10, Seed(8)).empty());
}

BOOST_AUTO_TEST_CASE(make_grid_centres_skips_constant_axes) {
  const auto centres = make_grid_centres(counting_measure(2, {0, 0, 0, 8}), 4, Seed(1));
  BOOST_CHECK(centres == (std::vector<DoubleVector>{{0, 1}, {0, 3}, {0, 5}, {0, 7}}));
}

BOOST_AUTO_TEST_CASE(make_grid_centres_respects_centre_count) {
  BOOST_TEST(make_grid_centres(make_corner_sample(2), 30, Seed(1)).size() == 25U);
  BOOST_TEST(make_grid_centres(make_corner_sample(200), 30, Seed(1)).size() == 30U);
}
