#include <ballast/regions/region_sampler.hpp>

#include "regions/lattice.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(region_sampler_isolates_sparse_tail) {
  Random random{Seed(10)};
  std::vector samples{Measure{2}};
  while (samples[0].size() < 5000) samples[0].add({random.uniform(), 1e-3 * random.uniform()});
  for (int i = 0; i < 5; ++i) samples[0].add({0.5, 1});
  const RegionSamplerOptions options{.box_count = 500, .weightings = {Weighting::mass}};
  RegionSpace space = make_region_space(samples[0]);
  const auto regions = RegionSampler(space, samples, options).sample_coarse_regions(Seed(1));
  BOOST_TEST(std::ranges::contains(evaluate_masses(samples[0], regions, samples[0]), 5.0F));
}

BOOST_AUTO_TEST_CASE(region_sampler_limits_bounded_axes_in_high_dimension) {
  Random random{Seed(10)};
  const RegionSamplerOptions options{.box_count = 500, .weightings = {Weighting::mass}};
  std::vector samples{Measure{100}};
  for (DoubleVector point(100); samples[0].size() < 200; samples[0].add(point))
    std::ranges::generate(point, [&] { return random.normal(); });
  const RegionSpace space = make_region_space(samples[0]);
  const auto high_dimensional_regions =
      RegionSampler(space, samples, options).sample_coarse_regions(Seed(1));
  BOOST_TEST(!std::ranges::contains(
      evaluate_masses(samples[0], high_dimensional_regions, samples[0]), 0.0F));
  for (const Region& region : high_dimensional_regions)
    BOOST_REQUIRE(std::get<Box>(region.shape).intervals.size() <= 3);
}
