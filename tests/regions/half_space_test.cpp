#include <ballast/regions/exact_mass.hpp>
#include <ballast/regions/linear_filter.hpp>
#include <ballast/regions/rule_formatter.hpp>

#include "regions/lattice.hpp"
#include "support/simd_targets.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

const RegionSpace series_space{{{"series", Kind::series, {"a", "b"}}}, {{{0, 0}, 0.25}}};

HalfSpace make_half_space(LinearFilter filter, double threshold, TimeWindow window = {}) {
  return {std::make_shared<LinearFilter>(std::move(filter)), window, threshold};
}

Measure make_noise_series(size_t step_count, bool is_weighted, Random& random) {
  Measure series{2};
  while (series.size() < step_count) {
    series.add({random.normal(), random.normal()},
               is_weighted ? static_cast<double>(random.uniform_index(5)) : 1);
  }
  return series;
}

// Consecutive regions share an input, a dilation, a filter or a window. All taps sum to 0.
std::vector<Region> make_filter_regions(Random& random) {
  const std::vector<DoubleVector> tap_lists{
      {2, -1, -1, 2, -1, -1, -1, 2, -1}, {-1, -1, 2, 2, 2, -1, -1, -1, -1}, {-1, 1}, {1, -2, 1}};
  std::vector<Region> regions;
  for (const Weighting weighting : {Weighting::mass, Weighting::excess}) {
    for (const bool is_differenced : {false, true}) {
      for (const size_t dilation : {1, 3, 40}) {
        for (const DoubleVector& taps : tap_lists) {
          const LinearFilter filter{{0, 1}, {1, -0.5}, is_differenced, taps, dilation};
          for (const TimeWindow window : {TimeWindow{0.3, 0.55}, {0.3, 0.55}, {}, {0.7, 1}})
            regions.push_back({0, make_half_space(filter, random.normal(), window), weighting});
        }
      }
    }
  }
  return regions;
}

// Builds each point of the delay embedding, and applies the definition of the region to it.
double compute_embedded_mass(const Region& region, const Measure& series) {
  const auto& shape = std::get<HalfSpace>(region.shape);
  const LinearFilter& filter = *shape.filter;
  const auto count = static_cast<int>(series.size());
  const auto project = [&](int t) { return series.get_point(t)[0] - series.get_point(t)[1] / 2; };
  DoubleVector input;
  double padding = 0;
  for (int t = 0; t < count; ++t) {
    input.push_back(project(t) - (filter.is_differenced ? project(std::max(t - 1, 0)) : 0));
    padding += filter.is_differenced ? 0 : input.back() / count;
  }
  const auto dilation = static_cast<int>(filter.dilation);
  double mass = 0;
  for (int t = 0; t < count; ++t) {
    const double time = divide_as_double(t, std::max(count - 1, 1));
    double excess = -shape.threshold;
    int step = t - static_cast<int>(filter.taps.size() - 1) * dilation / 2;
    for (const double tap : filter.taps) {
      excess += tap * (step >= 0 && step < count ? input[step] : padding);
      step += dilation;
    }
    if (excess >= 0 && time >= shape.window.begin && time <= shape.window.end)
      mass += series.weights[t] * (region.weighting == Weighting::excess ? excess : 1);
  }
  return mass;
}

std::vector<float> evaluate_series(std::span<const Region> regions, const Measure& series) {
  return MassEvaluator(series_space, regions).evaluate(make_item("series", series));
}

bool is_near_mass(double actual, double expected) {
  return std::abs(actual - expected) <= 1e-4 * (1 + expected);
}

}  // namespace

