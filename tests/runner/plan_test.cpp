#include "runner/study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

size_t count_common_keys(const std::set<std::string>& first, const std::set<std::string>& second) {
  return std::ranges::count_if(first, [&](const std::string& key) { return second.contains(key); });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(plan_test, StudyFixture)

BOOST_AUTO_TEST_CASE(task_keys_do_not_depend_on_position_in_sweep) {
  const auto swept_keys = make_plan({"sweep.model.rounds=[3, 4]"}).list_task_keys();
  BOOST_TEST(swept_keys.size() == 8U);
  BOOST_TEST(count_common_keys(swept_keys, make_plan({"model.rounds=4"}).list_task_keys()) == 4U);
}

BOOST_AUTO_TEST_CASE(task_keys_depend_on_config) {
  const auto keys = make_plan().list_task_keys();
  for (const char* assignment :
       {"seed=2", "model.rounds=3", "pipeline=[cech]", "select.model.rounds=[20, 1]"}) {
    BOOST_TEST_INFO_SCOPE(assignment);
    BOOST_TEST(count_common_keys(keys, make_plan({assignment}).list_task_keys()) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(task_keys_depend_on_data_contents) {
  const auto keys = make_plan().list_task_keys();
  write_file("clouds.csv", clouds_csv + "c,1,6,6\n");
  BOOST_TEST(count_common_keys(keys, make_plan().list_task_keys()) == 0U);
  write_file("clouds.csv", clouds_csv);
  BOOST_CHECK(make_plan().list_task_keys() == keys);
}

BOOST_AUTO_TEST_CASE(list_distinct_tasks_merges_equal_sweep_points) {
  const Plan plan = make_plan({"sweep.model=[bba, {type: bba, rounds: 20}]"});
  BOOST_TEST(plan.sweep_points.size() == 2U);
  BOOST_TEST(plan.list_distinct_tasks().size() == 4U);
}

BOOST_AUTO_TEST_CASE(plan_keeps_sweep_points_beside_missing_data) {
  const Plan plan = make_plan({"sweep.dataset.path=[missing.csv, clouds.csv]"});
  check_contains(plan.describe_missing_data(), {"missing.csv"});
  BOOST_TEST(plan.sweep_points.at(0).tasks.empty());
  BOOST_TEST(plan.sweep_points.at(1).tasks.size() == 4U);
}

BOOST_AUTO_TEST_CASE(plan_throws_if_all_data_is_missing) {
  BOOST_CHECK_THROW(std::ignore = make_plan({"dataset.path=missing.csv"}), MissingDataError);
}

BOOST_AUTO_TEST_SUITE_END()
