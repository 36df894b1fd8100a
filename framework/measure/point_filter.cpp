#include <ballast/measure/mass_kind.hpp>
#include <ballast/measure/point_filter.hpp>

#include <algorithm>

namespace ballast {
namespace {

bool is_in_polygon(std::span<const PointFilter::Vertex> vertices, double x, double y) {
  bool is_inside = false;
  const PointFilter::Vertex* previous = &vertices.back();
  for (const PointFilter::Vertex& vertex : vertices) {
    const auto [x0, y0] = *std::exchange(previous, &vertex);
    const auto [x1, y1] = vertex;
    if (y < std::min(y0, y1) || y > std::max(y0, y1)) continue;
    const double left = (x1 - x0) * (y - y0);
    const double right = (y1 - y0) * (x - x0);
    if (left == right && x >= std::min(x0, x1) && x <= std::max(x0, x1)) return true;
    if ((y0 > y) != (y1 > y) && (left > right) == (y1 > y0)) is_inside = !is_inside;
  }
  return is_inside;
}

}  // namespace

bool PointFilter::contains(std::span<const double> point) const {
  for (const RangeCondition& range : ranges) {
    const double denominator = range.denominator_axis ? point[*range.denominator_axis] : 1;
    if (denominator == 0) return false;
    const double value = point[range.axis] / denominator;
    const bool is_in_range = value >= range.low && value <= range.high;
    if (!is_in_range) return false;
  }
  return std::ranges::all_of(polygons, [&](const PolygonCondition& polygon) {
    return is_in_polygon(polygon.vertices, point[polygon.axes[0]], point[polygon.axes[1]]);
  });
}

void PointFilter::apply(Measure& measure) const {
  const bool is_probability = is_probability_or_empty(measure);
  size_t kept_count = 0;
  for (size_t i = 0; i < measure.size(); ++i) {
    if (!contains(measure.get_point(i))) continue;
    if (kept_count < i)
      std::ranges::copy(measure.get_point(i), measure.get_point(kept_count).begin());
    measure.weights[kept_count++] = measure.weights[i];
  }
  if (kept_count == measure.size()) return;
  measure.coordinates.resize(kept_count * measure.dimension);
  measure.coordinates.shrink_to_fit();
  measure.weights.resize(kept_count);
  if (is_probability) normalise_mass(measure);
}

}  // namespace ballast
