#include <ballast/regions/centred_regions.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include "regions/lattice.hpp"
#include "support/simd_targets.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(mass_evaluator_matches_reference_on_each_simd_target) {
  Random random{Seed(1)};
  for (const size_t dimension : {1, 2, 3, 7}) {
    const auto regions = make_lattice_regions(dimension, random);
    for (const bool is_weighted : {false, true}) {
      // Sizes both grow and shrink, because each measure is packed into the buffer of the previous
      // one.
      for (const size_t point_count : {0, 1, 15, 16, 17, 5000, 300, 299, 301, 0, 2}) {
        const Measure measure = make_lattice_measure(dimension, point_count, is_weighted, random);
        const auto expected = compute_reference_masses(measure, regions);
        for_each_simd_target([&] {
          BOOST_CHECK(evaluate_masses(measure, regions, make_corner_sample(dimension)) == expected);
        });
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(mass_evaluator_is_bitwise_identical_across_simd_targets) {
  Random random{Seed(2)};
  Measure measure{3};
  while (measure.size() < 3000)
    measure.add({random.normal(), random.normal(), random.normal()}, random.uniform());
  const auto space = make_region_space(measure);
  const auto compute_regions_and_masses = [&] {
    const auto candidates = propose_centred_regions(
        space, std::vector{measure}, {.centre_count = 30, .radius_count = 20}, Seed(3));
    return std::pair(candidates.regions, evaluate_masses(measure, candidates.regions, measure));
  };
  const auto expected = compute_regions_and_masses();
  for_each_simd_target([&] { BOOST_CHECK(compute_regions_and_masses() == expected); });
  const auto exact = compute_reference_masses(measure, expected.first);
  for (size_t r = 0; r < exact.size(); ++r)
    BOOST_TEST(std::abs(expected.second[r] - exact[r]) < 1e-3);
}

BOOST_AUTO_TEST_CASE(mass_evaluator_is_invariant_to_translation_and_scale) {
  for (const auto& [shift, scale] :
       {std::pair(1e6, 1e-3), std::pair(0.0, 1e-30), std::pair(0.0, 1e30)}) {
    Measure line{1};
    for (int i = 0; i < 100; ++i) line.add({shift + scale * i});
    const std::vector<Region> regions{{0, Ball{{shift + 50 * scale}, 2.5 * scale}},
                                      {0, Box{{{0, shift + 10 * scale, shift + 19 * scale}}}}};
    BOOST_CHECK(evaluate_masses(line, regions, line) == (std::vector<float>{5, 10}));
  }
}

BOOST_AUTO_TEST_CASE(normalised_masses_are_invariant_to_point_duplication) {
  Random random{Seed(5)};
  Measure original = make_lattice_measure(2, 777, false, random);
  Measure tripled{2};
  for (size_t i = 0; i < 3 * original.size(); ++i) tripled.add(original.get_point(i / 3));
  normalise_mass(original);
  normalise_mass(tripled);
  const auto regions = make_lattice_regions(2, random);
  BOOST_CHECK(evaluate_masses(original, regions, make_corner_sample(2)) ==
              evaluate_masses(tripled, regions, make_corner_sample(2)));
}

BOOST_AUTO_TEST_CASE(mass_evaluator_applies_each_weighting) {
  const Measure diagram{2, {0, 1, 1, 4, 2, infinity, 9, 10}, {2, 1, 1, 4}};
  const Box early_birth_box{{{0, -infinity, 5}}};
  const std::vector<Region> regions{{0, early_birth_box},
                                    {0, early_birth_box, Weighting::persistence},
                                    {0, early_birth_box, Weighting::share}};
  const MassEvaluator evaluator({{make_diagram_channel("H1", "")}, {{{0, 0}}}}, regions);
  BOOST_CHECK(evaluator.evaluate(make_item("H1", diagram)) == (std::vector<float>{4, 5, 0.5}));
  BOOST_CHECK(evaluator.evaluate(make_item("H1", Measure{2})) == (std::vector<float>{0, 0, 0}));
}
