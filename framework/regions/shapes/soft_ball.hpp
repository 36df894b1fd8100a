#pragma once

#include <ballast/regions/shapes/ball.hpp>

namespace ballast {

/// A ball whose membership function decays outside it, as exp(-distance to the ball / scale). Its
/// parameters are the centre, the radius and the scale.
struct SoftBall {
  static constexpr const char* name = "soft_ball";

  DoubleVector centre;
  double radius = 0;
  double scale = 1;

  bool operator==(const SoftBall&) const = default;

  [[nodiscard]] DoubleVector get_parameters() const;
  static std::optional<SoftBall> from_parameters(std::span<const double> parameters,
                                                 size_t dimension);
  static MassKernel make_mass_kernel(std::span<const ShapeColumn<SoftBall>> batch,
                                     const CoordinateTransform& transform);
  void apply_membership(const Measure& measure, size_t first_index,
                        std::span<double> weights) const;
  [[nodiscard]] std::string format(const RuleFormatter& formatter) const;
  void describe(const RuleFormatter& formatter, RegionDescription& description) const;
  NumberGroups list_number_groups();

  [[nodiscard]] Ball get_core() const { return {centre, radius}; }
};

/// A soft ball in the transformed coordinates of PackedPoints.
class PackedSoftBall {
 public:
  /// Indices into the output of `compute_mass_and_gradient`. The centre has one derivative for each
  /// axis.
  static constexpr size_t mass_index = 0;
  static constexpr size_t radius_derivative_index = 1;
  static constexpr size_t log_scale_derivative_index = 2;
  static constexpr size_t centre_derivative_index = 3;

  PackedSoftBall(const SoftBall& ball, const CoordinateTransform& transform);

  [[nodiscard]] double compute_mass(const PackedPoints& points) const;

  [[nodiscard]] size_t get_value_count() const { return centre_derivative_index + centre_.size(); }
  /// Writes the mass and its derivatives with respect to the ball's parameters to `values`, which
  /// has `get_value_count()` elements.
  void compute_mass_and_gradient(const PackedPoints& points, double* values) const;

 private:
  void sum_terms(const PackedPoints& points, std::span<double> totals) const;

  std::vector<float> centre_;
  float radius_;
  float inverse_scale_;
  double scale_;
};

}  // namespace ballast
