#include <ballast/runner/memory.hpp>

#include "runner/study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct MemoryFixture : StudyFixture {
  /// Estimates the distributed bytes of 100 clouds of 1000 points in the plane.
  [[nodiscard]] double estimate_distributed_bytes(
      const std::string& pipeline, Experiment::MemoryRequirement overhead = {}) const {
    const Plan plan =
        make_plan({"dataset={type: orbits, per_class: 20, points: 1000}", "pipeline=" + pipeline});
    return static_cast<double>(
        estimate_task_memory(*plan.sweep_points.at(0).sweep_point, overhead).distributed_bytes);
  }
};

constexpr double cloud_bytes = sizeof(double) * 100 * 1000 * 3;

}  // namespace

BOOST_FIXTURE_TEST_SUITE(memory_test, MemoryFixture)

BOOST_AUTO_TEST_CASE(estimate_task_memory_counts_points) {
  check_near(estimate_distributed_bytes("[]") / cloud_bytes, 1, 0.02);
}

BOOST_AUTO_TEST_CASE(estimate_task_memory_counts_copy_for_fitted_stage) {
  check_near(estimate_distributed_bytes("[standardise]") / cloud_bytes, 2, 0.04);
}

BOOST_AUTO_TEST_CASE(estimate_task_memory_measures_pipeline_output) {
  check_near(estimate_distributed_bytes("[{type: subsample, points: 100}]") / cloud_bytes, 0.1,
             0.02);
}

BOOST_AUTO_TEST_CASE(estimate_task_memory_excludes_streamed_items) {
  BOOST_TEST(estimate_distributed_bytes("[]", {{777, 0}, /*keeps_items_in_memory=*/false}) == 777);
}

BOOST_AUTO_TEST_CASE(compute_required_ranks_leaves_headroom_if_possible) {
  BOOST_TEST(compute_required_ranks({3000, 200}, 100, 1000) == 6U);
  BOOST_TEST(compute_required_ranks({3000, 200}, 4, 1000) == 4U);
}

BOOST_AUTO_TEST_CASE(compute_required_ranks_reports_sufficient_rank_count) {
  check_throws_input_error([] { compute_required_ranks({3000, 200}, 3, 1000); }, {"needs 4 ranks"});
}

BOOST_AUTO_TEST_CASE(compute_required_ranks_rejects_excessive_replicated_bytes) {
  check_throws_input_error([] { compute_required_ranks({0, 2000}, 100, 1000); },
                           {"regardless of the rank count"});
}

BOOST_AUTO_TEST_CASE(parse_byte_size_uses_powers_of_1024) {
  BOOST_TEST(parse_byte_size(ConfigNode::from_scalar("500M")) == 500U << 20);
  BOOST_TEST(parse_byte_size(ConfigNode::from_scalar("1.5 GB")) == 3U << 29);
}

BOOST_AUTO_TEST_CASE(parse_byte_size_rejects_invalid_size) {
  for (const char* text : {"500", "G", "-1G", "0M", "4X"}) {
    check_throws_input_error([&] { parse_byte_size(ConfigNode::from_scalar(text)); },
                             {"a size with its unit", text});
  }
}

BOOST_AUTO_TEST_SUITE_END()
