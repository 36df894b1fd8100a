#include "program/paper_config_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(shipped_configs_test)

BOOST_FIXTURE_TEST_CASE(quickstart_accuracy_exceeds_chance, CliFixture) {
  run("run " + quote_config_path("quickstart.yaml"));
  BOOST_TEST(read_metric_mean("results/configs-quickstart", "accuracy") > 0.75);
}

BOOST_FIXTURE_TEST_CASE(shipped_configs_are_valid, CliFixture) {
  write_file("no-data/empty", "");
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(get_source_directory() / "configs")) {
    if (entry.path().extension() != ".yaml") continue;
    const ProcessResult result =
        try_run(fmt::format("check '{}' --data-dir no-data", entry.path().string()));
    // The whole config is validated before the data is searched for.
    const bool is_data_missing = result.exit_status == 2 && result.err.contains("no-data");
    const bool is_library_missing = !(BALLAST_HAS_LIBLINEAR && BALLAST_HAS_LIBSVM) &&
                                    result.err.contains("which this build lacks");
    BOOST_CHECK_MESSAGE(result.exit_status == 0 || is_data_missing || is_library_missing,
                        entry.path() << ": " << result.err);
  }
}

BOOST_AUTO_TEST_SUITE_END()