BOOST_AUTO_TEST_CASE(filter_masses_match_explicit_embedding_at_every_length) {
  Random random{Seed(1)};
  const std::vector<Region> regions = make_filter_regions(random);
  for (const size_t step_count : {4200, 0, 2, 3, 15, 16, 17, 21, 130}) {
    for (const bool is_weighted : {false, true}) {
      const Measure series = make_noise_series(step_count, is_weighted, random);
      const std::vector<float> masses = evaluate_series(regions, series);
      for (size_t r = 0; r < regions.size(); ++r) {
        const double expected = compute_embedded_mass(regions[r], series);
        BOOST_REQUIRE(is_near_mass(masses[r], expected));
        BOOST_REQUIRE(is_near_mass(compute_exact_mass(regions[r], Kind::series, series), expected));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(series_of_one_step_is_in_every_window) {
  const Region region{0, make_half_space({{0}, {1}}, 1, {0.4, 0.6}), Weighting::excess};
  BOOST_TEST(evaluate_series({&region, 1}, counting_measure(2, {3, 0}))[0] == 2);
}

BOOST_AUTO_TEST_CASE(filter_response_at_one_step_matches_whole_series) {
  Random random{Seed(1)};
  const Measure series = make_noise_series(20, false, random);
  for (const bool is_differenced : {false, true}) {
    const LinearFilter filter{{1}, {2}, is_differenced, {1, 2, -1, 4}, 3};
    const DoubleVector responses = filter.compute_responses(series);
    for (size_t t = 0; t < series.size(); ++t)
      check_near(filter.compute_response(series, compute_mean_point(series), t), responses[t]);
  }
}

BOOST_AUTO_TEST_CASE(filter_masses_ignore_large_offset_of_series) {
  Random random{Seed(2)};
  const std::vector<Region> regions = make_filter_regions(random);
  Measure series = make_noise_series(100, false, random);
  const std::vector<float> expected = evaluate_series(regions, series);
  for (double& value : series.coordinates) value += 1e9;
  const std::vector<float> masses = evaluate_series(regions, series);
  for (size_t r = 0; r < regions.size(); ++r) BOOST_REQUIRE(is_near_mass(masses[r], expected[r]));
}

BOOST_AUTO_TEST_CASE(filter_masses_are_independent_of_batch_and_simd_target) {
  Random random{Seed(3)};
  const std::vector<Region> regions = make_filter_regions(random);
  for (const bool is_weighted : {false, true}) {
    const Measure series = make_noise_series(203, is_weighted, random);
    std::vector<float> expected;
    expected.reserve(regions.size());
    for (const Region& region : regions)
      expected.push_back(evaluate_series({&region, 1}, series)[0]);
    for_each_simd_target([&] { BOOST_CHECK(evaluate_series(regions, series) == expected); });
  }
}

BOOST_AUTO_TEST_CASE(infinite_point_has_mass_but_no_excess) {
  const HalfSpace shape = make_half_space({{0, 1}, {-1, 1}}, 1);
  const std::vector<Region> regions{{0, shape}, {0, shape, Weighting::excess}};
  const Measure diagram = counting_measure(2, {0, 0.5, 1, 4, 0, infinity});
  BOOST_TEST(evaluate_series(regions, diagram) == (std::vector<float>{2, 2}));
  BOOST_TEST(compute_exact_mass(regions[1], Kind::diagram, diagram) == 2);
}

BOOST_AUTO_TEST_CASE(half_spaces_that_differ_in_threshold_are_stored_as_one_entry) {
  Random random{Seed(1)};
  const std::vector<Region> regions = make_filter_regions(random);
  const DataTree tree = to_tree(regions);
  BOOST_TEST(tree.get_strings("shape").size() == regions.size() * 3 / 4);
  BOOST_CHECK(deserialise_regions(tree, series_space.channels) == regions);
}

BOOST_AUTO_TEST_CASE(half_space_from_parameters_rejects_invalid_values) {
  const DoubleVector valid = make_half_space({{1}, {1}, false, {-1, 1}, 2}, 0).get_parameters();
  BOOST_TEST(HalfSpace::from_parameters(valid, 2).has_value());
  // The axis count, the flag, the dilation, the axis, a tap and both ends of the window.
  for (const auto& [index, value] : std::vector<std::pair<size_t, double>>{
           {0, 2}, {1, 2}, {2, 0}, {3, 2}, {5, infinity}, {7, -1}, {8, 2}}) {
    DoubleVector parameters = valid;
    parameters[index] = value;
    BOOST_TEST(!HalfSpace::from_parameters(parameters, 2).has_value());
  }
}

BOOST_AUTO_TEST_CASE(filter_rules_state_taps_window_and_weighting) {
  const RuleFormatter formatter = make_identity_formatter(series_space, 0);
  BOOST_TEST(
      formatter.format_rule(
          {0, make_half_space({{1}, {1}, false, {1, -2, 1}, 4}, 0.5), Weighting::excess}, 3) ==
      "a total excess of over 3 in series points with b(t-4) - 2 b(t) + b(t+4) >= 0.5");
  BOOST_TEST(formatter.format_region(
                 {0, make_half_space({{0, 1}, {1, -1}, true, {2, -1, -1, 0}, 2}, 1, {0, 0.5})}) ==
             "series points with the filter [2, -1, -1, 0] of diff (a - b) at dilation 2 >= 1 at "
             "relative times in [0, 0.5]");
}
