#include <ballast/representations/gaussian_field.hpp>
#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/landscape.hpp>
#include <ballast/representations/sliced_wasserstein.hpp>
#include <ballast/representations/vectorisations.hpp>

#include "representations/barcodes.hpp"

#include <algorithm>
#include <numbers>

using namespace ballast;
using namespace ballast::testing;

namespace {

template <class T>
constexpr bool satisfies_all_concepts =
    Averageable<T> && HasDistance<T> && HasScalarProduct<T> && Vectorisable<T> && Summarisable<T>;
static_assert(satisfies_all_concepts<Landscape> && satisfies_all_concepts<SampledFunction>);
static_assert(HasDistance<Barcode> && Vectorisable<Barcode> && !Averageable<Barcode>);

using DistanceFunction = std::function<double(const Barcode&, const Barcode&)>;

template <class Factory>
DistanceFunction make_distance_function(Factory make_representation, double p) {
  return [=](const Barcode& a, const Barcode& b) {
    return make_representation(a).distance(make_representation(b), p);
  };
}

std::vector<DistanceFunction> make_metrics() {
  std::vector<DistanceFunction> metrics{
      compute_bottleneck_distance,
      make_distance_function([](const Barcode& a) { return SlicedWassersteinProjection(a, 7); }, 1),
      make_distance_function(
          [](const Barcode& a) { return SlicedWassersteinProjection(a, 7, 0.1); }, 1),
      make_distance_function(
          [](const Barcode& a) { return GaussianField::make_scale_space(a, 0.1); }, 2)};
  for (const double p : {1.0, 2.0, 3.5, infinity}) {
    metrics.push_back(make_distance_function(std::identity(), p));
    metrics.push_back(make_distance_function([](const Barcode& a) { return Landscape(a); }, p));
    metrics.push_back(make_distance_function(
        [](const Barcode& a) { return compute_grid_landscape(a, unit_grid, 3); }, p));
    metrics.push_back(make_distance_function(
        [](const Barcode& a) { return compute_silhouette(a, unit_grid, 1); }, p));
    metrics.push_back(make_distance_function(
        [](const Barcode& a) { return compute_persistence_vector(a, 9); }, p));
    metrics.push_back(make_distance_function(
        [](const Barcode& a) { return compute_heat_map(a, {unit_grid, unit_grid}); }, p));
  }
  return metrics;
}

}  // namespace

BOOST_AUTO_TEST_CASE(distances_are_metrics_on_canonical_barcodes) {
  Random random(Seed(3));
  for (const DistanceFunction& distance : make_metrics()) {
    for (size_t trial = 0; trial < 6; ++trial) {
      Measure diagram = make_random_diagram(random, 12, trial % 2 == 0);
      const Barcode a(diagram), b(make_random_diagram(random, 3 * trial)),
          c(make_random_diagram(random, 9));
      check_near(distance(a, b), distance(b, a));
      BOOST_TEST(distance(a, b) > 0);
      BOOST_TEST(distance(a, c) <= (distance(a, b) + distance(b, c)) * (1 + 2e-6));
      std::ranges::reverse(diagram.coordinates);
      diagram.add({0.3, 0.3});
      BOOST_TEST(distance(a, Barcode(diagram)) == 0);
      if (trial % 2 == 0) continue;
      diagram.coordinates[0] = std::nextafter(diagram.coordinates[0], 2);
      check_near(distance(a, Barcode(diagram)), 0, 1e-3);
    }
  }
}

BOOST_AUTO_TEST_CASE(representations_are_stable) {
  for_each_random_pair(15, [](const Barcode& a, const Barcode& b) {
    const double bottleneck = compute_bottleneck_distance(a, b) + 1e-12;
    BOOST_TEST(Landscape(a).distance(Landscape(b), infinity) <= bottleneck);
    BOOST_TEST(compute_persistence_vector(a, 200).distance(compute_persistence_vector(b, 200),
                                                           infinity) <= 2 * bottleneck);
    const double cost = compute_wasserstein_distance(a, b, {.internal_p = 2}) + 1e-12;
    BOOST_TEST(SlicedWassersteinProjection(a, 10).distance(SlicedWassersteinProjection(b, 10), 1) <=
               2 * cost);
    const auto make_field = [](const Barcode& bars) {
      return GaussianField::make_scale_space(bars, 0.2);
    };
    BOOST_TEST(make_field(a).distance(make_field(b), 2) <= std::numbers::sqrt2 * cost / 0.2);
  });
}
