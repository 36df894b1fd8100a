#include <ballast/representations/landscape.hpp>
#include <ballast/representations/vectorisations.hpp>

#include "representations/barcodes.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

using namespace ballast;
using namespace ballast::testing;

namespace {

double compute_kth_largest_tent(const Barcode& bars, size_t k, double x) {
  DoubleVector tents(k + 1);
  for (const Bar& bar : expand_multiplicities(bars.get_finite_bars()))
    tents.push_back(std::min(x - bar.birth, bar.death - x));
  std::ranges::sort(tents, std::greater());
  return tents[k];
}

}  // namespace

BOOST_AUTO_TEST_CASE(landscape_level_equals_kth_largest_tent) {
  const auto check_landscape = [](const Barcode& bars, double grid_end) {
    const Grid grid{0, grid_end, 97};
    const Landscape full_landscape(bars), truncated_landscape(bars, 2);
    const DoubleVector sampled = compute_grid_landscape(bars, grid, 8).to_vector();
    for (size_t i = 0; i < sampled.size(); ++i) {
      const size_t k = i / grid.count;
      const double x = grid.get_node(i % grid.count);
      check_near(full_landscape.evaluate(k, x), compute_kth_largest_tent(bars, k, x));
      check_near(truncated_landscape.evaluate(k, x),
                 k < 2 ? compute_kth_largest_tent(bars, k, x) : 0);
      check_near(sampled[i], compute_kth_largest_tent(bars, k, x));
    }
  };
  check_landscape(make_barcode({0, 5, 0, 3, 1, 5, 3, 4, 4, 6, 1.5, 4}), 6);
  for_each_random_pair(20, [&](const Barcode& a, const Barcode& /*b*/) { check_landscape(a, 1); });
}

BOOST_AUTO_TEST_CASE(landscape_arithmetic_and_norms_match_grid_approximations) {
  for_each_random_pair(10, [](const Barcode& a, const Barcode& b) {
    const Landscape f(a), g(b);
    const Landscape mean = compute_average(std::vector{f, g, g});
    check_near((3 * mean - f).distance(2 * g, 1), 0);
    check_near(f.scalar_product(g),
               (std::pow((f + g).compute_norm(2), 2) - std::pow(f.distance(g, 2), 2)) / 4);
    const SampledFunction u = compute_grid_landscape(a, unit_grid, 10),
                          v = compute_grid_landscape(b, unit_grid, 10);
    check_near(u.scalar_product(u) + v.scalar_product(v) - 2 * u.scalar_product(v),
               std::pow(u.distance(v, 2), 2));
    check_near(compute_average(std::vector{u, v}).to_vector()[16],
               (f.evaluate(0, 0.5) + g.evaluate(0, 0.5)) / 2);
    for (const double p : {1.0, 2.0, 3.5}) {
      double sum = 0;
      const Grid fine_grid{0, 1, 4000};
      for (size_t i = 0; i < 10 * fine_grid.count; ++i) {
        const double x = fine_grid.get_cell_centre(i / 10);
        sum += std::pow(std::abs(f.evaluate(i % 10, x) - g.evaluate(i % 10, x)), p) *
               fine_grid.get_cell_width();
      }
      check_near(f.distance(g, p), std::pow(sum, 1 / p), 1e-5);
      check_near(u.distance(v, p), f.distance(g, p),
                 2 * compute_grid_landscape_error(unit_grid, 10, p));
    }
  });
}

BOOST_AUTO_TEST_CASE(grid_landscape_error_bound_is_tight) {
  // Tent functions supported between adjacent nodes attain the bound.
  for (const double p : {1.0, 3.0, infinity})
    check_near(Landscape(make_barcode({0, 1, 1, 2})).compute_norm(p),
               compute_grid_landscape_error({0, 2, 3}, 1, p));
}

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(landscapes_and_distances_match_gudhi_reference_values) {
  const auto read_barcode = [](const std::string& name) {
    std::ifstream file(get_real_data_path("gudhi/" + name));
    return make_barcode({std::istream_iterator<double>(file), {}});
  };
  const Barcode a = read_barcode("file_with_diagram"), b = read_barcode("file_with_diagram_1");
  const Landscape f(a), g(b);
  BOOST_TEST(f.get_levels().size() == 26);
  std::ifstream landscape_file(
      get_real_data_path("gudhi/file_with_landscape_from_file_with_diagram"));
  size_t level_count = 0;
  for (std::string line; std::getline(landscape_file, line);) {
    level_count += line.starts_with("#lambda") ? 1 : 0;
    if (double x = 0, y = 0; std::istringstream(line) >> x >> y)
      check_near(f.evaluate(level_count - 1, x), y, 2e-6);
  }
  BOOST_TEST(level_count == 26);
  check_near(f.compute_norm(1), 2.34992, 5e-6);
  check_near(f.compute_norm(2), 0.706095, 5e-7);
  check_near(f.compute_norm(infinity), 0.431313, 5e-7);
  check_near(f.distance(g, 1), 25.5824, 5e-5);
  check_near(f.distance(g, 2), 2.1264, 5e-5);
  check_near(f.distance(g, infinity), 0.359068, 5e-7);
  check_near(f.scalar_product(g), 0.754498, 5e-7);
  check_near(a.distance(b, infinity), 0.389043, 5e-7);
  check_near(a.distance(b, 1), 102.92, 5e-3);
}

BOOST_AUTO_TEST_SUITE_END()
