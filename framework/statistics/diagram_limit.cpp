#include <ballast/statistics/diagram_limit.hpp>

#include <cmath>
#include <numbers>

namespace ballast {

double DiagramLimit::compute_optimal_rate() const {
  return homology_dimension + 4 <= manifold_dimension
             ? divide_as_double(homology_dimension + 2,
                                2 + manifold_dimension * (homology_dimension + 1))
             : divide_as_double(homology_dimension + 4,
                                manifold_dimension * (homology_dimension + 3));
}

double DiagramLimit::compute_min_rate() const { return divide_as_double(1, manifold_dimension); }

double DiagramLimit::compute_max_rate() const {
  return divide_as_double(homology_dimension + 2, manifold_dimension * (homology_dimension + 1));
}

double DiagramLimit::compute_rescaled_mass(const Measure& diagram, double point_count) const {
  if (point_count == 0) return 0;
  const double scale = std::pow(point_count, -rate);
  double mass = 0;
  for (size_t i = 0; i < diagram.size(); ++i) {
    if (births.contains(diagram.get_point(i)[0] / scale) &&
        deaths.contains(diagram.get_point(i)[1] / scale))
      mass += diagram.weights[i];
  }
  return mass / (point_count * std::pow(point_count * std::pow(scale, manifold_dimension),
                                        homology_dimension + 1));
}

double DiagramLimit::compute_h0_constant() const {
  const double half_dimension = divide_as_double(manifold_dimension, 2);
  const double unit_ball_volume =
      std::pow(std::numbers::pi, half_dimension) / std::tgamma(half_dimension + 1);
  return unit_ball_volume / 2 *
         (std::pow(2 * deaths.high, manifold_dimension) -
          std::pow(2 * deaths.low, manifold_dimension));
}

}  // namespace ballast
