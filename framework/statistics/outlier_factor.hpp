#pragma once

#include <ballast/statistics/matrix.hpp>

namespace ballast {

/// The local outlier factor of Breunig et al.: the density of an object's nearest neighbours,
/// divided by its own. It is near 1 inside a cluster of any spread.
struct LocalOutlierFactor {
  size_t neighbour_count = 0;
  /// Per fitted object: the distance to its last neighbour. If all its neighbours are copies of it,
  /// the distance to the nearest other object, times `neighbour_count` / the number of copies.
  DoubleVector radii;
  DoubleVector mean_reaches;  ///< per fitted object: the inverse of its density

  /// `distances` is symmetric and finite, and has more than `neighbour_count` rows.
  static LocalOutlierFactor fit(const Matrix& distances, size_t neighbour_count);

  /// Returns the factor of an object, given its `distances` to the fitted objects. If it is one of
  /// them, `self_index` is its index.
  [[nodiscard]] double compute_score(std::span<const double> distances,
                                     size_t self_index = SIZE_MAX) const;
};

}  // namespace ballast
