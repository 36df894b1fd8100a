#include <ballast/regions/region.hpp>

#include "regions/lattice.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(regions_round_trip_through_data_tree) {
  Random random{Seed(9)};
  const auto regions = make_lattice_regions(3, random);
  BOOST_CHECK(deserialise_regions(to_tree(regions),
                                  make_region_space(make_corner_sample(3)).channels) == regions);
}

BOOST_AUTO_TEST_CASE(deserialise_regions_rejects_dimension_mismatch) {
  Random random{Seed(9)};
  const auto regions = make_lattice_regions(3, random);
  check_throws_input_error(
      [&] {
        deserialise_regions(to_tree(regions), make_region_space(make_corner_sample(2)).channels);
      },
      {"corrupt model"});
}
