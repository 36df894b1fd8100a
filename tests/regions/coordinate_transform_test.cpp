#include <ballast/regions/coordinate_transform.hpp>

#include "regions/lattice.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(deserialise_region_space_rejects_invalid_scale) {
  RegionSpace space = make_region_space(make_corner_sample(2));
  for (const double scale : {0.0, -1.0, infinity, std::nan("")}) {
    space.transforms[0].scale = scale;
    check_throws_input_error([&] { deserialise_region_space(to_tree(space)); },
                             {"corrupt model", "'points'", "scale"});
  }
}

BOOST_AUTO_TEST_CASE(deserialise_region_space_rejects_non_finite_origin) {
  RegionSpace space = make_region_space(make_corner_sample(2));
  space.transforms[0].origin[1] = infinity;
  check_throws_input_error([&] { deserialise_region_space(to_tree(space)); },
                           {"corrupt model", "origin"});
}

BOOST_AUTO_TEST_CASE(deserialise_region_space_accepts_transform_of_extreme_sample) {
  for (const double high : {1e-300, 1.0, 1.7e308}) {
    const RegionSpace space = make_region_space(counting_measure(1, {0, high}));
    BOOST_TEST(deserialise_region_space(to_tree(space)).transforms[0].scale ==
               space.transforms[0].scale);
  }
}
