#include <ballast/core/error.hpp>
#include <ballast/measure/outliers.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/kernels.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

double compute_next_power_of_two(double value) {
  return std::isfinite(value) ? std::ldexp(1, std::ilogb(value) + 1) : value;
}

}  // namespace

CoordinateTransform CoordinateTransform::from_sample(const Measure& sample) {
  CoordinateTransform transform{DoubleVector(sample.dimension)};
  if (sample.size() == 0) return transform;
  const BoundingBox bounds = compute_bounding_box(sample);
  double max_range = 0;
  double max_inlier_range = 0;
  for (size_t axis = 0; axis < sample.dimension; ++axis) {
    const auto [low, high] = find_inlier_range(extract_column(sample, axis));
    transform.origin[axis] = low;
    if (high == low) continue;
    // Data that is near 0 relative to its range keeps the origin 0, which preserves the precision
    // of small values.
    const double step = 4 * compute_next_power_of_two(high - low);
    transform.origin[axis] = std::isfinite(step) ? std::round(low / step) * step : 0;
    max_range = std::max(max_range, bounds.high[axis] - bounds.low[axis]);
    max_inlier_range = std::max(max_inlier_range, high - low);
  }
  // Outliers must not make the inliers' squared distances underflow.
  max_range = std::min(max_range, 0x1p20 * max_inlier_range);
  if (std::isnormal(max_range)) transform.scale = std::ldexp(1, -std::ilogb(max_range) - 1);
  return transform;
}

std::vector<float> CoordinateTransform::apply(std::span<const double> point) const {
  std::vector<float> coordinates(point.size());
  for (size_t axis = 0; axis < point.size(); ++axis) coordinates[axis] = apply(axis, point[axis]);
  return coordinates;
}

double CoordinateTransform::round_up_radius(double radius) const {
  return std::sqrt(static_cast<double>(round_up_squared_radius(to_squared_radius(radius)))) / scale;
}

RegionSpace RegionSpace::from_samples(Channels channels, std::span<const Measure> samples) {
  RegionSpace space{std::move(channels)};
  for (const Measure& sample : samples)
    space.transforms.push_back(CoordinateTransform::from_sample(sample));
  return space;
}

DataTree to_tree(const RegionSpace& space) {
  DataTree tree = to_tree(space.channels);
  for (size_t c = 0; c < space.transforms.size(); ++c) {
    DataTree& entry = tree.groups[std::to_string(c)];
    entry.arrays["origin"] = {space.transforms[c].origin};
    entry.attributes["scale"] = space.transforms[c].scale;
  }
  return tree;
}

RegionSpace deserialise_region_space(const DataTree& tree) {
  RegionSpace space{deserialise_channels(tree)};
  for (size_t c = 0; c < space.channels.size(); ++c) {
    const DataTree& entry = tree.get_group(std::to_string(c));
    const CoordinateTransform& transform = space.transforms.emplace_back(
        entry.get_doubles("origin", space.channels[c].axes.size()), entry.get_double("scale"));
    if (!(transform.scale > 0) || !std::isfinite(transform.scale)) {
      throw InputError(
          "corrupt model: channel '{}' has scale {}, expected a finite positive number",
          space.channels[c].name, transform.scale);
    }
    if (!std::ranges::all_of(transform.origin, [](double value) { return std::isfinite(value); }))
      throw InputError("corrupt model: channel '{}' has a non-finite origin",
                       space.channels[c].name);
  }
  return space;
}

}  // namespace ballast
