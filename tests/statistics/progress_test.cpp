#include <ballast/statistics/bands.hpp>
#include <ballast/statistics/column_tests.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

struct Scalar {
  double value = 0;

  [[nodiscard]] double distance(const Scalar& other, double /*p*/) const {
    return std::abs(value - other.value);
  }
};

constexpr size_t scalar_count = 60;
const Sequence<Scalar> scalars{scalar_count,
                               [](size_t i) { return Scalar{divide_as_double(i, 7)}; }};

std::vector<LabelledItem> make_alternating_items() {
  std::vector<LabelledItem> items;
  for (size_t i = 0; i < scalar_count; ++i) items.push_back({i, i % 2, i});
  return items;
}

void check_progress_reports(const std::function<void(const ProgressCallback&)>& run_computation) {
  DoubleVector reports;
  run_computation([&](double progress) {
    // Calls a collective, as a real callback does: ranks that report out of lockstep would deadlock
    // or fail this check.
    BOOST_TEST(all_reduce_max(Communicator::world(), reports.size()) == reports.size());
    reports.push_back(progress);
  });
  BOOST_REQUIRE(reports.size() >= 2U);
  BOOST_TEST(std::ranges::is_sorted(reports));
  BOOST_TEST(reports.back() == 1);
}

}  // namespace

BOOST_AUTO_TEST_CASE(distance_matrix_reports_progress) {
  check_progress_reports([](const ProgressCallback& on_progress) {
    (void)compute_distance_matrix<Scalar>(Communicator::world(), scalars, 1, nullptr, on_progress);
  });
}

BOOST_AUTO_TEST_CASE(permutation_test_reports_progress) {
  check_progress_reports([](const ProgressCallback& on_progress) {
    (void)permutation_test(Communicator::world(), {make_alternating_items(), 99, Seed(1)}, scalars,
                           1, {}, on_progress);
  });
}

BOOST_AUTO_TEST_CASE(column_tests_and_bands_report_progress) {
  const auto world_communicator = Communicator::world();
  const auto items = make_alternating_items();
  const DistributedMatrix matrix = compute_distance_matrix(world_communicator, scalars, 1);
  check_progress_reports([&](const ProgressCallback& on_progress) {
    (void)test_columns(world_communicator, {items, 299, Seed(1)}, matrix.fetch_local_columns(),
                       on_progress);
  });
  check_progress_reports([&](const ProgressCallback& on_progress) {
    (void)compute_confidence_bands(matrix, group_by_class(items, 2), 0.95, 200, Seed(1),
                                   on_progress);
  });
}
