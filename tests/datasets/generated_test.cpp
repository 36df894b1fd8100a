#include "dataset_fixture.hpp"

#include <cmath>

namespace ballast::testing {
namespace {

using boost::test_tools::tolerance;

template <class Function>
double compute_mean_over_points(const LoadedDataset& data, Function function) {
  double sum = 0;
  size_t point_count = 0;
  for (size_t item = 0; item < data.items.size(); ++item) {
    const Measure& cloud = data.get_measure(item);
    for (size_t i = 0; i < cloud.size(); ++i, ++point_count) sum += function(cloud.get_point(i));
  }
  return divide_as_double(sum, point_count);
}

struct CountMoments {
  double mean = 0;
  double variance = 0;
};

CountMoments compute_point_count_moments(const LoadedDataset& data) {
  CountMoments moments;
  for (size_t item = 0; item < data.items.size(); ++item) {
    const size_t point_count = data.get_measure(item).size();
    moments.mean += divide_as_double(point_count, data.items.size());
    moments.variance += divide_as_double(point_count * point_count, data.items.size());
  }
  moments.variance -= moments.mean * moments.mean;
  return moments;
}

BOOST_FIXTURE_TEST_SUITE(generated, DatasetFixture)

BOOST_AUTO_TEST_CASE(orbits_follow_the_linked_twist_map) {
  const LoadedDataset data = load("{type: orbits, per_class: 2, points: 50, rates: [2.5, 4.0]}");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "2.5 2.5 4 4");
  BOOST_TEST(data.get_axes() == (StringVector{"x", "y"}));
  const Measure& orbit = data.get_measure(3);
  BOOST_TEST(orbit.size() == 50);
  BOOST_TEST(orbit.compute_mass() == 1, tolerance(1e-12));
  for (size_t i = 1; i < orbit.size(); ++i) {
    const double y = orbit.get_point(i - 1)[1];
    const double x = std::fmod(orbit.get_point(i - 1)[0] + 4 * y * (1 - y), 1);
    BOOST_TEST(orbit.get_point(i)[0] == x);
    BOOST_TEST(orbit.get_point(i)[1] == std::fmod(y + 4 * x * (1 - x), 1));
  }
}

BOOST_AUTO_TEST_CASE(generated_item_depends_on_seed_but_not_on_other_items) {
  const std::string small_config = "{type: orbits, per_class: 2, points: 5, rates: 4.1}";
  const LoadedDataset large_dataset =
      load("{type: orbits, per_class: 3, points: 5, rates: [2.5, 4.1]}");
  BOOST_CHECK(load(small_config).items[1] == large_dataset.items[4]);
  BOOST_CHECK(load(small_config, 2).items[1] != large_dataset.items[4]);
  BOOST_CHECK(large_dataset.items[3] != large_dataset.items[4]);
}

BOOST_AUTO_TEST_CASE(sphere_points_are_uniform) {
  const LoadedDataset data = load("{type: sphere, per_class: 20, points: 1000, radius: 2}");
  const auto compute_surface_distance = [](auto p) {
    return std::abs(std::hypot(p[0], p[1], p[2]) - 2);
  };
  BOOST_TEST(compute_mean_over_points(data, compute_surface_distance) < 1e-14);
  for (const size_t axis : {0, 1, 2}) {
    BOOST_TEST(compute_mean_over_points(data, [=](auto p) { return p[axis] * p[axis]; }) == 4.0 / 3,
               tolerance(0.03));
  }
}

BOOST_AUTO_TEST_CASE(torus_points_are_uniform_by_area) {
  const LoadedDataset data = load("{type: torus, per_class: 20, points: 1000, radius: 4, tube: 2}");
  const auto compute_axis_distance = [](auto p) { return std::hypot(p[0], p[1]); };
  const auto compute_surface_distance = [&](auto p) {
    return std::abs(std::hypot(compute_axis_distance(p) - 4, p[2]) - 2);
  };
  BOOST_TEST(compute_mean_over_points(data, compute_surface_distance) < 1e-14);
  // The expected value is R + r^2 / (2R); uniform angles would give R.
  BOOST_TEST(compute_mean_over_points(data, compute_axis_distance) == 4.5, tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(sphere_samples_point_count_scale_and_noise) {
  const LoadedDataset data =
      load("{type: sphere, per_class: 600, points: [3, 5], radius: 1, scale: [1, 3]}");
  BOOST_TEST(compute_point_count_moments(data).mean == 4, tolerance(0.03));
  BOOST_TEST(compute_point_count_moments(data).variance == 2.0 / 3, tolerance(0.1));
  const auto compute_squared_norm = [](auto p) { return p[0] * p[0] + p[1] * p[1] + p[2] * p[2]; };
  BOOST_TEST(compute_mean_over_points(data, compute_squared_norm) == 13.0 / 3, tolerance(0.07));
  const LoadedDataset noisy =
      load("{type: classes, per_class: 20, noise: 2, classes: {a: {type: sphere, radius: 1}}}");
  BOOST_TEST(compute_mean_over_points(noisy, compute_squared_norm) == 1.0 + 3 * 4, tolerance(0.03));
}

BOOST_AUTO_TEST_CASE(ginibre_has_poisson_intensity_with_lower_count_variance) {
  const LoadedDataset poisson = load("{type: poisson, per_class: 2000, points: 10, radius: 2}");
  const LoadedDataset ginibre = load("{type: ginibre, per_class: 500, points: 10, radius: 2}");
  for (const LoadedDataset* data : {&poisson, &ginibre}) {
    BOOST_TEST(compute_point_count_moments(*data).mean == 10, tolerance(0.025));
    BOOST_TEST(
        compute_mean_over_points(*data, [](auto p) { return p[0] * p[0] + p[1] * p[1]; }) == 2,
        tolerance(0.02));
  }
  BOOST_TEST(compute_point_count_moments(poisson).variance == 10, tolerance(0.1));
  // The variance is sqrt(mean / pi), proportional to the perimeter of the disc.
  BOOST_TEST(compute_point_count_moments(ginibre).variance == 1.78, tolerance(0.2));
}

BOOST_AUTO_TEST_CASE(classes_combines_generators) {
  const LoadedDataset data = load(
      "{type: classes, per_class: 2, mass: count, classes: {ring: {type: torus, points: 7}, "
      "ball: sphere}}");
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "ring_0 ring_1 ball_0 ball_1");
  BOOST_TEST(data.get_measure(1).compute_mass() == 7);
  BOOST_TEST(data.get_measure(2).compute_mass() == 500);
}

BOOST_AUTO_TEST_CASE(generators_reject_invalid_options) {
  check_load_fails("{type: classes, classes: {a: torus, b: poisson}}", {"'b' has dimension 2"});
  check_load_fails("{type: torus, radius: 1, tube: 2}", {"test.yaml:1", "tube"});
  check_load_fails("{type: torus, points: [9, 3]}", {"[min, max]"});
  check_load_fails("{type: orbits, per_class: 9000000}", {"at most 10000000 items"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
