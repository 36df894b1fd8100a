#include <ballast/measure/transforms.hpp>
#include <ballast/regions/centred_regions.hpp>
#include <ballast/regions/centres.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

using Shape = CentredRegionOptions::Shape;

// Rectangles vary in width along each axis, so a centre gets more of them than of balls.
constexpr size_t rectangles_per_radius = 4;

// Returns `count` quadratically spaced sizes below `max_size`. Linear spacing is too coarse for the
// dense part of a diagram, and quantiles of the distances do not reach its sparse tail.
DoubleVector make_quadratic_sizes(double max_size, size_t count) {
  DoubleVector sizes;
  for (size_t i = 1; i <= count; ++i)
    sizes.push_back(max_size * std::pow(divide_as_double(i, count + 1), 2));
  return sizes;
}

double compute_max_distance(const Measure& sample, const DoubleVector& centre) {
  double max_squared_distance = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    max_squared_distance =
        std::max(max_squared_distance, compute_squared_distance(sample.get_point(i), centre));
  }
  return std::sqrt(max_squared_distance);
}

std::vector<Ball> make_concentric_balls(const DoubleVector& centre, const Measure& sample,
                                        const CoordinateTransform& transform,
                                        const CentredRegionOptions& options) {
  const DoubleVector radii =
      options.radii.empty()
          ? make_quadratic_sizes(compute_max_distance(sample, centre), options.radius_count)
          : options.radii;
  std::vector<Ball> balls;
  for (const double radius : radii)
    balls.push_back({centre, options.radii.empty() ? transform.round_up_radius(radius) : radius});
  return balls;
}

std::vector<Box> make_concentric_rectangles(const DoubleVector& centre, const BoundingBox& bounds,
                                            const CentredRegionOptions& options, Seed seed) {
  const size_t level_count = options.radii.empty() ? options.radius_count : options.radii.size();
  std::vector<DoubleVector> half_widths;
  for (size_t axis = 0; axis < centre.size(); ++axis) {
    const double max_size =
        std::max(bounds.high[axis] - centre[axis], centre[axis] - bounds.low[axis]);
    half_widths.push_back(options.radii.empty() ? make_quadratic_sizes(max_size, level_count)
                                                : options.radii);
  }
  // Few points lie within many narrow intervals at once, so all but a few axes are left unbounded.
  constexpr size_t max_bounded_axes = 3;
  Random random(seed.with("axes"));
  std::vector<Box> boxes;
  for (const auto& tuple :
       make_level_tuples(level_count, centre.size(), options.get_max_regions_per_centre(), seed)) {
    Box& box = boxes.emplace_back();
    for (const size_t axis : random.sample_indices(
             options.radii.empty() ? max_bounded_axes : centre.size(), centre.size())) {
      box.intervals.push_back({axis, centre[axis] - half_widths[axis][tuple[axis]],
                               centre[axis] + half_widths[axis][tuple[axis]]});
    }
  }
  return boxes;
}

}  // namespace

size_t CentredRegionOptions::get_max_regions_per_centre() const {
  const size_t size_count = radii.empty() ? radius_count : radii.size();
  if (shape == Shape::balls) return size_count;
  // Explicit half-widths yield all their pairs in two dimensions.
  return size_count * (radii.empty() ? rectangles_per_radius : size_count);
}

CentredRegions propose_centred_regions(const RegionSpace& space, std::span<const Measure> samples,
                                       const CentredRegionOptions& options, Seed seed) {
  CentredRegions candidates;
  for (size_t channel = 0; channel < samples.size(); ++channel) {
    const CoordinateTransform& transform = space.transforms[channel];
    const Seed channel_seed = seed.with(channel);
    const auto add_regions = [&](auto shapes) {
      for (auto& shape : shapes) candidates.regions.push_back({channel, std::move(shape)});
      candidates.offsets.push_back(candidates.regions.size());
    };
    size_t centre_index = 0;
    for (const auto& [centres, points] :
         select_centres(samples[channel], transform, options.centre_layout, options.centre_count,
                        channel_seed)) {
      const BoundingBox bounds = compute_bounding_box(points);
      for (const DoubleVector& centre : centres) {
        if (options.shape == Shape::balls) {
          add_regions(make_concentric_balls(centre, points, transform, options));
        } else {
          add_regions(make_concentric_rectangles(centre, bounds, options,
                                                 channel_seed.with(centre_index++)));
        }
      }
    }
  }
  return candidates;
}

}  // namespace ballast
