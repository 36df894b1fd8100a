#include <ballast/core/lease.hpp>

#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

#include <atomic>
#include <barrier>

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

BOOST_AUTO_TEST_SUITE(claim_test)

BOOST_FIXTURE_TEST_CASE(claim_directory_admits_one_concurrent_caller, TemporaryDirectory) {
  constexpr int thread_count = 4;
  std::atomic<int> success_count = 0;
  std::barrier barrier(thread_count);
  const auto try_claim = [&](int index) {
    std::unique_ptr<Lease> lease;
    barrier.arrive_and_wait();
    try {
      lease = claim_directory(get_path() / "out", "results", std::to_string(index));
    } catch (const std::runtime_error&) {
      lease.reset();
    }
    success_count += lease ? 1 : 0;
    barrier.arrive_and_wait();
  };
  for (int round = 1; round <= 3; ++round) {
    std::vector<std::jthread> threads;
    for (int index = 0; index < thread_count; ++index) threads.emplace_back(try_claim, index);
    threads.clear();
    BOOST_TEST(success_count == round);
  }
}

BOOST_FIXTURE_TEST_CASE(lease_of_another_host_expires_without_renewal, TemporaryDirectory) {
  const fs::path file = write_file(".ballast-results_0_4711_99_elsewhere_node12.lease", "first\n");
  check_throws_input_error([&] { claim_directory(get_path(), "results", "second"); },
                           {"process 4711 on node12"});
  BOOST_CHECK(claim_directory(get_path(), "results", "first"));
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::minutes(3));
  BOOST_CHECK(claim_directory(get_path(), "results", "second"));
  BOOST_TEST(!fs::exists(file));
}

BOOST_FIXTURE_TEST_CASE(run_locks_output_directory_until_killed, OrbitStudyFixture) {
  write_file("b.yaml", tiny_config);
  write_file("suite.yaml", "suite: {member: b.yaml}");
  const ProcessResult result = run_script(fmt::format(R"sh({}
    check_rejected() {{ ballast "$@" --out a --overwrite 2>&1 | grep -q 'is in use by another run'; }}
    ballast run a.yaml --out a --threads 1 {} &
    wait_until 'test -e a/manifest.h5'
    kill -STOP $!
    for command in 'run b.yaml' 'submit b.yaml' 'run suite.yaml'; do check_rejected $command; done
    ballast status a --format json
    ballast train b.yaml --out a
    kill -KILL $!
    wait $! || true
    ballast run b.yaml --out a --overwrite)sh",
                                                      mock_slurm_script, long_fit_overrides));
  check_contains(result.out, {R"("state": "running")"});
  BOOST_TEST(find_files("a", ".lease").empty());
}

BOOST_FIXTURE_TEST_CASE(train_locks_output_directory, OrbitStudyFixture) {
  write_file("b.yaml", tiny_config);
  const ProcessResult result = run_script(fmt::format(R"sh(
    ballast train a.yaml --out a --threads 1 {} &
    wait_until 'compgen -G "a/.*.lease"'
    kill -STOP $!
    status=0; ballast train b.yaml --out a || status=$?
    kill -KILL $!
    test $status = 2)sh",
                                                      long_fit_overrides));
  check_contains(result.err, {"a: is in use by another run"});
}

BOOST_FIXTURE_TEST_CASE(queued_jobs_lock_output_directory_against_other_configs,
                        OrbitStudyFixture) {
  write_file("b.yaml", tiny_config);
  const ProcessResult result = run_script(std::string(mock_slurm_script) + R"sh(
    ballast submit b.yaml --out a
    ballast run b.yaml --out a --set seed=2 && exit 1 || test $? = 2
    ballast run b.yaml --out a)sh");
  check_contains(result.err, {"has jobs in the queue"});
}

BOOST_AUTO_TEST_SUITE_END()
