#include <ballast/measure/sorting.hpp>

#include "topology/checks.hpp"

#include <numeric>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(radix_sort_matches_stable_sort) {
  Random random{Seed(1)};
  const std::array special_values{0.0, -0.0, infinity, -infinity, 1e-310, -1e300, 1.0};
  for (const size_t count : {0, 1, 40, 300, 20'000}) {
    for (const double stddev : {1e-13, 3.0}) {
      DoubleVector keys(count);
      for (double& key : keys) {
        key = random.uniform_index(8) == 0
                  ? special_values[random.uniform_index(special_values.size())]
                  : 1 + stddev * random.normal();
      }
      std::vector<Index> expected(count);
      std::ranges::iota(expected, 0);
      std::ranges::sort(expected, {}, [&](Index i) { return std::pair(keys[i], i); });
      BOOST_TEST(argsort(keys) == expected);
    }
  }
}
