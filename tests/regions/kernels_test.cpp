#include <ballast/regions/kernels.hpp>

#include "regions/lattice.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(sort_floats_orders_nearly_equal_values) {
  Random random{Seed(1)};
  for (const float repeated_value : {1e-7F, 1.0F, -3.0F}) {
    std::vector<float> values(3000, repeated_value);
    for (float& value : values) {
      if (random.uniform_index(20) == 0)
        value -= std::abs(repeated_value) * static_cast<float>(random.uniform());
    }
    std::vector<float> expected = values;
    std::ranges::sort(expected);
    sort_floats(values);
    BOOST_CHECK(values == expected);
  }
}
