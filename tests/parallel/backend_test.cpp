#include <ballast/core/error.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/parallel/collectives.hpp>

#include "support/support.hpp"
#include "support/thread_backend.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct CustomError : std::runtime_error {
  CustomError() : runtime_error("custom failure") {}
};

// Throws `error` on the last of three ranks, and returns the future of each rank.
template <class Error>
std::vector<std::future<void>> throw_on_last_thread_rank(const Error& error) {
  return run_on_thread_ranks(3, [&](const Communicator& communicator) {
    communicator.run_and_sync_errors([&] {
      if (communicator.rank() == 2) throw Error(error);
    });
  });
}

template <class Expected, class Thrown>
void check_all_ranks_throw(const Thrown& thrown) {
  for (auto& future : throw_on_last_thread_rank(thrown)) {
    BOOST_CHECK_EXCEPTION(future.get(), Expected, [&](const Expected& error) {
      return std::string_view(error.what()).contains(thrown.what()) &&
             dynamic_cast<const CollectiveError*>(&error) != nullptr;
    });
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(default_all_reduce_sum_adds_all_ranks) {
  const auto sum_values = [](const Communicator& communicator) {
    return communicator.all_reduce_sum(10 + communicator.rank());
  };
  for (auto& future : run_on_thread_ranks(3, sum_values)) BOOST_TEST(future.get() == 33U);
}

BOOST_AUTO_TEST_CASE(default_all_reduce_argmax_breaks_ties_by_lowest_id) {
  const auto find_best_ids = [](const Communicator& communicator) {
    const size_t rank = communicator.rank();
    std::vector<ScoredCandidate> candidates{{rank == 1 ? 5.0 : 4.0, rank}, {1, 100 - rank}};
    communicator.all_reduce_argmax(candidates);
    return std::vector{candidates[0].id, candidates[1].id};
  };
  for (auto& future : run_on_thread_ranks(3, find_best_ids))
    BOOST_CHECK(future.get() == (std::vector<std::uint64_t>{1, 98}));
}

BOOST_AUTO_TEST_CASE(default_split_throws_logic_error) {
  auto futures = run_on_thread_ranks(
      1, [](const Communicator& communicator) { return communicator.split(0).size(); });
  BOOST_CHECK_THROW(futures[0].get(), std::logic_error);
}

BOOST_AUTO_TEST_CASE(run_and_sync_errors_preserves_exception_types) {
  check_all_ranks_throw<InputError>(InputError("invalid item"));
  check_all_ranks_throw<MissingDataError>(MissingDataError("missing file"));
  check_all_ranks_throw<Interrupted>(Interrupted());
  for (auto& future : throw_on_last_thread_rank(std::bad_alloc()))
    BOOST_CHECK_THROW(future.get(), std::bad_alloc);
}

BOOST_AUTO_TEST_CASE(run_and_sync_errors_converts_custom_exception_on_several_ranks) {
  check_all_ranks_throw<std::runtime_error>(CustomError());
}

BOOST_AUTO_TEST_CASE(run_and_sync_errors_preserves_custom_exception_on_one_rank) {
  BOOST_CHECK_THROW(Communicator().run_and_sync_errors([] { throw CustomError(); }), CustomError);
}

BOOST_AUTO_TEST_CASE(run_and_sync_errors_reports_lowest_rank_that_was_not_interrupted) {
  const auto throw_on_all_ranks = [](const Communicator& communicator) {
    communicator.run_and_sync_errors([&] {
      if (communicator.is_root()) throw Interrupted();
      throw InputError("rank {}", communicator.rank());
    });
  };
  for (auto& future : run_on_thread_ranks(3, throw_on_all_ranks))
    check_throws_input_error([&] { future.get(); }, {"rank 1"});
}
