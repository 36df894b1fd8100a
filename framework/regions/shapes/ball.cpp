#include <ballast/core/random.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/kernels.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shapes/ball.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace ballast {
namespace {

// Returns chunk `chunk_index` of `chunk_count` of the memory of `measure`. Only the start of a
// large measure is prefetched, because the rest would evict the current measure from the cache.
std::span<const double> get_prefetch_chunk(const Measure& measure, size_t chunk_index,
                                           size_t chunk_count) {
  constexpr size_t max_value_count = size_t{1} << 15;
  const size_t weight_chunk_count = chunk_count / (measure.dimension + 1);
  const bool is_weight_chunk = chunk_index < weight_chunk_count;
  const std::span values = is_weight_chunk ? measure.weights : measure.coordinates;
  const size_t chunk_size =
      std::min(values.size(), max_value_count) /
      (is_weight_chunk ? weight_chunk_count : chunk_count - weight_chunk_count);
  return values.subspan(
      chunk_size * (is_weight_chunk ? chunk_index : chunk_index - weight_chunk_count), chunk_size);
}

struct BallKernel {
  std::vector<ConcentricBalls> groups;
  std::vector<size_t> columns;

  void operator()(const PackedPoints& points, const Measure& next_measure,
                  std::span<float> masses) const {
    thread_local std::vector<std::int64_t> storage;
    storage.assign(columns.size(), 0);
    const std::span weights = storage;
    size_t ball_offset = 0;
    for (size_t chunk_index = 0; const ConcentricBalls& balls : groups) {
      sum_ball_weights(points, balls, &weights[ball_offset],
                       get_prefetch_chunk(next_measure, chunk_index++, groups.size()));
      ball_offset += balls.squared_radii.size();
    }
    for (size_t i = 0; i < columns.size(); ++i) masses[columns[i]] = points.to_mass(weights[i]);
  }
};

}  // namespace

DoubleVector Ball::get_parameters() const {
  DoubleVector parameters = centre;
  parameters.push_back(radius);
  return parameters;
}

std::optional<Ball> Ball::from_parameters(std::span<const double> parameters, size_t dimension) {
  if (parameters.size() != dimension + 1) return std::nullopt;
  return Ball{{parameters.begin(), parameters.end() - 1}, parameters.back()};
}

MassKernel Ball::make_mass_kernel(std::span<const ShapeColumn<Ball>> batch,
                                  const CoordinateTransform& transform) {
  BallKernel kernel;
  for (const auto& [ball, column] : batch) {
    std::vector<float> packed_centre = transform.apply(ball->centre);
    if (kernel.groups.empty() || kernel.groups.back().centre != packed_centre)
      kernel.groups.push_back({std::move(packed_centre)});
    kernel.groups.back().add(transform.to_squared_radius(ball->radius));
    kernel.columns.push_back(column);
  }
  return kernel;
}

void Ball::apply_membership(const Measure& measure, size_t first_index,
                            std::span<double> weights) const {
  const double squared_radius = radius * radius;
  for (size_t i = 0; i < weights.size(); ++i) {
    weights[i] *= static_cast<double>(
        compute_squared_distance(centre, measure.get_point(first_index + i)) <= squared_radius);
  }
}

std::string Ball::format(const RuleFormatter& formatter) const {
  StringVector coordinates;
  for (size_t a = 0; a < centre.size(); ++a)
    coordinates.push_back(fmt::format("{} {}", formatter.channel.axes[a], centre[a]));
  const std::string proximity = radius == 0 ? "at" : fmt::format("within {} of", radius);
  return append_unit(fmt::format("{} ({})", proximity, join(coordinates)), formatter.channel.unit);
}

void Ball::describe(const RuleFormatter& formatter, RegionDescription& description) const {
  description.centre = centre;
  description.radius = radius;
  description.unit = formatter.channel.unit;
}

NumberGroups Ball::list_number_groups() {
  NumberGroups groups{std::span(centre)};
  if (std::isfinite(radius)) groups.emplace_back(&radius, 1);
  return groups;
}

void Ball::convert_to_printed(const RuleFormatter& formatter) {
  // The mass kernel cannot distinguish a smaller ball from its centre.
  if (radius * formatter.coordinate_transform.scale < 1e-15) radius = 0;
}

void Ball::convert_to_model(const RuleFormatter& /*formatter*/, double direction) {
  radius *= 1 + direction * boundary_tolerance;
}

bool Ball::widen_if_degenerate(const CoordinateTransform& transform) {
  if (radius > 0) return false;
  // A ball of radius 0 contains the points that equal its centre in single precision.
  radius = 2 * std::numeric_limits<float>::epsilon() / transform.scale;
  return true;
}

double Ball::compute_max_death(bool is_rotated) const {
  return is_rotated ? centre[0] + centre[1] + std::numbers::sqrt2 * radius : centre[1] + radius;
}

void Ball::perturb(Random& random) {
  const double step = 0.2 * radius / std::sqrt(centre.size());
  for (double& coordinate : centre) coordinate += step * random.normal();
  radius *= std::exp(0.3 * random.normal() / std::sqrt(centre.size()));
}

Interval Ball::project(size_t axis) const {
  return {axis, centre[axis] - radius, centre[axis] + radius};
}

double Ball::compute_exclusion(size_t axis, double value) const {
  return std::abs(value - centre[axis]) / (radius + 1e-300);
}

Polygon Ball::make_outline(size_t x_axis, size_t y_axis) const {
  constexpr int step_count = 120;
  Polygon outline;
  for (int i = 0; i <= step_count; ++i) {
    const double angle = 2 * std::numbers::pi * i / step_count;
    outline.x.push_back(centre[x_axis] + radius * std::sin(angle));
    outline.y.push_back(centre[y_axis] + radius * std::cos(angle));
  }
  return outline;
}

}  // namespace ballast
