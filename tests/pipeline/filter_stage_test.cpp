#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

StageFixture make_filter_input(Measure measure) {
  return StageFixture().with_channel({"points", Kind::cloud, {"x", "y"}}, std::move(measure));
}

// The integer points of [0, 8]^2.
StageFixture make_filter_lattice() {
  Measure lattice{2};
  for (int x = 0; x <= 8; ++x) {
    for (int y = 0; y <= 8; ++y) lattice.add({static_cast<double>(x), static_cast<double>(y)});
  }
  return make_filter_input(lattice);
}

void check_filter_matches(const std::string& options, bool (*predicate)(double x, double y)) {
  const StageFixture input = make_filter_lattice();
  Measure expected{2};
  for (size_t i = 0; i < input["points"].size(); ++i) {
    const std::span<const double> point = input["points"].get_point(i);
    if (predicate(point[0], point[1])) expected.add(point);
  }
  BOOST_CHECK_MESSAGE(input.run_stages("{type: filter, " + options + "}")["points"] == expected,
                      options);
}

}  // namespace

BOOST_AUTO_TEST_CASE(filter_keeps_points_in_closed_ranges) {
  check_filter_matches("bounds: {x: [3, ~], y: [1, 2]}",
                       [](double x, double y) { return x >= 3 && y >= 1 && y <= 2; });
}

BOOST_AUTO_TEST_CASE(filter_ratio_excludes_zero_denominator) {
  check_filter_matches("ratios: [{numerator: y, denominator: x, bounds: [0.5, ~]}]",
                       [](double x, double y) { return 2 * y >= x && x > 0; });
}

BOOST_AUTO_TEST_CASE(filter_polygon_includes_boundary_in_either_orientation) {
  const auto is_in_notched_square = [](double x, double y) {
    return y >= 1 && y <= 4 + std::abs(x - 4) && x >= 1 && x <= 7;
  };
  for (const std::string vertices : {"[[1, 1], [7, 1], [7, 7], [4, 4], [1, 7]]",
                                     "[[1, 7], [4, 4], [7, 7], [7, 1], [1, 1], [1, 7]]"})
    check_filter_matches("polygons: [{x: x, y: y, vertices: " + vertices + "}]",
                         is_in_notched_square);
}

BOOST_AUTO_TEST_CASE(filter_normalises_fractions_of_kept_points) {
  const StageFixture input = make_filter_input({2, {0, 0, 1, 0, 2, 0}, {0.5, 0.125, 0.375}});
  check_near(input.run_stages("{type: filter, bounds: {x: [1, ~]}}")["points"].weights,
             {0.25, 0.75});
  BOOST_TEST(input.run_stages("{type: filter, bounds: {x: [3, ~]}}")["points"].size() == 0U);
}

BOOST_AUTO_TEST_CASE(filter_rejects_invalid_conditions) {
  const StageFixture input = make_filter_lattice();
  input.check_rejects("filter", {"requires 'bounds'"});
  input.check_rejects("{type: filter, bounds: {z: [0, 1]}}", {"test.yaml:1", "no column 'z'"});
  input.check_rejects("{type: filter, bounds: {x: 3}}", {"[low, high]"});
  input.check_rejects("{type: filter, bounds: {x: [2, 1]}}", {"2 exceeds the upper bound 1"});
  input.check_rejects(
      "{type: filter, polygons: [{x: x, y: y, vertices: [[0, 0], [1, 1], [0, 0]]}]}",
      {"3 distinct vertices, got 2"});
}
