#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

namespace {

// AddressSanitizer reserves terabytes of virtual address space.
#ifdef __SANITIZE_ADDRESS__
constexpr const char* ulimit_prefix = "";
#else
constexpr const char* ulimit_prefix = "ulimit -v 1500000 && ulimit -t 10 &&";
#endif

struct ResourceLimitFixture : CliFixture {
  /// Checks that `config` is rejected with `expected_message`, within 1.5 GB of address space and
  /// 10 s of CPU time.
  void check_rejected(const std::string& config, std::string_view expected_message) const {
    write_file("a.yaml", config);
    const ProcessResult result =
        run_shell(fmt::format("{} OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 '{}' check a.yaml",
                              ulimit_prefix, get_program_path()));
    BOOST_CHECK_MESSAGE(result.exit_status == 2,
                        expected_message << ": status " << result.exit_status);
    check_contains(result.err, {expected_message});
  }
};

std::string repeat_string(const std::string& text, size_t count) {
  std::string result;
  for (size_t i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(limits_test, ResourceLimitFixture)

BOOST_AUTO_TEST_CASE(oversized_deep_or_cyclic_configs_are_rejected) {
  check_rejected(repeat_string("# comment\n", 110'000), "maximum config size of 1 MiB");
  check_rejected("seed: " + repeat_string("[", 40) + repeat_string("]", 40), "nesting depth 32");
  check_rejected("seed: " + repeat_string("[", 500'000), "invalid YAML");
  check_rejected("seed: &a [*a]", "nesting depth 32");
  check_rejected(",", "a.yaml:1:1: invalid YAML");
  check_rejected("{seed: 1},", "invalid YAML");
  check_rejected("extends: a.yaml", "chain of config files is cyclic");
}

BOOST_AUTO_TEST_CASE(yaml_alias_expansion_and_key_count_are_limited) {
  std::string nested_aliases = "a0: &a0 [x]\n";
  std::string many_keys;
  for (int i = 1; i < 30; ++i)
    nested_aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  for (int i = 0; i < 1001; ++i) many_keys += fmt::format("k{}: 1\n", i);
  check_rejected(nested_aliases, "maximum of 100000 values");
  check_rejected(many_keys, "maximum of 1000 keys");
  check_rejected(
      "a: &a " + repeat_string("x", 500'000) + "\nb: [" + repeat_string("*a, ", 50'000) + "]",
      "maximum of 4 MiB after alias expansion");
}

BOOST_AUTO_TEST_CASE(oversized_sweeps_are_rejected) {
  const std::string hundred_values = "[" + repeat_string("1, ", 100) + "]";
  const std::string axes = fmt::format("seed: {0}, model.rounds: {0}", hundred_values);
  check_rejected("dataset: orbits\nsweep: {" + axes + ", model.depth: [1, 2]}",
                 "more than 10000 combinations");
  check_rejected(
      "dataset: {type: table, path: " + repeat_string("x", 500'000) + "}\nsweep: {" + axes + "}",
      "would exceed 500 MB");
  check_rejected("dataset: orbits\nselect: {model.rounds: [" + repeat_string("1, ", 10'000) + "]}",
                 "would exceed 500 MB");
}

BOOST_AUTO_TEST_CASE(oversized_or_cyclic_data_files_are_rejected) {
  // Concatenated gzip members form a valid gzip file. The reader may buffer 500 times its size,
  // which must fit in the address space limit.
  write_file("zeros", repeat_string("0", 1 << 22));
  BOOST_REQUIRE(run_shell("gzip zeros && for i in $(seq 100); do cat zeros.gz; done >line.csv.gz")
                    .exit_status == 0);
  check_rejected("dataset: {type: table, path: line.csv}",
                 "the line exceeds the maximum length of 64 MiB");

  const std::string header =
      "{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000, 2), }\n";
  write_file("set/a/claim.npy", std::string("\x93NUMPY\x01") + '\0' +
                                    static_cast<char>(header.size()) + '\0' + header);
  check_rejected("dataset: {type: files, path: set}", "is truncated");
  BOOST_REQUIRE(
      run_shell("gzip set/a/claim.npy && cat line.csv.gz >>set/a/claim.npy.gz").exit_status == 0);
  check_rejected("dataset: {type: files, path: set}", "500 times its size");

  BOOST_REQUIRE(run_shell("ln -s . set/a/one && ln -s . set/a/two").exit_status == 0);
  check_rejected("dataset: {type: files, path: set}", "symbolic link cycle");
  write_file("off/a/claim.off", "OFF\n4000000000 0 0\n0 0 0\n");
  check_rejected("dataset: {type: files, path: off}", "claim.off");
}

BOOST_AUTO_TEST_SUITE_END()
