#pragma once

#include <ballast/statistics/matrix.hpp>

namespace ballast {

/// Classical multidimensional scaling, which is principal component analysis if the distance comes
/// from a scalar product.
struct ClassicalScaling {
  DoubleVector mean_squared_distances;  ///< per fitted object
  Matrix projections;                   ///< a row per axis, and a column per fitted object
  DoubleVector variance_fractions;      ///< per axis; 0 for an axis on which all objects are at 0

  /// `distances` is symmetric and finite. On each axis, the farthest object is on the positive
  /// side. Polls for stop requests.
  static ClassicalScaling fit(const Matrix& distances, size_t axis_count);

  /// Returns the coordinates of an object, given its `distances` to the fitted objects (Gower's
  /// formula).
  [[nodiscard]] DoubleVector embed(std::span<const double> distances) const;
};

}  // namespace ballast
