#include <ballast/measure/logicle.hpp>

#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(columns_selects_by_name) {
  check_near(make_series().run_stages("{type: columns, pick: [b, a]}")["series"].get_point(0),
             {10, 1});
  check_near(make_series().run_stages("{type: columns, drop: a}")["series"].coordinates,
             {10, 30, 20});
}

BOOST_AUTO_TEST_CASE(rescaling_stages_transform_named_columns) {
  const StageFixture scaled =
      make_series().run_stages("{type: arcsinh, columns: b}, {type: log, offset: 1}");
  check_near(scaled["series"].get_point(0), {std::log(2), std::log(1 + std::asinh(2))});
  BOOST_TEST(scaled.get_channel("series").unit == "arcsinh(x / 5) of b, then log(x + 1)");
}

BOOST_AUTO_TEST_CASE(rank_stage_gives_weighted_mid_ranks) {
  const StageFixture ranked = StageFixture()
                                  .with_channel({"points", Kind::cloud, {"x", "y"}},
                                                Measure{2, {5, 1, 9, 2, 5, 3, -1, 4}, {1, 2, 1, 4}})
                                  .run_stages("{type: rank, columns: x}");
  check_near(ranked["points"].coordinates, {0.625, 1, 0.875, 2, 0.625, 3, 0.25, 4});
}

BOOST_AUTO_TEST_CASE(column_stages_reject_invalid_input) {
  make_series().check_rejects("columns", {"either 'pick' or 'drop'"});
  make_series().check_rejects("{type: columns, drop: [a, b]}", {"no column left"});
  make_square().check_rejects("log", {"where 'x' is 0", "'offset'"});
}

BOOST_AUTO_TEST_CASE(standardise_uses_training_moments) {
  ChannelFlow flow = make_square().flow;
  const ConfigNode stage_config = get_stage_types().resolve(ConfigNode::from_scalar("standardise"));
  const auto stage = std::get<FittedStage>(get_stage_types().make(stage_config, flow));
  BOOST_TEST(stage.channels == StringVector{"points"});
  const DoubleVector state = stage.fit({2, {1e9, 0.1, 1e9 + 5, 0.1}, {4, 1}});
  Measure test = counting_measure(2, {1e9 + 7, 0.6});
  stage.apply(test, state);
  check_near(test.coordinates, {3, 0.5});
  BOOST_TEST(stage.fit(Measure{2}) == (DoubleVector{0, 0, 1, 1}));
  check_throws_input_error([&] { stage.apply(test, {1, 2}); },
                           {"2 standardisation parameters", "2 columns"});
}

// The expected values are those of FlowUtils 1.2.2, which FlowKit uses.
BOOST_AUTO_TEST_CASE(logicle_matches_flowkit) {
  const auto transform = [](const std::string& stage) {
    return StageFixture()
        .with_channel({"points", Kind::cloud, {"x"}},
                      counting_measure(1, {-1e4, -100, 0.3, 1000, 1e7}))
        .run_stages(stage)["points"]
        .coordinates;
  };
  check_near(transform("logicle"), {-0.4616104350043351, 0.009041134692025388, 0.11144724043184115,
                                    0.45433757617239867, 1.3514744352671608});
  check_near(transform("{type: logicle, top: 1000, width: 1, decades: 4, negative_decades: 1}"),
             {-0.4010029960319952, 0.008361879241263415, 0.4051070110484852, 1, 1.801127037182811});
  check_near(transform("{type: logicle, top: 10000, width: 2, decades: 4}"),
             {0, 0.48795400049558824, 0.5000361442868566, 0.6179577736448304, 1.7905213708590126});
  check_near(
      transform("{type: logicle, top: 10000, width: 0}"),
      {-1, -0.5555565205434202, 0.044215556477753964, 0.777777787332255, 1.6666666665701568});
}

BOOST_AUTO_TEST_CASE(logicle_inverse_restores_data_units) {
  for (const double width : {0.0, 0.5, 2.25}) {
    const Logicle logicle({262144, width, 4.5, 0});
    for (const double value : {-1e200, -5e4, -3.0, 0.1, 70.0, 2e3, 262144.0, 1e200})
      BOOST_CHECK_CLOSE(logicle.invert(logicle.apply(value)), value, 1e-7);
  }
}

BOOST_AUTO_TEST_CASE(logicle_rejects_parameters_outside_standard) {
  make_series().check_rejects("{type: logicle, width: 3}", {"test.yaml:1", "'width' is 3", "2.25"});
  make_series().check_rejects("{type: logicle, negative_decades: -1}", {"[-0.5, 3.5]"});
}
