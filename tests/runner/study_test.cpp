#include "runner/study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_FIXTURE_TEST_SUITE(study_test, StudyFixture)

BOOST_AUTO_TEST_CASE(read_study_expands_product_of_sweep_axes) {
  const Study study = make_study({"sweep={seed: [1, 2], model.rounds: [3, 4, 5]}"});
  std::vector<size_t> combinations;
  for (const SweepPointConfig& sweep_point : study.sweep_points) {
    const ConfigNode& config = sweep_point.get_config();
    combinations.push_back(10 * config["seed"].as_size() + config["model"]["rounds"].as_size());
  }
  BOOST_CHECK(combinations == (std::vector<size_t>{13, 14, 15, 23, 24, 25}));
}

BOOST_AUTO_TEST_CASE(read_study_expands_select_within_each_sweep_point) {
  const Study study = make_study({"sweep.seed=[1, 2]", "select.model.rounds=[3, 4, 5]"});
  BOOST_REQUIRE(study.sweep_points.size() == 2);
  const Candidates& candidates = study.sweep_points[1].candidates;
  BOOST_REQUIRE(candidates.size() == 3);
  BOOST_TEST(candidates[2].config["seed"].as_size() == 2U);
  BOOST_TEST(candidates[2].config["model"]["rounds"].as_size() == 5U);
}

BOOST_AUTO_TEST_CASE(read_study_fills_defaults_without_reading_data) {
  const Study study = make_study({"dataset.path=missing.csv"});
  BOOST_TEST(study.config["seed"].as_size() == default_seed);
  BOOST_TEST(study.config["experiment"].as_string() == "mock");
}

BOOST_AUTO_TEST_CASE(read_study_validates_every_sweep_point) {
  check_throws_input_error([&] { std::ignore = make_study({"sweep.model.rounds=[1, 0]"}); },
                           {"got '0'"});
}

BOOST_AUTO_TEST_CASE(read_study_rejects_key_that_is_swept_and_selected) {
  const auto file = write_file("b.yaml",
                               "dataset: orbits\nsweep: {model.rounds: [1, 2]}\n"
                               "select: {model.rounds: [3, 4]}");
  check_throws_input_error([&] { read_study(file, {}, experiments.get_declarations()); },
                           {"b.yaml:3", "both swept and selected"});
}

BOOST_AUTO_TEST_SUITE_END()
