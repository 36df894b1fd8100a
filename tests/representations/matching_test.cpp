#include <ballast/representations/landscape.hpp>
#include <ballast/representations/matching.hpp>

#include "representations/barcodes.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

double compute_distance_by_brute_force(const Barcode& a, const Barcode& b, double p) {
  const Bars first = augment_with_projections(a, b);
  const Bars second = augment_with_projections(b, a);
  double min_cost = infinity;
  auto permutation = make_iota(first.size());
  do {
    double cost = 0;
    for (size_t i = 0; i < first.size(); ++i) {
      const Bar& u = first[i];
      const Bar& v = second[permutation[i]];
      if (u.get_length() == 0 && v.get_length() == 0) continue;
      const double distance = std::max(std::abs(u.birth - v.birth), std::abs(u.death - v.death));
      cost = p == infinity ? std::max(cost, distance) : cost + std::pow(distance, p);
    }
    min_cost = std::min(min_cost, cost);
  } while (std::ranges::next_permutation(permutation).found);
  return p == infinity ? min_cost : std::pow(min_cost, 1 / p);
}

}  // namespace

BOOST_AUTO_TEST_CASE(bottleneck_distance_matches_known_values) {
  check_near(compute_bottleneck_distance(make_barcode({0, 1, 0, 1}), make_barcode({0, 1})), 0.5);
  check_near(compute_bottleneck_distance(make_barcode({0, 10}), make_barcode({5, 5})), 5);
}

BOOST_AUTO_TEST_CASE(barcode_distance_matches_infinite_bars_only_to_each_other) {
  const Barcode with_infinite_bar = make_barcode({0, infinity, 0.1, 0.5});
  BOOST_TEST(compute_bottleneck_distance(with_infinite_bar, make_barcode({0, 1, 0.1, 0.5})) ==
             infinity);
  check_near(with_infinite_bar.distance(make_barcode({3, infinity, 0.1, 0.5}), 2), 3);
}

BOOST_AUTO_TEST_CASE(landscape_rejects_fractional_and_excessive_weights) {
  check_throws_input_error([] { (void)Landscape(Barcode(Measure{2, {0, 1}, {0.5}})); },
                           {"weight 0.5"});
  check_throws_input_error([] { (void)Landscape(Barcode(Measure{2, {0, 1}, {1e12}})); },
                           {"longest"});
}

BOOST_AUTO_TEST_CASE(barcode_distance_matches_brute_force) {
  for_each_random_pair(3, [](const Barcode& a, const Barcode& b) {
    check_near(a.distance(b, infinity), compute_distance_by_brute_force(a, b, infinity));
    for (const double p : {1, 2})
      check_near(a.distance(b, p), compute_distance_by_brute_force(a, b, p));
  });
}

BOOST_AUTO_TEST_CASE(wasserstein_distance_with_equal_births_matches_brute_force) {
  Random random(Seed(8));
  const auto make_barcode_with_birth = [&](double birth, size_t count, bool has_ties) {
    Measure diagram = make_random_diagram(random, count, has_ties);
    for (size_t i = 0; i < count; ++i) diagram.get_point(i)[0] = birth;
    return Barcode(diagram);
  };
  for (size_t trial = 0; trial < 60; ++trial) {
    const Barcode a = make_barcode_with_birth(-0.125, random.uniform_index(5), trial % 2 == 0);
    const Barcode b = make_barcode_with_birth(-0.125, random.uniform_index(4), trial % 2 == 0);
    for (const double p : {1.0, 2.0, 3.5, infinity})
      check_near(a.distance(b, p), compute_distance_by_brute_force(a, b, p));
  }
}

BOOST_AUTO_TEST_CASE(wasserstein_distance_uses_internal_p) {
  // The diagonal is further in the Euclidean norm: (0, 4) is matched to a bar, but (0, 9) to the
  // diagonal.
  check_near(compute_wasserstein_distance(make_barcode({0, 4, 0, 1}), make_barcode({0, 1.5}),
                                          {.p = 2, .internal_p = 2}),
             std::sqrt(6.75));
  check_near(compute_wasserstein_distance(make_barcode({0, 9, 0, 1}), make_barcode({0, 1.5}),
                                          {.p = 1, .internal_p = 2}),
             0.5 + 9 / std::sqrt(2));
}

