#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(band_keeps_exactly_the_loops_of_noisy_circles) {
  Random random(Seed(1));
  Sample sample;
  for (size_t i = 0; i < 6; ++i) {
    // No circle gives a filled square.
    const size_t circle_count = i % 3;
    Measure cloud{2};
    while (cloud.size() < 150) {
      const double angle = random.uniform(0, 2 * std::numbers::pi);
      const double radius = 1 + 0.05 * random.normal();
      const double centre = cloud.size() % 2 < circle_count - 1 ? 3 : 0;
      if (circle_count == 0) {
        cloud.add({angle, random.uniform(0, 6)});
      } else {
        cloud.add({centre + radius * std::cos(angle), radius * std::sin(angle)});
      }
    }
    sample.add(std::move(cloud));
  }
  for (const char* pipeline : {"[cech]", "[rips, birth_persistence]",
                               "[{type: dtm_grid, neighbours: 5, nodes: 32}, cubical]"}) {
    const DiagramBands bands = compute_diagram_bands({}, sample, {pipeline, {}, 39});
    const std::string& name = bands.channels[1].name;
    size_t noise_count = 0;
    for (size_t i = 0; i < 6; ++i) {
      BOOST_TEST(bands.signal[i].get(name).size() == i % 3);
      noise_count += bands.diagrams[i].get(name).size() - i % 3;
    }
    BOOST_TEST(noise_count > 5U);
  }
}

BOOST_AUTO_TEST_CASE(band_width_is_in_the_units_of_the_filtration) {
  // With probability 1/2, a resample omits one of the two points.
  Sample sample;
  sample.add(counting_measure(1, {0, 6}));
  const auto compute_width = [&](const char* pipeline) {
    return compute_diagram_bands({}, sample, {pipeline, {}, 39}).widths(0, 0);
  };
  check_near(compute_width("[cech]"), 6, 1e-6);
  check_near(compute_width("[rips]"), 12, 1e-6);
  check_near(compute_width("[standardise, cech]"), 2, 1e-6);
  // Both bars are infinite only because the filtration ends early.
  const auto bands = compute_diagram_bands({}, sample, {"[{type: rips, threshold: 1}]"});
  BOOST_TEST(bands.signal[0].get("H0").size() == 0U);
}

BOOST_AUTO_TEST_CASE(band_rejects_invalid_input) {
  Sample sample = make_ring_sample({0, 1});
  check_throws_input_error([&] { compute_diagram_bands({}, sample, {}); }, {"requires diagrams"});
  check_throws_input_error([&] { compute_diagram_bands({}, sample, {"[cech]", {}, 18}); },
                           {"resamples", "at least 19"});
  check_throws_input_error(
      [&] { compute_diagram_bands({}, sample, {"[dtm_grid, cubical]", {}, {}, "hausdorff"}); },
      {"method", "cech or rips"});
  sample.kind = Kind::diagram;
  sample.entries[0].measure = counting_measure(2, {0, 1});
  check_throws_input_error([&] { compute_diagram_bands({}, sample, {}); }, {"of kind diagram"});
}

BOOST_AUTO_TEST_CASE(frechet_means_are_per_class) {
  Sample sample{Kind::diagram};
  sample.add(counting_measure(2, {0, 10}), "a");
  sample.add(counting_measure(2, {5, 6}), "b");
  sample.add(counting_measure(2, {0, 14}), "a");
  const FrechetMeans result = compute_frechet_means({}, sample, {"[birth_persistence]"});
  check_near(result.means[0].get(result.channels[0].name).coordinates, {0, 12});
  check_near(result.means[1].get(result.channels[0].name).coordinates, {5, 6});
  check_near(result.energies, {4, 0});
  check_near(result.distances, {2, 0, 2});
  sample.entries[2].measure.add({0, infinity});
  check_throws_input_error([&] { compute_frechet_means({}, sample); },
                           {"item '2'", "1 infinite bars", "infinite_bars"});
}

BOOST_AUTO_TEST_CASE(unsupervised_analyses_stop_on_request) {
  const Sample sample = make_ring_sample({0, 6});
  std::stop_source stop_source;
  const auto make_context = [&] {
    stop_source = {};
    return Context{.stop_token = stop_source.get_token(), .on_progress = [&](double progress) {
                     if (progress > 0.4 && progress < 0.95) stop_source.request_stop();
                   }};
  };
  BOOST_CHECK_THROW(FittedClustering::fit(make_context(), sample), Interrupted);
  BOOST_CHECK_THROW(compute_frechet_means(make_context(), sample, {"[cech]"}), Interrupted);
  BOOST_CHECK_THROW(compute_diagram_bands(make_context(), sample, {"[cech]", {}, 19}), Interrupted);
}
