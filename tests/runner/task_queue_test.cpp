#include <ballast/runner/task_queue.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// The even tasks are assigned to group 0, and the odd ones to group 1.
const std::vector<double> equal_task_costs(8, 1);

std::vector<size_t> claim_remaining_tasks(TaskQueue& queue) {
  std::vector<size_t> tasks;
  while (const auto task = queue.claim_next_task({})) tasks.push_back(*task);
  return tasks;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(task_queue_test, TemporaryDirectory)

BOOST_AUTO_TEST_CASE(idle_group_takes_unstarted_tasks_of_slow_group) {
  TaskQueue slow_queue(equal_task_costs, 0, 2, get_path());
  TaskQueue fast_queue(equal_task_costs, 1, 2, get_path());
  BOOST_CHECK(slow_queue.claim_next_task({}) == 0U);
  BOOST_CHECK(slow_queue.claim_next_task({}) == 2U);
  BOOST_TEST(claim_remaining_tasks(fast_queue) == (std::vector<size_t>{1, 3, 5, 7, 6, 4}));
  BOOST_TEST(claim_remaining_tasks(slow_queue).empty());
}

BOOST_AUTO_TEST_CASE(group_runs_assigned_tasks_without_claim_directory) {
  TaskQueue queue(equal_task_costs, 1, 2, get_path() / "missing");
  BOOST_TEST(claim_remaining_tasks(queue) == (std::vector<size_t>{1, 3, 5, 7}));
}

BOOST_AUTO_TEST_SUITE_END()
