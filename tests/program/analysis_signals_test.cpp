#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(analysis_signals_test)

BOOST_FIXTURE_TEST_CASE(analyses_exit_with_status_75_within_two_seconds_of_sigterm, CliFixture) {
  for (const char* experiment :
       {"distances\ndistance: {type: fisher, support: points}",
        "permutation_test\npermutations: 10000000\nrepresentation: entropy",
        "region_test\npermutations: 10000000", "rademacher\ncentres: 1000000"}) {
    write_file("a.yaml",
               fmt::format("dataset: {{type: cube, per_class: 300, points: 100, tilts: [0, 1]}}\n"
                           "pipeline: [cech, merge]\nexperiment: {}\n",
                           experiment));
    const ProcessResult result = run_shell(fmt::format(
        "timeout --preserve-status --kill-after 2 1 {} run a.yaml --overwrite --threads 1",
        get_program_path()));
    BOOST_TEST(result.exit_status == 75, experiment << ": " << result.err);
  }
}

BOOST_AUTO_TEST_SUITE_END()
