#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

namespace {

struct TinyStudyFixture : OrbitStudyFixture {
  TinyStudyFixture() { write_file("a.yaml", tiny_config); }

  /// Checks that `command` leaves a user's `file` unchanged, and replaces it with --overwrite.
  void check_requires_overwrite(const std::string& command, const std::string& file) const {
    BOOST_TEST_INFO_SCOPE(command + ": " + file);
    write_file(file, "notes\n");
    check_fails(command, {file + ": was not written by Ballast", "--overwrite"});
    BOOST_TEST(read_file(get_path() / file) == "notes\n");
    run(command + " --overwrite");
    BOOST_TEST(read_file(get_path() / file) != "notes\n");
  }

  /// Writes data/CLASS/N.csv, and the config files.yaml that reads them.
  void write_cloud_files() const {
    for (int item = 0; item < 8; ++item) {
      write_file(fmt::format("data/{}/{}.csv", item % 2 == 0 ? "even" : "odd", item),
                 fmt::format("x,y\n{0},1\n2.5,{0}\n0.5,3\n", item));
    }
    write_file("files.yaml",
               "dataset: {type: files, path: data}\nmodel: {type: bba, rounds: 2}\n"
               "evaluation: {type: cross_validation, folds: 2}\n");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(replacement_test, TinyStudyFixture)

BOOST_AUTO_TEST_CASE(run_requires_overwrite_for_foreign_files) {
  for (const char* name :
       {"report.html", "manifest.h5", "results.h5", "summary.csv", "predictions.csv"})
    check_requires_overwrite("run a.yaml --out a", fmt::format("a/{}", name));
  const fs::path figure = *find_files("a/figures", ".svg").begin();
  check_requires_overwrite("run a.yaml --out a", figure.lexically_relative(get_path()));
}

BOOST_AUTO_TEST_CASE(other_commands_require_overwrite_for_foreign_files) {
  write_file("all.yaml", "suite: {member: a.yaml}");
  check_requires_overwrite("train a.yaml --out a", "a/model.h5");
  check_requires_overwrite("run all.yaml --out s", "s/suite.yaml");
  check_requires_overwrite("run all.yaml --out s", "s/report.html");
  check_requires_overwrite("merge s/member", "s/member/report.html");
  check_requires_overwrite("report s --out page", "page/report.html");
  write_file("queued/report.html", "notes\n");
  check_fails("submit a.yaml --out queued --dry-run", {"report.html: was not written"});
}

BOOST_AUTO_TEST_CASE(overwrite_never_replaces_input_files) {
  const std::string table = make_rings_csv(8, 1);
  write_file("a/summary.csv", table);
  fs::create_symlink("a/summary.csv", get_path() / "link.csv");
  check_fails("run a.yaml --out a --overwrite --set 'dataset={type: table, path: link.csv}'",
              {"a/summary.csv: is an input"});
  BOOST_TEST(read_file(get_path() / "a/summary.csv") == table);
}

BOOST_AUTO_TEST_CASE(temporary_file_cleanup_keeps_user_dotfiles) {
  const fs::path file = write_file("a/.thesis.draft", "notes\n");
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(2));
  run("run a.yaml --out a");
  BOOST_TEST(fs::exists(file));
}

BOOST_AUTO_TEST_CASE(outputs_in_data_directory_do_not_change_digest) {
  write_cloud_files();
  run("run files.yaml --out data/results/first");
  run("train files.yaml --out data/model");
  run("report data/results/first --out data/page");
  check_contains(run("run files.yaml --out data/results/first").err, {"2 of 2 tasks are done"});
  for (const char* directory : {"results/first", "results/cache", "model", "cache", "page"})
    BOOST_TEST(fs::exists(get_path() / "data" / directory / ".ballast"));
}

BOOST_AUTO_TEST_CASE(scanned_data_directory_is_rejected_as_output) {
  write_cloud_files();
  check_fails("run files.yaml --out data/odd", {"contains files of the dataset", "--out"});
  check_fails("train files.yaml --cache-dir data",
              {"contains files of the dataset", "--cache-dir"});
  run("run a.yaml --out a");
  run("report a --out data/odd");
  BOOST_TEST(!fs::exists(get_path() / "data/odd/.ballast"));
}

BOOST_AUTO_TEST_CASE(fingerprint_mismatch_reports_only_the_changed_key) {
  for (const char* command :
       {"run a.yaml --out a", "run a.yaml --out b --shard 0/2", "train a.yaml --out c"}) {
    run(command);
    const ProcessResult result = try_run(fmt::format("{} --set model.rounds=3", command));
    check_contains(result.err, {"another config (model.rounds was 2, is 3);"});
  }
}

BOOST_AUTO_TEST_CASE(fingerprint_mismatch_reports_changed_data_files) {
  write_cloud_files();
  run("run files.yaml --out a");
  write_file("data/odd/3.csv", "x,y\n1,1\n2,5\n");
  fs::rename(get_path() / "data/even/0.csv", get_path() / "data/odd/0.csv");
  check_fails("run files.yaml --out a",
              {"contains results of other data (", "odd/3.csv has changed", "odd/0.csv is new",
               "even/0.csv is missing);"});
}

BOOST_AUTO_TEST_SUITE_END()
