#include "program/rings_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(check_test)

BOOST_FIXTURE_TEST_CASE(resolved_config_reproduces_results, RingsFixture) {
  const std::string overrides =
      " --set 'sweep.evaluation=[holdout, {folds: 2}]' --set 'select.model.radii=[3, 5]'";
  run("run a.yaml --out a" + overrides);
  const ProcessResult check_result = run("check a.yaml" + overrides);
  check_contains(check_result.out, {"centres_per_round: 100", "3 tasks in total", "memory: about"});
  write_file("b.yaml", check_result.out);
  run("run b.yaml --out b");
  BOOST_TEST(have_equal_results("a", "b"));
}

// Generating all 5 x 10^10 points would take an hour.
BOOST_FIXTURE_TEST_CASE(check_generates_only_a_sample_of_items, CliFixture) {
  write_file("a.yaml", "dataset: {type: orbits, per_class: 100000, points: 100000}");
  check_contains(run("check a.yaml").out, {"500000 items in 5 classes", "memory: about"});
}

BOOST_AUTO_TEST_SUITE_END()
