#include <ballast/core/summation.hpp>
#include <ballast/measure/measure.hpp>

#include <algorithm>

namespace ballast {

double Measure::compute_mass() const { return sum_sequentially(weights); }

Measure counting_measure(size_t dimension, std::vector<double> coordinates) {
  const size_t point_count = dimension == 0 ? 0 : coordinates.size() / dimension;
  return {dimension, std::move(coordinates), std::vector<double>(point_count, 1)};
}

void normalise_mass(Measure& measure) {
  const double mass = measure.compute_mass();
  if (mass == 0) return;
  for (double& weight : measure.weights) weight /= mass;
}

Measure project(const Measure& measure, std::span<const size_t> axes) {
  Measure projected{axes.size(), {}, measure.weights};
  projected.coordinates.reserve(measure.size() * axes.size());
  for (size_t i = 0; i < measure.size(); ++i) {
    for (const size_t axis : axes) projected.coordinates.push_back(measure.get_point(i)[axis]);
  }
  return projected;
}

}  // namespace ballast
