#include <ballast/report/point_sample.hpp>

#include "support/support.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(add_sample_keeps_long_bars_with_unbiased_mass) {
  Random random{Seed(100)};
  Measure diagram{2};
  for (int i = 0; i < 500; ++i) diagram.add({1, 1 + random.uniform(0.01, 0.1)}, 1 + i % 2);
  diagram.add({1, 9});
  diagram.add({1, infinity});
  Measure pooled{2};
  for (size_t seed = 100; seed < 400; ++seed)
    add_sample(pooled, diagram, Kind::diagram, 50, Seed(seed));
  BOOST_TEST(pooled.size() == 300U * 50);
  BOOST_TEST(std::ranges::count(pooled.coordinates, 9) == 300);
  BOOST_TEST(pooled.compute_mass() / 300 == 751, boost::test_tools::tolerance(0.03));
}

BOOST_AUTO_TEST_CASE(sample_near_region_keeps_rare_population_within_other_bounds) {
  Random random{Seed(100)};
  Measure cells{3};
  for (int i = 0; i < 10'000; ++i) cells.add({random.uniform(), random.uniform(), 5.0 * (i % 2)});
  for (int i = 0; i < 10; ++i) cells.add({7, 7, 5});
  const Region gate{0, Box{{{0, 6, infinity}, {1, 6, infinity}, {2, 4, infinity}}}};
  const Measure sample =
      sample_near_region(cells, Kind::cloud, gate, std::vector<size_t>{0, 1}, 100, Seed(100));
  BOOST_TEST(sample.size() == 110U);
  BOOST_TEST(std::ranges::count(sample.coordinates, 7) == 20);
  BOOST_TEST(sample.compute_mass() == 5010.0, boost::test_tools::tolerance(0.3));
}
