#include <ballast/core/error.hpp>
#include <ballast/parallel/failure_notifier.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

void check_throws_collective_error(const std::function<void()>& work,
                                   const std::string& expected_message) {
  try {
    work();
    BOOST_ERROR("expected an InputError, but nothing was thrown");
  } catch (const InputError& error) {
    BOOST_TEST(error.what() == expected_message);
    BOOST_TEST(Communicator::world().is_collective(error));
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(all_gather_and_all_to_all_preserve_rank_order) {
  const auto world_communicator = Communicator::world();
  // Rank r has r values, so one has none.
  std::vector<size_t> expected;
  for (size_t r = 0; r < world_communicator.size(); ++r) expected.insert(expected.end(), r, r);
  BOOST_CHECK(world_communicator.all_gather(
                  std::vector(world_communicator.rank(), world_communicator.rank())) == expected);

  std::vector<size_t> sent;
  for (size_t r = 0; r < world_communicator.size(); ++r)
    sent.insert(sent.end(), world_communicator.rank(), world_communicator.rank() + 10 * r);
  std::vector<size_t> received;
  world_communicator.all_to_all<size_t>(
      sent, std::vector(world_communicator.size(), world_communicator.rank()), received);
  for (size_t& value : expected) value += 10 * world_communicator.rank();
  BOOST_CHECK(received == expected);
}

BOOST_AUTO_TEST_CASE(all_reduce_argmax_breaks_ties_by_lowest_id) {
  const auto world_communicator = Communicator::world();
  std::vector<ScoredCandidate> candidates{
      {static_cast<double>(world_communicator.rank()), world_communicator.rank()},
      {1, 100 - world_communicator.rank()}};
  world_communicator.all_reduce_argmax(candidates);
  BOOST_TEST(candidates[0].id == world_communicator.size() - 1);
  BOOST_TEST(candidates[1].id == 101 - world_communicator.size());
}

BOOST_AUTO_TEST_CASE(exception_propagates_to_all_ranks) {
  const auto world_communicator = Communicator::world();
  const auto throw_on_last_rank = [&] {
    if (world_communicator.rank() + 1 == world_communicator.size()) throw InputError("bad item");
  };
  check_throws_collective_error([&] { world_communicator.run_and_sync_errors(throw_on_last_rank); },
                                "bad item");
  const auto poll_until_peer_fails = [&](const FailureNotifier& notifier) {
    throw_on_last_rank();
    while (!notifier.has_peer_failed()) {
    }
  };
  check_throws_collective_error(
      [&] { FailureNotifier::run_monitored(world_communicator, poll_until_peer_fails); },
      "bad item");
}
