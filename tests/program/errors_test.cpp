#include "program/cli_fixture.hpp"

using namespace ballast::testing;

namespace {

struct InvalidInputFixture : CliFixture {
  InvalidInputFixture() {
    write_file("rings.csv", make_rings_csv(20, 1));
    write_file("a.yaml",
               "dataset: {type: table, path: rings.csv}\nmodel: {type: bba, rounds: 2}\n");
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(errors_test)

BOOST_FIXTURE_TEST_CASE(invalid_config_reports_location_and_hint_once, InvalidInputFixture) {
  write_file("b.yaml", "extends: a.yaml\nmodel:\n  ronds: 3\n");
  check_fails("run b.yaml", {"b.yaml:3:3", "'ronds'", "did you mean 'rounds'"}, 3);
  check_fails("run a.yaml --set 'pipeline=[chec]'", {"--set pipeline", "did you mean 'cech'"});
  check_fails("run a.yaml --set 'pipeline=[birth_persistence]'",
              {"reads a diagram", "points (cloud)"});
  check_fails("run a.yaml --set 'select.seed=[1, 2]'", {"only keys of 'pipeline' and 'model'"});
  check_fails("run a.yaml --set 'sweep.model.rounds=[1, 0]'", {"got '0'"});
  check_fails("run a.yaml --set evaluation.positive=wid", {"did you mean 'wide'"});
  check_fails("train a.yaml --set 'sweep.seed=[1, 2]'", {"fits one case", "--set 'seed=1'"});
  check_fails("run missing.yaml", {"missing.yaml", "cannot be read"});
  BOOST_TEST(!std::filesystem::exists(get_path() / "results"));
}

BOOST_FIXTURE_TEST_CASE(invalid_arguments_are_rejected, InvalidInputFixture) {
  check_fails("", {"missing command"});
  check_fails("rnu a.yaml", {"did you mean 'run'"}, 2);
  check_fails("run a.yaml --bogus", {"--bogus", "ballast run --help"});
  check_fails("help bab", {"did you mean 'bba'"});
  check_fails("predict rings.csv rings.csv", {"rings.csv", "HDF5"});
  check_fails("run a.yaml --out rings.csv/a", {"cannot create directory"});
}

BOOST_FIXTURE_TEST_CASE(unusable_labels_are_rejected_by_name, InvalidInputFixture) {
  check_fails("run a.yaml --set evaluation.folds=11",
              {"class 'narrow' has only 10 items", "lower 'folds'"}, 2);
  check_fails("run a.yaml --set evaluation=given_split",
              {"item 'ring0'", "neither train nor test"});
  write_file("rings.csv", "id,label,x\na,same,1\nb,same,2\n");
  check_fails("run a.yaml", {"rings.csv", "one class, 'same'"});
}

BOOST_FIXTURE_TEST_CASE(invalid_item_on_one_rank_is_reported_once, InvalidInputFixture) {
  write_file("rings.csv", make_rings_csv(20, 1) + "last,wide,nan,1\n");
  check_fails("run a.yaml", {"rings.csv", "602"}, 3);
  check_fails("check a.yaml", {"rings.csv", "602"}, 3);
}

// The stage fails first while the items are loaded, then inside one of the tasks.
BOOST_FIXTURE_TEST_CASE(stage_error_on_one_rank_is_reported_once, InvalidInputFixture) {
  write_file("rings.csv", make_rings_csv(20, 1) + "last,wide,-50,1\n");
  check_fails("run a.yaml --out a --set 'pipeline=[{type: log, offset: 9}]' --ranks-per-task 3",
              {"item 'last'", "stage 'log'"}, 3);
  check_fails(
      "run a.yaml --out b --set 'pipeline=[standardise, {type: log, offset: 9}]' --ranks-per-task "
      "2",
      {"item 'last'"}, 5);
}

BOOST_FIXTURE_TEST_CASE(unlabelled_items_are_excluded_and_counted, InvalidInputFixture) {
  write_file("rings.csv", make_rings_csv(20, 1) + "u,NA,0,1\nv,,0,1\n");
  check_contains(run("run a.yaml").err, {"20 items in 2 classes; 2 unlabelled excluded"});
}

BOOST_AUTO_TEST_SUITE_END()