BOOST_AUTO_TEST_CASE(exact_matchings_agree_with_gudhi_and_hera) {
  Random random(Seed(9));
  for (size_t trial = 0; trial < 120; ++trial) {
    const auto make_random_points = [&] {
      matching::Points points;
      const Barcode bars(make_random_diagram(random, 1 + random.uniform_index(60), trial % 2 == 0));
      for (const Bar& bar : expand_multiplicities(bars.get_finite_bars()))
        points.emplace_back(bar.birth, bar.death + static_cast<double>(trial % 3));
      return points;
    };
    const matching::Points a = make_random_points();
    matching::Points b = trial % 5 == 0 ? a : make_random_points();
    for (auto& [birth, death] : b) death += trial % 5 == 0 ? 0.1 * random.uniform() : 0;
    check_near(matching::try_bottleneck_by_augmentation(a, b, SIZE_MAX).value_or(-1),
               matching::compute_bottleneck_by_bisection(a, b));
    BOOST_TEST((a.empty() || b.empty() || !matching::try_bottleneck_by_augmentation(a, b, 0)));
    if (!BALLAST_HAS_HERA) continue;
    const double p = 1 + divide_as_double(trial % 4, 2),
                 internal_p = trial % 7 < 3 ? infinity : divide_as_double(trial % 7, 3);
    check_near(matching::try_wasserstein_by_assignment(a, b, p, internal_p).value_or(-1),
               matching::compute_wasserstein_by_auction(a, b, p, internal_p, 1e-6), 2e-6);
  }
}

#if BALLAST_HAS_HERA
BOOST_AUTO_TEST_CASE(auction_terminates_on_nearly_equal_diagrams) {
  const matching::Points a{{0.1, 0.9}, {0.2, 0.5}, {0.3, 0.4}};
  matching::Points b = a;
  b[0].first = std::nextafter(0.1, 1.0);
  for (const double p : {1.0, 2.0, 3.5})
    check_near(matching::compute_wasserstein_by_auction(a, b, p, infinity, 1e-6), 0, 1e-3);
}
#endif

BOOST_AUTO_TEST_CASE(wasserstein_by_assignment_is_exact_unless_budget_is_exceeded) {
  Random random(Seed(10));
  for (size_t trial = 0; trial < 24; ++trial) {
    const auto make_random_points = [&](double min_length) {
      matching::Points points(100 + random.uniform_index(200));
      for (auto& [birth, death] : points)
        death = min_length +
                (trial % 2 == 0 ? divide_as_double(random.uniform_index(8), 8) : random.uniform());
      std::ranges::sort(points);
      return points;
    };
    const matching::Points a = make_random_points(0.125),
                           b = make_random_points(0.125 + divide_as_double(trial % 3, 2));
    const double p = 1 + divide_as_double(trial % 5, 2), internal_p = trial % 4 < 2 ? infinity : 2;
    check_near(matching::try_wasserstein_by_assignment(a, b, p, internal_p).value_or(-1),
               matching::try_wasserstein_with_equal_births(a, b, p, internal_p).value_or(-2));
    BOOST_TEST(
        !matching::try_wasserstein_by_assignment(a, b, p, internal_p, {.comparison_count = 10}));
    BOOST_TEST(
        !matching::try_wasserstein_by_assignment(a, b, p, internal_p, {.stored_pair_count = 10}));
  }
}

// Between a diagram and its translation, each bar costs the length of the translation.
BOOST_AUTO_TEST_CASE(wasserstein_distance_uses_auction_only_for_dense_diagrams) {
  const auto compute_distance_to_translation = [](size_t bar_count, double spacing) {
    Measure first{2}, second{2};
    for (size_t i = 0; i < bar_count; ++i) {
      const double birth = spacing * static_cast<double>(i);
      first.add({birth, birth + 5});
      second.add({birth + 0.125, birth + 5.125});
    }
    return compute_wasserstein_distance(Barcode(first), Barcode(second),
                                        {.p = 2, .relative_error = 0.01});
  };
  check_near(compute_distance_to_translation(40'000, 1), 200 * 0.125);
  if (BALLAST_HAS_HERA) {
    check_near(compute_distance_to_translation(2116, 1e-6), 46 * 0.125, 0.01);
  } else {
    check_throws_input_error([&] { compute_distance_to_translation(2116, 1e-6); },
                             {"2116 bars", "needs Hera"});
  }
}
