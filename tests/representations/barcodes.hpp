#pragma once

#include <ballast/core/random.hpp>
#include <ballast/representations/barcode.hpp>
#include <ballast/representations/sampled_function.hpp>

#include "support/support.hpp"

#include <cmath>

namespace ballast::testing {

using Bars = std::vector<Bar>;

inline constexpr Grid unit_grid{0, 1, 33};

inline Barcode make_barcode(DoubleVector endpoints) {
  return Barcode(counting_measure(2, std::move(endpoints)));
}

// With `has_ties`, endpoints are multiples of 1/8, which produces ties and duplicate bars.
inline Measure make_random_diagram(Random& random, size_t count, bool has_ties = false) {
  Measure diagram{2};
  const auto sample_endpoint = [&] {
    return has_ties ? divide_as_double(random.uniform_index(9), 8) : random.uniform();
  };
  for (size_t i = 0; i < count; ++i) diagram.add({sample_endpoint(), sample_endpoint()});
  return diagram;
}

inline void for_each_random_pair(size_t max_bar_count,
                                 const std::function<void(const Barcode&, const Barcode&)>& check) {
  Random random(Seed(7));
  for (size_t trial = 0; trial < 40; ++trial) {
    const Barcode a(
        make_random_diagram(random, random.uniform_index(max_bar_count + 1), trial % 2 == 0));
    check(a, Barcode(make_random_diagram(random, random.uniform_index(max_bar_count + 1),
                                         trial % 2 == 0)));
  }
}

inline Bars augment_with_projections(const Barcode& diagram, const Barcode& other) {
  Bars points = expand_multiplicities(diagram.get_finite_bars());
  for (const Bar& bar : expand_multiplicities(other.get_finite_bars()))
    points.push_back({bar.get_midpoint(), bar.get_midpoint()});
  return points;
}

inline double evaluate_gaussian(const Bar& p, double x, double y, double sigma) {
  return std::exp(-std::pow(std::hypot(p.birth - x, p.death - y) / sigma, 2) / 2);
}

inline double sum_gaussians(const Bars& points, double x, double y, double sigma) {
  double sum = 0;
  for (const Bar& p : points) sum += p.weight * evaluate_gaussian(p, x, y, sigma);
  return sum;
}

}  // namespace ballast::testing
