#include <ballast/core/random.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(random_matches_splitmix64_reference_values) {
  Random random{Seed(0)};
  BOOST_TEST(random.next_uint64() == 0xe220a8397b1dcdafU);
  BOOST_TEST(random.next_uint64() == 0x6e789e6aa1b965f4U);
}

BOOST_AUTO_TEST_CASE(random_normal_has_gaussian_moments) {
  Random random{Seed(3)};
  constexpr int sample_count = 100'000;
  double second_moment = 0;
  double fourth_moment = 0;
  for (int i = 0; i < sample_count; ++i) {
    const double square = std::pow(random.normal(), 2);
    second_moment += square / sample_count;
    fourth_moment += square * square / sample_count;
  }
  BOOST_TEST(std::abs(second_moment - 1) < 0.02);
  BOOST_TEST(std::abs(fourth_moment - 3) < 0.15);
}

BOOST_AUTO_TEST_CASE(seed_depends_on_key_sequence) {
  const Seed seed(1);
  BOOST_TEST(seed.with(1).with(2).get_value() != seed.with(2).with(1).get_value());
  BOOST_TEST(seed.with("ab").with("c").get_value() != seed.with("a").with("bc").get_value());
  BOOST_TEST(seed.with(2).get_value() != Seed(2).with(1).get_value());
}

BOOST_AUTO_TEST_CASE(sample_indices_returns_uniform_sorted_subsets) {
  Random random{Seed(4)};
  std::vector<int> hit_counts(70);
  for (int trial = 0; trial < 10'000; ++trial) {
    const auto indices = random.sample_indices(7, hit_counts.size());
    BOOST_REQUIRE(indices.size() == 7);
    BOOST_REQUIRE(std::ranges::adjacent_find(indices, std::greater_equal()) == indices.end());
    for (const size_t index : indices) ++hit_counts.at(index);
  }
  for (const int count : hit_counts) BOOST_TEST(std::abs(count - 1000) < 130);
}
