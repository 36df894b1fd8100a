#pragma once

#include <ballast/measure/measure.hpp>

#include <array>
#include <optional>

namespace ballast {

/// A conjunction of conditions on the coordinates of a point. Every boundary is inside.
struct PointFilter {
  /// The coordinate on `axis`, divided by that on `denominator_axis` if set, is in [`low`, `high`].
  /// A point with the denominator 0 is outside.
  struct RangeCondition {
    size_t axis = 0;
    std::optional<size_t> denominator_axis;
    double low = -infinity;
    double high = infinity;
  };

  using Vertex = std::array<double, 2>;
  /// The projection onto `axes` is in a polygon, by the even-odd rule.
  struct PolygonCondition {
    std::array<size_t, 2> axes{};
    std::vector<Vertex> vertices;  ///< the last one is joined to the first
  };

  std::vector<RangeCondition> ranges;
  std::vector<PolygonCondition> polygons;

  [[nodiscard]] bool contains(std::span<const double> point) const;
  /// Removes the points outside. A probability measure is normalised again.
  void apply(Measure& measure) const;
};

}  // namespace ballast
