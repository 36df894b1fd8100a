#include <ballast/learning/logged_jobs.hpp>
#include <ballast/learning/svm.hpp>

#include "support/support.hpp"
#include "support/thread_backend.hpp"

#include <atomic>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Is not symmetric, so that it shows the order of the arguments.
double compute_ordered_entry(size_t a, size_t b) { return static_cast<double>(1000 * a + b); }

// Returns the rows of 3 overlapping classes in the plane, and sets the targets of `training_set`.
Matrix make_overlapping_classes(TrainingSet& training_set) {
  Random random{Seed(1)};
  Matrix vectors{45, 2};
  training_set.class_count = 3;
  for (size_t row = 0; row < vectors.row_count; ++row) {
    training_set.targets.push_back(static_cast<double>(row % 3));
    vectors.values.push_back(random.normal() + training_set.targets.back());
    vectors.values.push_back(random.normal());
  }
  return vectors;
}

// Checks that `fit` returns the same values from each checkpoint of a serial fit, on all ranks of
// the world, and that a later checkpoint leaves it fewer collectives.
[[maybe_unused]] void check_fit_resumes(
    const std::function<DoubleVector(const TrainingSet&, const Matrix&)>& fit) {
  TrainingSet training_set;
  const Matrix vectors = make_overlapping_classes(training_set);
  TrainingSet resumed = training_set;
  resumed.items.communicator = Communicator::world();
  std::vector<Int64Vector> checkpoints(1);
  training_set.replay_log = ReplayLog(Int64Vector{});
  training_set.on_progress = [&](double /*progress*/) {
    if (checkpoints.back() != training_set.replay_log.get_data())
      checkpoints.push_back(training_set.replay_log.get_data());
  };
  const DoubleVector expected = fit(training_set, vectors);
  BOOST_REQUIRE(checkpoints.size() > 3);
  std::vector<size_t> collective_counts;
  for (const Int64Vector& checkpoint : checkpoints) {
    resumed.replay_log = ReplayLog(checkpoint);
    const size_t initial_count = resumed.items.communicator.get_stats().collective_count;
    BOOST_TEST(fit(resumed, vectors) == expected);
    collective_counts.push_back(resumed.items.communicator.get_stats().collective_count -
                                initial_count);
  }
  BOOST_TEST(collective_counts.back() < collective_counts.front());
}

}  // namespace

BOOST_AUTO_TEST_CASE(compute_logged_matrix_resumes_at_other_rank_counts) {
  constexpr size_t size = 600;
  const Sequence<size_t> indices{size, [](size_t i) { return i; }};
  std::atomic<size_t> entry_count = 0;
  const auto is_matrix_correct = [&](const Communicator& communicator, const ReplayLog& replay_log,
                                     const ProgressCallback& on_progress) {
    const DistributedMatrix matrix = run_pairwise_computation<size_t>(
        communicator, indices, nullptr,
        [&](size_t a, size_t b) {
          ++entry_count;
          return compute_ordered_entry(a, b);
        },
        [&](const PairwiseComputation& computation) {
          return compute_logged_matrix(computation, communicator, replay_log, on_progress);
        });
    for (size_t i = matrix.local_rows.begin; i < matrix.local_rows.end; ++i) {
      for (size_t j = 0; j < size; ++j) {
        if (matrix.get_row(i)[j] != compute_ordered_entry(std::max(i, j), std::min(i, j)))
          return false;
      }
    }
    return true;
  };
  const ReplayLog replay_log(Int64Vector{});
  Int64Vector checkpoint;
  BOOST_TEST(is_matrix_correct({}, replay_log, [&](double /*progress*/) {
    if (checkpoint.empty()) checkpoint = replay_log.get_data();
  }));
  const size_t full_count = entry_count;
  for (const size_t rank_count : {1, 2, 7}) {
    entry_count = 0;
    for (auto& future : run_on_thread_ranks(rank_count, [&](const Communicator& communicator) {
           return is_matrix_correct(communicator, ReplayLog(checkpoint), {});
         }))
      BOOST_TEST(future.get());
    BOOST_TEST((rank_count < entry_count && entry_count < full_count - size));
  }
}

#if BALLAST_HAS_LIBSVM
BOOST_AUTO_TEST_CASE(fit_svm_resumes_from_checkpoints) {
  check_fit_resumes([](const TrainingSet& training_set, const Matrix& vectors) {
    const Communicator& communicator = training_set.items.communicator;
    const auto distances = DistributedMatrix::from_rows(
        communicator, own_share(communicator, vectors.row_count), [&](size_t i) {
          DoubleVector row(vectors.row_count);
          for (size_t j = 0; j < row.size(); ++j)
            row[j] = std::hypot(vectors(i, 0) - vectors(j, 0), vectors(i, 1) - vectors(j, 1));
          return row;
        });
    return fit_svm(training_set, distances, {Kernel::Type::gaussian, {2, 1}, {1, 10}, 2})
        .decision_function.coefficients.values;
  });
}
#endif

#if BALLAST_HAS_LIBLINEAR
BOOST_AUTO_TEST_CASE(fit_logistic_resumes_from_checkpoints) {
  check_fit_resumes([](const TrainingSet& training_set, const Matrix& vectors) {
    return fit_logistic(training_set, vectors, {.cost = 1}).coefficients.values;
  });
}
#endif
