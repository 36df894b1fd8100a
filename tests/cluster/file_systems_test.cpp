#include "cluster/orbit_study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(file_systems_test)

BOOST_FIXTURE_TEST_CASE(run_keeps_completed_tasks_on_full_or_read_only_disk, OrbitStudyFixture) {
  skip_unless_command_succeeds("unshare --map-root-user --mount mount -t tmpfs none .",
                               "mount namespaces");
  const ProcessResult result = run_script(R"sh(
    if [[ ! -v inside ]]; then inside=1 exec unshare --map-root-user --mount bash "$0"; fi
    mkdir disk && mount -t tmpfs -o size=4k none disk
    parts() { find disk -path '*/parts/*.h5' | sort; }
    # The disk grows, so that it fills up at the manifest, the cache, the parts and the results.
    for ((size = 4, turn = 0; ; size += 30 + size / 5, ++turn)); do
      mount -o remount,size=${size}k disk
      before=$(parts)
      if ((turn % 3 == 2)); then launch=("${launcher[@]}" 2); else launch=(); fi
      "${launch[@]}" ballast run a.yaml --out disk/a 2>log && break || test $? = 1
      grep 'ballast: .*No space left' log
      test -z "$(comm -23 <(echo "$before") <(parts))$(find disk -name '*.draft')"
      if [[ -e disk/a/manifest.h5 ]]; then state=$(ballast status disk/a || test $? = 1); [[ $state != *damaged* ]]; fi
    done
    mount -o remount,ro disk
    "${launcher[@]}" 2 ballast run a.yaml --out disk/a --set evaluation.repeats=3 && exit 1
    ballast run a.yaml --out disk/b && exit 1
    cp -r disk/a a)sh");
  check_contains(result.out, {"manifest.h5", "cache/", "parts/", "results.h5"});
  check_contains(result.err, {"Read-only", "disk/b: cannot create directory"});
  check_equals_serial_run("a");
}

BOOST_AUTO_TEST_SUITE_END()
