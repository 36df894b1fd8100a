#include <ballast/mpi/mpi_environment.hpp>

#include "support/support.hpp"

#include <cstring>
#include <numeric>

using namespace ballast;

BOOST_AUTO_TEST_CASE(collectives_transfer_messages_above_two_gibibytes) {
  const auto world_communicator = Communicator::world();
  if (compute_memory_per_rank(world_communicator) < size_t{5} << 30) {
    finish_mpi();
    testing::skip_test("5 GB of memory for each rank");
  }
  constexpr size_t count = (size_t{1} << 28) + 3;
  // Tests are not optimised, so raw pointers are ten times faster than iterators.
  const auto check_all_values = [&](const std::vector<size_t>& values) {
    BOOST_REQUIRE(values.size() == count);
    size_t index = 0;
    for (const size_t* data = values.data(); index < count && data[index] == index;) ++index;
    BOOST_TEST(index == count);
  };
  std::vector<size_t> sent(world_communicator.is_root() ? count : 0);
  std::iota(sent.data(), sent.data() + sent.size(), 0);
  check_all_values(world_communicator.all_gather(sent));

  std::vector<size_t> counts(world_communicator.size());
  counts.back() = sent.size();
  std::vector<size_t> received;
  world_communicator.all_to_all<size_t>(sent, counts, received);
  if (!sent.empty()) std::memset(sent.data(), 0, count * sizeof(size_t));
  world_communicator.broadcast(world_communicator.is_root() ? sent : received,
                               world_communicator.size() - 1);
  check_all_values(world_communicator.is_root() ? sent : received);
}
