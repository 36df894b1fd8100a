#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(two_hosts_test)

BOOST_FIXTURE_TEST_CASE(fit_on_two_hosts_matches_serial_run, OrbitStudyFixture) {
  skip_unless_command_succeeds(
      "test $(id -u) = 0 && which ip orted && unshare --net --uts ip link add type veth",
      "root, network namespaces and Open MPI 4");
  run_script(fmt::format(
      "unset OMPI_MCA_orte_tmpdir_base; '{}' -n 4 '{}' run a.yaml --out a --threads 1 "
      "--ranks-per-task 4",
      (get_source_directory() / "tests/cluster/two-hosts").string(), get_program_path()));
  BOOST_CHECK(read_results("a", "run").get_strings("hosts") ==
              (StringVector{"host1", "host1", "host2", "host2"}));
  check_equals_serial_run("a");
}

BOOST_AUTO_TEST_SUITE_END()
