#include <ballast/measure/transforms.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shapes/soft_ball.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/regions/shapes/soft_ball.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Floating-point sums use this fixed number of accumulators, so results are bitwise identical for
// every SIMD width.
constexpr size_t accumulator_count = 16;

constexpr hn::CappedTag<float, accumulator_count> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
using FloatVector = hn::Vec<decltype(float_tag)>;

// Points more than this many scales outside the ball have membership 0.
constexpr float max_scaled_distance = 40;

// Returns exp(-t) for t in [0, max_scaled_distance], with error 2e-7. Highway's Exp uses fused
// multiply-add on some targets only.
HWY_INLINE FloatVector compute_negative_exp(FloatVector t) {
  const auto exponent =
      hn::ConvertTo(int_tag, hn::Add(hn::Mul(t, hn::Set(float_tag, std::numbers::log2e_v<float>)),
                                     hn::Set(float_tag, 0.5F)));
  const FloatVector remainder = hn::Sub(
      hn::Mul(hn::ConvertTo(float_tag, exponent), hn::Set(float_tag, std::numbers::ln2_v<float>)),
      t);
  FloatVector polynomial = hn::Set(float_tag, 1.0F / 720);
  for (const float coefficient : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    polynomial = hn::Add(hn::Mul(polynomial, remainder), hn::Set(float_tag, coefficient));
  }
  return hn::Mul(
      polynomial,
      hn::BitCast(float_tag, hn::ShiftLeft<23>(hn::Sub(hn::Set(int_tag, 127), exponent))));
}

