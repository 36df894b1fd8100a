#pragma once

#include <ballast/core/numeric.hpp>

#include <initializer_list>
#include <span>
#include <vector>

namespace ballast {

/// A finite sum of weighted Dirac masses in R^dimension. A persistence diagram is such a measure in
/// the plane: its points are (birth, death), and a point's weight is its multiplicity.
struct Measure {
  size_t dimension = 0;
  std::vector<double> coordinates;  ///< row-major: `dimension` values for each point
  std::vector<double> weights;      ///< finite and non-negative

  [[nodiscard]] size_t size() const { return weights.size(); }
  [[nodiscard]] double compute_mass() const;

  [[nodiscard]] std::span<const double> get_point(size_t i) const {
    return {coordinates.data() + i * dimension, dimension};
  }
  [[nodiscard]] std::span<double> get_point(size_t i) {
    return {coordinates.data() + i * dimension, dimension};
  }

  void add(std::span<const double> point, double weight = 1) {
    for (const double coordinate : point) coordinates.push_back(coordinate);
    weights.push_back(weight);
  }
  void add(std::initializer_list<double> point, double weight = 1) {
    add(std::span(point.begin(), point.size()), weight);
  }

  bool operator==(const Measure&) const = default;
};

/// Returns the measure with weight 1 at each point of `coordinates`.
Measure counting_measure(size_t dimension, std::vector<double> coordinates);

/// Scales the weights to total mass 1. A measure of mass 0 is unchanged.
void normalise_mass(Measure& measure);

/// Returns the pushforward of `measure` under the projection onto `axes`, in that order.
Measure project(const Measure& measure, std::span<const size_t> axes);

}  // namespace ballast
