#include <ballast/regions/summed_area_table.hpp>

#include "regions/lattice.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(summed_area_table_matches_sum_box_weights) {
  Random random{Seed(4)};
  PackedBoxes boxes;
  const auto sample_endpoint = [&](float infinite_endpoint) {
    return random.uniform_index(4) == 0 ? infinite_endpoint
                                        : static_cast<float>(sample_lattice_coordinate(random));
  };
  while (boxes.size() < 500) {
    for (const size_t axis : random.sample_indices(random.uniform_index(3), 2)) {
      boxes.intervals.push_back({static_cast<std::uint32_t>(axis), sample_endpoint(-INFINITY),
                                 sample_endpoint(INFINITY)});
    }
    boxes.offsets.push_back(boxes.intervals.size());
  }
  PackedPoints points;
  points.pack(make_lattice_measure(2, 700, true, random), {{0, 0}});
  Int64Vector expected(boxes.size());
  Int64Vector actual(boxes.size());
  sum_box_weights(points, boxes, expected);
  if (const auto table = SummedAreaTable::from_boxes(boxes)) table->sum_weights(points, actual);
  BOOST_CHECK(actual == expected);
}
