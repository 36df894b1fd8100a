#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(dataset_notes_test)

BOOST_FIXTURE_TEST_CASE(dataset_notes_are_printed_once_per_command, CliFixture) {
  std::string series = "@univariate true\n@missing true\n@classLabel true a b\n@data\n1,?,3,4:a\n";
  for (int item = 1; item < 8; ++item)
    series += fmt::format("{},2,5,1:{}\n", item, item % 2 == 0 ? "a" : "b");
  write_file("series.ts", series);
  write_file("a.yaml",
             "dataset: {type: ts, path: series.ts, missing: interpolate}\n"
             "model: {type: bba, rounds: 2}\nevaluation: {type: cross_validation, folds: 2}\n");
  write_file("all.yaml", "suite: {first: a.yaml, second: {config: a.yaml, set: [seed=2]}}");
  const auto check_note = [&](const std::string& command, size_t rank_count) {
    BOOST_TEST_INFO_SCOPE(command);
    const ProcessResult result = run(command, rank_count);
    check_contains(result.err, {"imputed 1 missing value"});
    BOOST_TEST(result.err.find("imputed") == result.err.rfind("imputed"));
  };
  check_note("check a.yaml", 0);
  check_note("submit all.yaml --dry-run", 0);
  check_note("run all.yaml", 0);
  check_note("train a.yaml --out model", 2);
  check_note("predict model series.ts", 2);
}

BOOST_AUTO_TEST_SUITE_END()
