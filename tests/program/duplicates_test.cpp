#include "program/cli_fixture.hpp"
#include "program/cohort_table.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

enum class Pairing { same_label, conflicting_labels, grouped };

struct DuplicatesFixture : CliFixture {
  /// Items 2k and 2k + 1 are copies of the same noise cloud.
  void write_pairs(size_t pair_count, Pairing pairing = Pairing::same_label) const {
    CohortTable table(Seed(1));
    for (size_t pair = 0; pair < pair_count; ++pair) {
      const auto points = table.draw_points(10);
      const std::string group = pairing == Pairing::grouped ? std::to_string(pair) : "";
      table.add_item(pair % 2 == 0 ? "a" : "b", points, group);
      table.add_item((pair % 2 == 0) != (pairing == Pairing::conflicting_labels) ? "a" : "b",
                     points, group);
    }
    write_file("data.csv", table.get_csv());
  }

  void write_config(const std::string& extra_yaml) const {
    write_file("a.yaml", "dataset: {type: table, path: data.csv}\n" + extra_yaml);
  }

  void check_pairs_share_fold(const std::string& output_directory, size_t case_index = 0) const {
    const DataTree tasks =
        read_results(output_directory, fmt::format("cases/{}/tasks", case_index));
    for (const auto& [task_name, task_result] : tasks.groups) {
      const Int64Vector& test_indices = task_result.get_int64s("test_items");
      for (const auto item_index : test_indices)
        BOOST_TEST(std::ranges::contains(test_indices, item_index ^ 1));
    }
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(duplicates_test)

BOOST_FIXTURE_TEST_CASE(duplicates_share_fold_in_every_evaluation, DuplicatesFixture) {
  for (const Pairing pairing : {Pairing::same_label, Pairing::conflicting_labels}) {
    write_pairs(10, pairing);
    write_config(
        "model: {type: nearest_mean, representation: atol}\n"
        "sweep: {evaluation: [cross_validation, holdout, leave_one_out]}\n");
    run("run a.yaml --out a --overwrite");
    for (const size_t case_index : {0, 1, 2}) check_pairs_share_fold("a", case_index);
    BOOST_TEST(read_summary_row("a", "accuracy", 2).at("runs") == "10");
  }
}

BOOST_FIXTURE_TEST_CASE(duplicates_act_as_groups_in_selection_and_early_stopping,
                        DuplicatesFixture) {
  write_config(
      "model: {type: trees, boxes: 50}\nevaluation: holdout\nselect: {model.depth: [3, 4]}\n");
  write_pairs(20);
  run_on_one_and_three_ranks();
  write_pairs(20, Pairing::grouped);
  run("run a.yaml --out grouped");
  BOOST_CHECK(read_results("one", "cases/0/tasks/0/model") ==
              read_results("grouped", "cases/0/tasks/0/model"));
}

BOOST_FIXTURE_TEST_CASE(duplicate_count_is_reported_on_cache_hit, DuplicatesFixture) {
  write_pairs(6);
  write_config("experiment: diagrams\n");
  for (const char* output_directory : {"computed", "cached"}) {
    check_contains(run(fmt::format("run a.yaml --out {}", output_directory)).err,
                   {"duplicate items: 6 of 12 ('i1' is identical to 'i0')"});
    BOOST_TEST(read_results(output_directory, "cases/0/items").get_int64("duplicate_count") == 6);
  }
}

BOOST_FIXTURE_TEST_CASE(given_split_excludes_training_copies_of_test_items, DuplicatesFixture) {
  CohortTable table(Seed(2));
  for (size_t i = 0; i < 12; ++i)
    table.add_item(i % 2 == 0 ? "a" : "b", table.draw_points(10), "", "train");
  const auto first_cloud = table.draw_points(10);
  const auto second_cloud = table.draw_points(10);
  table.add_item("a", first_cloud, "", "test");
  table.add_item("b", second_cloud, "", "test");
  write_config("model: {type: bba, rounds: 3}\nevaluation: given_split\n");
  write_file("data.csv", table.get_csv());
  run("run a.yaml --out disjoint");
  table.add_item("a", first_cloud, "", "train");
  table.add_item("b", second_cloud, "", "train");
  write_file("data.csv", table.get_csv());
  run("run a.yaml --out overlapping");
  BOOST_CHECK(read_results("disjoint", "cases/0/tasks/0/model") ==
              read_results("overlapping", "cases/0/tasks/0/model"));
}

BOOST_FIXTURE_TEST_CASE(class_of_identical_items_is_rejected_by_name, DuplicatesFixture) {
  CohortTable table(Seed(3));
  const auto points = table.draw_points(10);
  for (size_t i = 0; i < 6; ++i) {
    table.add_item("varied", table.draw_points(10));
    table.add_item("repeated", points);
  }
  write_file("data.csv", table.get_csv());
  write_config("");
  check_fails("run a.yaml", {"class 'repeated' has only 1 group (6 items)", "identical items"}, 2);
}

BOOST_AUTO_TEST_SUITE_END()
