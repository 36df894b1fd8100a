#include <ballast/core/random.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/parallel/partitioning.hpp>

#include "support/support.hpp"

#include <numeric>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(partitions_are_exact_covers_with_balanced_loads) {
  Random random{Seed(1)};
  for (const size_t worker_count : {1, 2, 7, 60}) {
    std::vector<double> costs(50);
    for (double& cost : costs) cost = random.uniform(0, 10);
    const double mean_load = sum_sequentially(costs) / static_cast<double>(worker_count);
    size_t expected_begin = 0;
    std::vector<int> assignment_counts(costs.size());
    for (size_t worker_index = 0; worker_index < worker_count; ++worker_index) {
      const Range range = compute_contiguous_partition(costs, worker_index, worker_count);
      BOOST_TEST(range.begin == std::exchange(expected_begin, range.end));
      BOOST_TEST(std::accumulate(costs.data() + range.begin, costs.data() + range.end, 0.0) <=
                 mean_load + 10);
      double load = 0;
      for (const size_t job : get_assigned_jobs(costs, worker_index, worker_count)) {
        ++assignment_counts[job];
        load += costs[job];
      }
      BOOST_TEST(load <= mean_load + 10);
    }
    BOOST_TEST(expected_begin == costs.size());
    BOOST_CHECK(assignment_counts == std::vector(costs.size(), 1));
  }
}

BOOST_AUTO_TEST_CASE(choose_group_count_prefers_one_rank_per_task) {
  BOOST_TEST(choose_group_count(std::vector(100, 1.0), 4, 4) == 4U);
  BOOST_TEST(choose_group_count(std::vector(2, 1.0), 8, 8) == 2U);
  BOOST_TEST(choose_group_count(std::vector(100, 1.0), 8, 2) == 2U);
  BOOST_TEST(choose_group_count(std::vector{100.0, 1.0}, 2, 2) == 1U);
}
