#include <ballast/representations/gaussian_field.hpp>

#include "representations/barcodes.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

double compute_reference_fisher_distance(const Bars& sample_points, const Barcode& a,
                                         const Barcode& b, double sigma) {
  const Bars first = augment_with_projections(a, b);
  const Bars second = augment_with_projections(b, a);
  double u_total = 0, v_total = 0, overlap = 0;
  for (const Bar& sample_point : sample_points) {
    const double u = sum_gaussians(first, sample_point.birth, sample_point.death, sigma);
    const double v = sum_gaussians(second, sample_point.birth, sample_point.death, sigma);
    u_total += u;
    v_total += v;
    overlap += std::sqrt(u * v);
  }
  return first.empty() ? 0 : std::acos(std::min(1.0, overlap / std::sqrt(u_total * v_total)));
}

}  // namespace

BOOST_AUTO_TEST_CASE(gaussian_field_scalar_product_is_within_error_bound) {
  for_each_random_pair(12, [](const Barcode& a, const Barcode& b) {
    for (const double sigma : {0.01, 0.1, 3.0}) {
      double weighted = 0, scale_space = 0, pair_count = 0;
      for (const Bar& p : expand_multiplicities(a.get_finite_bars())) {
        for (const Bar& q : expand_multiplicities(b.get_finite_bars())) {
          const double k = evaluate_gaussian(p, q.birth, q.death, sigma);
          weighted += p.get_length() * q.get_length() * k;
          scale_space += k - evaluate_gaussian(p, q.death, q.birth, sigma);
          ++pair_count;
        }
      }
      const auto f = GaussianField::make_weighted(a, sigma, &Bar::get_length);
      const auto g = GaussianField::make_weighted(b, sigma, &Bar::get_length);
      check_near(f.scalar_product(g), weighted, GaussianField::error_bound * pair_count);
      check_near(compute_average(std::vector{f, g}).distance(f, 2), f.distance(g, 2) / 2);
      check_near(GaussianField::make_scale_space(a, sigma).scalar_product(
                     GaussianField::make_scale_space(b, sigma)),
                 scale_space, 2 * GaussianField::error_bound * pair_count);
    }
  });
}

BOOST_AUTO_TEST_CASE(fisher_distance_equals_angle_between_root_densities) {
  using enum FisherDensity::Support;
  Bars lattice;
  const Grid axis{-0.7, 1.7, 80};
  for (size_t i = 0; i < axis.count * axis.count; ++i)
    lattice.push_back({axis.get_node(i / axis.count), axis.get_node(i % axis.count)});
  for_each_random_pair(8, [&](const Barcode& a, const Barcode& b) {
    const auto compute_distance = [&](auto support) {
      return FisherDensity(a, 0.1, support).distance(FisherDensity(b, 0.1, support), 1);
    };
    Bars sample_points = augment_with_projections(a, b);
    for (const Bar& sample_point : augment_with_projections(b, a))
      sample_points.push_back(sample_point);
    check_near(compute_distance(points),
               compute_reference_fisher_distance(sample_points, a, b, 0.1), 1e-5);
    check_near(compute_distance(plane), compute_reference_fisher_distance(lattice, a, b, 0.1),
               1e-3);
    BOOST_TEST(FisherDensity(a, 0.1, plane).distance(FisherDensity(a, 0.1, plane), 1) == 0);
  });
}
