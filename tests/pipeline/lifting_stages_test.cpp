#include "pipeline/stage_fixture.hpp"

#include <complex>
#include <numbers>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(dtm_appends_coordinates) {
  const StageFixture lifted = make_square().run_stages("{type: dtm, neighbours: [2, 9]}");
  BOOST_TEST(lifted.get_channel("points").axes == (StringVector{"x", "y", "dtm2", "dtm9"}));
  check_near(lifted["points"].get_point(1), {2, 0, std::sqrt(2), 2});
}

BOOST_AUTO_TEST_CASE(dtm_grid_writes_image) {
  const StageFixture ring =
      make_square().run_stages("{type: dtm_grid, neighbours: 1, nodes: 3}, cubical");
  BOOST_TEST(ring.get_model_channels() == "H0 H1");
  check_diagram_equals(ring["H1"], {{1, std::sqrt(2)}});
  const StageFixture ranged =
      make_series().run_stages("{type: dtm_grid, neighbours: 1, nodes: 2, range: [1, 10]}");
  check_near(ranged.item.get<Image>("dtm").values, {9, 0, std::sqrt(162), 9});
}

BOOST_AUTO_TEST_CASE(dtm_stages_reject_invalid_options) {
  const StageFixture lifted = make_square().run_stages("{type: dtm, neighbours: [2, 9]}");
  make_square().check_rejects("dtm, dtm", {"'dtm', which already exists in 'points'"});
  make_square().check_rejects("{type: dtm_grid, range: [1, 0]}", {"[low, high]"});
  make_square().check_rejects("{type: dtm_grid, nodes: 5000}", {"reduce 'nodes'"});
  lifted.check_rejects("dtm_grid", {"at most 3 axes"});
}

BOOST_AUTO_TEST_CASE(steps_appends_requested_coordinates) {
  BOOST_CHECK(make_series().run_stages("steps")["steps"] == make_series()["series"]);
  const StageFixture lifted = make_series().run_stages("{type: steps, differences: 2, time: true}");
  BOOST_TEST(lifted.get_channel("steps").axes ==
             (StringVector{"a", "b", "a_diff2", "b_diff2", "relative_time"}));
  check_near(lifted["steps"].coordinates, {1, 10, 0, 0, 0, 4, 30, 3, 20, 0.5, 2, 20, 1, 10, 1});
  check_near(make_series().run_stages("{type: steps, delays: [1, 2]}")["steps"].coordinates,
             {2, 20, 4, 30, 1, 10});
  BOOST_TEST(make_series().run_stages("{type: steps, delays: 5}")["steps"].size() == 0U);
}

BOOST_AUTO_TEST_CASE(fourier_matches_direct_transform) {
  Random random{Seed(1)};
  // The prime 67 is truncated to 66.
  for (const auto& [step_count, length] : {std::pair{2, 2}, {7, 7}, {12, 12}, {67, 66}}) {
    Measure series{2};
    for (int t = 0; t < step_count; ++t) series.add({random.normal(), 5 + random.normal()});
    DoubleVector expected;
    for (int k = 1; k <= length / 2; ++k) {
      for (size_t axis = 0; axis < 2; ++axis) {
        std::complex<double> sum;
        for (int t = 0; t < length; ++t)
          sum += series.get_point(t)[axis] * std::polar(1.0, 2 * std::numbers::pi * k * t / length);
        expected.push_back(std::sqrt(std::abs(sum) / std::sqrt(length)));
      }
    }
    const StageFixture transformed = StageFixture()
                                         .with_channel({"series", Kind::series, {"a", "b"}}, series)
                                         .run_stages("fourier");
    check_near(transformed["frequencies"].coordinates, expected, 1e-9);
    check_near(transformed["frequencies"].compute_mass(), step_count, 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(pixels_weights_by_intensity) {
  const StageFixture image =
      StageFixture().with_channel({"image", Kind::image}, Image{{2, 3}, {0, 0, 7, 2, 0, 0}});
  check_diagram_equals(image.run_stages("pixels")["pixels"], {{0, 2, 7}, {1, 0, 2}});
  image.check_rejects("{type: pixels, axes: x}", {"has 2 axes", "'axes'"});
  StageFixture()
      .with_channel({"image", Kind::image}, Image{{1, 1}, {-1}})
      .check_rejects("pixels", {"value -1"});
}
