#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

namespace {

struct FilledCacheFixture : OrbitStudyFixture {
  FilledCacheFixture() {
    write_file("b.yaml", tiny_config);
    run("run b.yaml --out b");
    entry_directory = find_files("cache", ".h5").begin()->parent_path();
  }

  /// Adds a 2.1 MB chunk file whose last bytes look like a checksum.
  void enlarge_entry() const {
    write_file(entry_directory / "90-99.h5", std::string(2'100'000, 'a'));
  }

  fs::path entry_directory;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(cache_test, FilledCacheFixture)

BOOST_AUTO_TEST_CASE(cache_command_lists_entries_without_removing_them) {
  enlarge_entry();
  for (const char* command : {"cache", "cache b"})
    check_contains(run(command).out,
                   {"cache: 3 MB in 1 entry", entry_directory.filename().string()});
  BOOST_TEST(fs::exists(entry_directory));
}

BOOST_AUTO_TEST_CASE(cache_prune_keeps_foreign_files) {
  const std::set<fs::path> foreign_files{write_file(entry_directory / "7-9.h5", "notes"),
                                         write_file("cache/a/0-1.h5", "notes")};
  check_contains(run("cache --prune").out, {"removed", "0 entries"});
  BOOST_CHECK(find_files("cache", ".h5") == foreign_files);
}

BOOST_AUTO_TEST_CASE(cache_prune_limits_evict_least_recently_used_entries) {
  for (const std::string limit : {"--older-than 5", "--max-size 1M"}) {
    run("run b.yaml --out b");
    run("run b.yaml --out c --set seed=2");
    enlarge_entry();
    fs::last_write_time(entry_directory, fs::file_time_type::clock::now() - std::chrono::days(6));
    check_contains(run("cache --prune " + limit).out,
                   {"removed 3 MB in 1 entry", "cache: 1 MB in 1 entry"});
    BOOST_TEST(!fs::exists(entry_directory));
  }
}

BOOST_AUTO_TEST_CASE(cache_prune_keeps_leased_entries) {
  const ProcessResult result = run_script(fmt::format(R"sh(
    ballast run a.yaml --out a --threads 1 --checkpoint 0 {} &
    wait_until 'compgen -G "a/parts/*.checkpoint"'
    kill -STOP $!
    ballast cache --prune
    kill -KILL $!)sh",
                                                      long_fit_overrides));
  check_contains(result.out, {"in use"});
  BOOST_TEST(!fs::exists(entry_directory));
  BOOST_TEST(!find_files("cache", ".h5").empty());
}

BOOST_AUTO_TEST_CASE(cache_prune_keeps_entries_of_queued_jobs) {
  run_script(std::string(mock_slurm_script) + R"sh(
    ballast submit b.yaml --out c --set model.rounds=3
    ballast cache --prune | grep 'removed .* 0 entries'
    test -x cache/programs/*/ballast
    rm queued
    ballast cache --prune | grep 'removed .* 2 entries')sh");
}

BOOST_AUTO_TEST_SUITE_END()
