#include "program/cli_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(help_test)

BOOST_FIXTURE_TEST_CASE(help_lists_declared_components, CliFixture) {
  check_contains(run("--version").out, {"ballast 0."});
  check_contains(run("help").out, {"predict", "trees", "orbits", "cech", "bba", "holdout"});
  check_contains(run("help bba").out, {"rounds: integer in [1, 100000]; default 20"});
}

BOOST_FIXTURE_TEST_CASE(reference_documentation_matches_help_output, CliFixture) {
  BOOST_CHECK_MESSAGE(
      run("help --markdown").out == read_file(get_source_directory() / "docs/reference.md"),
      "out of date; run: build/bin/ballast help --markdown > docs/reference.md");
}

BOOST_AUTO_TEST_SUITE_END()
