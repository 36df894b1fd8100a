#include <ballast/ballast.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

Measure generate_cloud(size_t item_index, size_t point_count, double scale = 1) {
  Random random(Seed(1).with(item_index));
  Measure cloud{2};
  while (cloud.size() < point_count) cloud.add({scale * random.normal(), scale * random.normal()});
  return cloud;
}

TestResult run_permutation_test(size_t item_count,
                                const std::function<void(Sample&, size_t)>& add_item) {
  const auto world_communicator = Communicator::world();
  const Range local_range = own_share(world_communicator, item_count);
  Sample sample;
  for (size_t i = local_range.begin; i < local_range.end; ++i) add_item(sample, i);
  return permutation_test(world_communicator, sample, {.pipeline = "[cech]", .permutations = 199});
}

}  // namespace

BOOST_AUTO_TEST_CASE(permutation_test_counts_duplicates_once) {
  const TestResult result = run_permutation_test(18, [](Sample& sample, size_t i) {
    sample.add(generate_cloud(i % 6, 10), i % 2 == 0 ? "a" : "b");
  });
  BOOST_TEST(result.null_distribution.size() == 20U);  // 6 choose 3
}

BOOST_AUTO_TEST_CASE(permutation_test_ignores_point_counts) {
  const TestResult result = run_permutation_test(24, [](Sample& sample, size_t i) {
    sample.add(generate_cloud(i, i % 2 == 0 ? 10 : 100), i % 2 == 0 ? "a" : "b");
  });
  BOOST_TEST(result.p_value > 0.005);
}

BOOST_AUTO_TEST_CASE(permutation_test_detects_association_with_numeric_label) {
  const TestResult result = run_permutation_test(24, [](Sample& sample, size_t i) {
    sample.add(generate_cloud(i, 20, divide_as_double(i + 1, 4)), std::to_string(i));
  });
  BOOST_TEST(result.p_value == 0.005);
}
