#include "api/samples.hpp"
#include "support/support.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(region_table_matches_masses_of_attributions) {
  const Sample sample = make_ring_sample();
  const FittedModel model = FittedModel::fit({}, sample, {"[standardise]", small_trees});
  DoubleVector expected;
  for (const ItemAttribution& attribution : compute_attributions({}, model, sample))
    expected.append_range(attribution.masses);
  BOOST_TEST(compute_region_table({}, model, sample).values == expected);
}

BOOST_AUTO_TEST_CASE(region_points_are_input_rows_that_pass_filter_and_bounds) {
  const Sample sample = make_ring_sample();
  const FittedModel model = FittedModel::fit(
      {}, sample,
      {"[{type: filter, bounds: {y: [-0.5, ~]}}, {type: logicle, top: 10}, standardise]",
       small_trees});
  const RegionDescription box = list_regions(model).at(0).exact_region;
  BOOST_REQUIRE(box.shape == "box");
  const Matrix masses = compute_region_table({}, model, sample);
  const std::vector<RegionPoints> found = find_region_points({}, model, sample, 0);
  size_t total_count = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    const Measure& input = sample.entries[i].measure;
    std::vector<size_t> expected_indices;
    DoubleVector expected_coordinates;
    for (size_t p = 0; p < input.size(); ++p) {
      const auto contains_point = [&](const RegionDescription::AxisBounds& side) {
        const double value = input.get_point(p)[side.axis == "x" ? 0 : 1];
        return value >= side.low - 1e-9 && value <= side.high + 1e-9;
      };
      if (input.get_point(p)[1] < -0.5 || !std::ranges::all_of(box.bounds, contains_point))
        continue;
      expected_indices.push_back(p);
      expected_coordinates.append_range(input.get_point(p));
    }
    BOOST_TEST(found[i].indices == expected_indices);
    BOOST_TEST(found[i].points.coordinates == expected_coordinates);
    check_near(found[i].points.compute_mass(), masses(i, 0), 1e-6);
    total_count += expected_indices.size();
  }
  BOOST_TEST(total_count > 0U);
  check_throws_input_error([&] { find_region_points({}, model, sample, 1000); }, {"1000"});
}

BOOST_AUTO_TEST_CASE(region_points_of_computed_diagram_are_bars) {
  const Sample sample = make_ring_sample();
  const FittedModel model =
      FittedModel::fit({}, sample, {"[{type: cech, dimensions: [1]}]", small_trees});
  const Matrix masses = compute_region_table({}, model, sample);
  for (size_t i = 0; const RegionPoints& found : find_region_points({}, model, sample, 0)) {
    BOOST_TEST(found.axes == (StringVector{"birth", "death"}));
    BOOST_TEST((found.points.size() > 0) == (masses(i++, 0) > 0));
  }
}