// Writes the mass to `totals[0]`. If `totals` has more elements, they receive these sums over the
// points outside the ball: the mass, the mass times the scaled distance to the ball, and the mass
// times each component of the unit direction from `centre`.
void sum_soft_terms(const PackedPoints& points, std::span<const float> centre, float radius,
                    float inverse_scale, std::span<double> totals) {
  thread_local std::vector<float> storage;
  storage.assign(accumulator_count * totals.size(), 0);
  float* const sums = storage.data();
  const bool with_derivatives = totals.size() > 1;
  for (size_t i = 0; i < points.size; i += hn::Lanes(float_tag)) {
    const auto compute_difference = [&](size_t axis) HWY_ATTR {
      return hn::Sub(hn::LoadU(float_tag, points.get_axis(axis) + i),
                     hn::Set(float_tag, centre[axis]));
    };
    const auto accumulate = [&](size_t row, FloatVector term) HWY_ATTR {
      float* const accumulator = &sums[row * accumulator_count + i % accumulator_count];
      hn::StoreU(hn::Add(hn::LoadU(float_tag, accumulator), term), float_tag, accumulator);
    };
    FloatVector squared_distance = hn::Zero(float_tag);
    for (size_t axis = 0; axis < centre.size(); ++axis)
      squared_distance =
          hn::Add(squared_distance, hn::Mul(compute_difference(axis), compute_difference(axis)));
    const FloatVector distance = hn::Sqrt(squared_distance);
    const FloatVector signed_excess =
        hn::Mul(hn::Sub(distance, hn::Set(float_tag, radius)), hn::Set(float_tag, inverse_scale));
    const FloatVector excess = hn::Min(hn::Max(signed_excess, hn::Zero(float_tag)),
                                       hn::Set(float_tag, max_scaled_distance));
    const auto is_near = hn::Lt(excess, hn::Set(float_tag, max_scaled_distance));
    const FloatVector weight = hn::ConvertTo(
        float_tag, hn::BitCast(int_tag, hn::LoadU(hn::RebindToUnsigned<decltype(float_tag)>(),
                                                  &points.weights[i])));
    const FloatVector mass =
        hn::IfThenElseZero(is_near, hn::Mul(weight, compute_negative_exp(excess)));
    accumulate(0, mass);
    if (!with_derivatives) continue;
    const auto is_in_decay_range = hn::And(is_near, hn::Gt(excess, hn::Zero(float_tag)));
    accumulate(1, hn::IfThenElseZero(is_in_decay_range, mass));
    accumulate(2, hn::Mul(mass, excess));
    const FloatVector mass_over_distance = hn::Div(mass, distance);
    for (size_t axis = 0; axis < centre.size(); ++axis)
      accumulate(3 + axis,
                 hn::IfThenElseZero(is_in_decay_range,
                                    hn::Mul(mass_over_distance, compute_difference(axis))));
  }
  for (size_t row = 0; row < totals.size(); ++row) {
    totals[row] = points.weight_unit * std::accumulate(sums + row * accumulator_count,
                                                       sums + (row + 1) * accumulator_count, 0.0);
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(sum_soft_terms);

PackedSoftBall::PackedSoftBall(const SoftBall& ball, const CoordinateTransform& transform)
    : centre_(transform.apply(ball.centre)),
      radius_(static_cast<float>(ball.radius * transform.scale)),
      inverse_scale_(
          static_cast<float>(std::clamp(1 / (ball.scale * transform.scale), 1e-30, 1e30))),
      scale_(ball.scale) {}

void PackedSoftBall::sum_terms(const PackedPoints& points, std::span<double> totals) const {
  HWY_DYNAMIC_DISPATCH(sum_soft_terms)(points, centre_, radius_, inverse_scale_, totals);
}

double PackedSoftBall::compute_mass(const PackedPoints& points) const {
  double total = 0;
  sum_terms(points, {&total, 1});
  return total;
}

void PackedSoftBall::compute_mass_and_gradient(const PackedPoints& points, double* values) const {
  sum_terms(points, {values, get_value_count()});
  values[radius_derivative_index] /= scale_;
  for (size_t axis = 0; axis < centre_.size(); ++axis)
    values[centre_derivative_index + axis] /= scale_;
}

DoubleVector SoftBall::get_parameters() const {
  DoubleVector parameters = centre;
  parameters.insert(parameters.end(), {radius, scale});
  return parameters;
}

std::optional<SoftBall> SoftBall::from_parameters(std::span<const double> parameters,
                                                  size_t dimension) {
  if (parameters.size() != dimension + 2) return std::nullopt;
  return SoftBall{
      {parameters.begin(), parameters.end() - 2}, parameters[dimension], parameters.back()};
}

MassKernel SoftBall::make_mass_kernel(std::span<const ShapeColumn<SoftBall>> batch,
                                      const CoordinateTransform& transform) {
  std::vector<std::pair<size_t, PackedSoftBall>> packed_balls;
  for (const auto& [ball, column] : batch)
    packed_balls.emplace_back(column, PackedSoftBall(*ball, transform));
  return [balls = std::move(packed_balls)](
             const PackedPoints& points, const Measure& /*next_measure*/, std::span<float> masses) {
    for (const auto& [column, ball] : balls)
      masses[column] = static_cast<float>(ball.compute_mass(points));
  };
}

void SoftBall::apply_membership(const Measure& measure, size_t first_index,
                                std::span<double> weights) const {
  for (size_t i = 0; i < weights.size(); ++i) {
    const double distance =
        std::sqrt(compute_squared_distance(centre, measure.get_point(first_index + i)));
    if (distance > radius) weights[i] *= std::exp((radius - distance) / scale);
  }
}

std::string SoftBall::format(const RuleFormatter& formatter) const {
  return fmt::format("{}, fading over {}", get_core().format(formatter), scale);
}

void SoftBall::describe(const RuleFormatter& formatter, RegionDescription& description) const {
  get_core().describe(formatter, description);
  description.parameters["scale"] = {scale};
}

NumberGroups SoftBall::list_number_groups() {
  NumberGroups groups{std::span(centre)};
  for (double* number : {&radius, &scale}) {
    if (std::isfinite(*number)) groups.emplace_back(number, 1);
  }
  return groups;
}

}  // namespace ballast
#endif
