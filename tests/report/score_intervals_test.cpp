#include <ballast/core/random.hpp>
#include <ballast/report/score_intervals.hpp>

#include "program/cli_fixture.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

struct IntervalFixture : CliFixture {
  // Returns the interval of the accuracy on one split, whose groups each have `group_size` items
  // with the outcome in `is_correct`.
  [[nodiscard]] ScoreInterval compute_accuracy_interval(const std::vector<bool>& is_correct,
                                                        size_t group_size,
                                                        size_t repeat_count) const {
    CasePredictions held_out{.classes = {"a", "b"}, .positive_class = 1};
    RepeatPredictions repeat{make_iota(is_correct.size() * group_size)};
    for (const size_t item : repeat.items) {
      const size_t group = item / group_size;
      const auto target = static_cast<double>(group % 2);
      const double prediction = is_correct[group] ? target : 1 - target;
      held_out.groups.push_back(group);
      held_out.targets.push_back(target);
      repeat.predictions.y_pred.push_back(prediction);
      repeat.predictions.scores.append_range(DoubleVector{1 - prediction, prediction});
    }
    repeat.predictions.y_true = held_out.targets;
    held_out.repeats.assign(repeat_count, repeat);
    CaseResults results{root};
    results.metrics["accuracy"].mean =
        divide_as_double(std::ranges::count(is_correct, true), is_correct.size());
    return compute_score_intervals(results, held_out).by_metric.at("accuracy");
  }

  hdf5::Group root = [&] {
    hdf5::Group::write_file(get_path() / "empty.h5", [](const hdf5::Group& /*group*/) {});
    return hdf5::Group::open(get_path() / "empty.h5");
  }();
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(compute_score_intervals_counts_groups_instead_of_items_or_repeats,
                        IntervalFixture) {
  std::vector<bool> is_correct(20, true);
  std::fill_n(is_correct.begin(), 5, false);
  const ScoreInterval expected = compute_accuracy_interval(is_correct, 1, 1);
  const ScoreInterval actual = compute_accuracy_interval(is_correct, 8, 3);
  BOOST_CHECK_CLOSE(actual.low, expected.low, 1e-6);
  BOOST_CHECK_CLOSE(actual.high, expected.high, 1e-6);
}

BOOST_FIXTURE_TEST_CASE(compute_score_intervals_gives_wilson_bound_for_perfect_score,
                        IntervalFixture) {
  const ScoreInterval interval = compute_accuracy_interval(std::vector(10, true), 4, 2);
  BOOST_CHECK_CLOSE(interval.low, 10 / (10 + 1.96 * 1.96), 0.01);
  BOOST_CHECK_CLOSE(interval.high, 1.0, 1e-9);
}

BOOST_FIXTURE_TEST_CASE(compute_score_intervals_covers_true_accuracy, IntervalFixture) {
  Random random{Seed(100)};
  size_t covered_count = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<bool> is_correct(16);
    std::ranges::generate(is_correct, [&] { return random.uniform() < 0.8; });
    const ScoreInterval interval = compute_accuracy_interval(is_correct, 3, 1);
    covered_count += interval.low <= 0.8 && interval.high >= 0.8 ? 1 : 0;
  }
  BOOST_TEST(covered_count >= 184U);
  BOOST_TEST(covered_count < 200U);
}
