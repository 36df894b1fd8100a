#pragma once

#include <ballast/regions/shapes/shape.hpp>

namespace ballast {

/// A closed Euclidean ball. It contains no point with an infinite coordinate. It is spherical only
/// in model coordinates, so it is printed in them. Its parameters are the centre and the radius.
struct Ball {
  static constexpr const char* name = "ball";

  DoubleVector centre;
  double radius = 0;

  bool operator==(const Ball&) const = default;

  [[nodiscard]] DoubleVector get_parameters() const;
  static std::optional<Ball> from_parameters(std::span<const double> parameters, size_t dimension);
  static MassKernel make_mass_kernel(std::span<const ShapeColumn<Ball>> batch,
                                     const CoordinateTransform& transform);
  void apply_membership(const Measure& measure, size_t first_index,
                        std::span<double> weights) const;
  [[nodiscard]] std::string format(const RuleFormatter& formatter) const;
  void describe(const RuleFormatter& formatter, RegionDescription& description) const;
  NumberGroups list_number_groups();

  void convert_to_printed(const RuleFormatter& formatter);
  void convert_to_model(const RuleFormatter& formatter, double direction);
  bool widen_if_degenerate(const CoordinateTransform& transform);
  [[nodiscard]] double compute_max_death(bool is_rotated) const;
  void perturb(Random& random);
  [[nodiscard]] Interval project(size_t axis) const;
  [[nodiscard]] double compute_exclusion(size_t axis, double value) const;
  [[nodiscard]] Polygon make_outline(size_t x_axis, size_t y_axis) const;
};

}  // namespace ballast
