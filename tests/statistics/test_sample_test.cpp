#include <ballast/statistics/test_sample.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

Item subsample_to_three_points(Kind kind, Item::Value value) {
  Item item = make_item("data", std::move(value));
  subsample_item(item, {{"data", kind}}, {.point_counts = {{"data", 3}}}, Seed(1));
  return item;
}

}  // namespace

BOOST_AUTO_TEST_CASE(subsample_item_keeps_first_steps_of_series) {
  const Item item =
      subsample_to_three_points(Kind::series, counting_measure(1, {5, 3, 8, 1, 9, 2}));
  BOOST_TEST(item.get("data").coordinates == (DoubleVector{5, 3, 8}));
  BOOST_TEST(item.get("data").weights == DoubleVector(3, 1.0 / 3));
}

BOOST_AUTO_TEST_CASE(subsample_item_keeps_principal_submatrix_of_distances) {
  // Points on a line, at the powers of two.
  DistanceMatrix matrix{8};
  for (size_t i = 0; i < matrix.size; ++i) {
    for (size_t j = 0; j < i; ++j) matrix.lower_triangle.push_back((1 << i) - (1 << j));
  }
  const Item item = subsample_to_three_points(Kind::distances, matrix);
  const DoubleVector& lower = item.get<DistanceMatrix>("data").lower_triangle;
  BOOST_REQUIRE(lower.size() == 3U);
  BOOST_TEST(lower[1] == lower[0] + lower[2]);
}
