#include <ballast/learning/solver_scopes.hpp>

#include "support/support.hpp"

#include <cstdlib>

using namespace ballast;

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
namespace {

int mock_blas_thread_count = 4;

std::vector<int> draw_rand_values() { return {std::rand(), std::rand(), std::rand()}; }

}  // namespace

// A mock of FlexiBLAS's settings, which the test program exports for dlsym.
extern "C" {
[[gnu::visibility("default")]] int flexiblas_get_num_threads() { return mock_blas_thread_count; }
[[gnu::visibility("default")]] void flexiblas_set_num_threads(int count) {
  mock_blas_thread_count = count;
}
}

BOOST_AUTO_TEST_CASE(seeded_rand_scope_gives_sequence_of_srand) {
  std::srand(12345);
  const std::vector<int> expected = draw_rand_values();
  const SeededRandScope scope(12345);
  BOOST_TEST(draw_rand_values() == expected);
}

BOOST_AUTO_TEST_CASE(seeded_rand_scope_restores_state) {
  std::srand(7);
  const std::vector<int> expected = draw_rand_values();
  std::srand(7);
  {
    const SeededRandScope scope(8);
    BOOST_TEST(draw_rand_values() != expected);
  }
  BOOST_TEST(draw_rand_values() == expected);
}

BOOST_AUTO_TEST_CASE(serial_blas_scope_restores_thread_count) {
  {
    const SerialBlasScope scope;
    BOOST_TEST(mock_blas_thread_count == 1);
  }
  BOOST_TEST(mock_blas_thread_count == 4);
}
// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp,concurrency-mt-unsafe)
