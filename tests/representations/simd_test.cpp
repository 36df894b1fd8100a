#include <ballast/representations/gaussian_field.hpp>
#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/simd.hpp>

#include "representations/barcodes.hpp"
#include "support/simd_targets.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(simd_results_are_bit_identical_on_all_targets) {
  Random random(Seed(5));
  const Barcode a(make_random_diagram(random, 70)), b(make_random_diagram(random, 40));
  const auto compute_results = [&] {
    const SampledFunction image =
        compute_heat_map(a, {.x = unit_grid, .y = unit_grid, .bandwidth = 0.03});
    DoubleVector values = image.to_vector();
    values.push_back(image.compute_norm(2));
    values.push_back(GaussianField::make_scale_space(a, 0.1).distance(
        GaussianField::make_scale_space(b, 0.1), 2));
    const auto plane = FisherDensity::Support::plane;
    values.push_back(FisherDensity(a, 0.1, plane).distance(FisherDensity(b, 0.1, plane), 1));
    DoubleVector sums(simd::tile_width), maxima(sums.size());
    simd::add_rows(image.to_vector().data(), 5, std::vector<std::uint32_t>{5, 6, 6, 7},
                   sums.data());
    for (const double weight : {-0.7, 0.3})
      simd::update_partial_sums(true, weight, image.to_vector().data(), sums.data(), maxima.data(),
                                29);
    for (const DoubleVector& output : {sums, maxima}) values.append_range(output);
    return values;
  };
  const DoubleVector expected = compute_results();
  for_each_simd_target([&] { BOOST_TEST(compute_results() == expected); });
}
