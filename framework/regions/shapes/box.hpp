#pragma once

#include <ballast/regions/shapes/shape.hpp>

namespace ballast {

/// A product of intervals, unbounded along all other axes. It is printed in the units of the input
/// data. Its parameters are the axis, low and high of each interval.
struct Box {
  static constexpr const char* name = "box";

  std::vector<Interval> intervals;

  bool operator==(const Box&) const = default;

  [[nodiscard]] DoubleVector get_parameters() const;
  static std::optional<Box> from_parameters(std::span<const double> parameters, size_t dimension);
  static MassKernel make_mass_kernel(std::span<const ShapeColumn<Box>> batch,
                                     const CoordinateTransform& transform);
  void apply_membership(const Measure& measure, size_t first_index,
                        std::span<double> weights) const;
  [[nodiscard]] std::string format(const RuleFormatter& formatter) const;
  void describe(const RuleFormatter& formatter, RegionDescription& description) const;
  NumberGroups list_number_groups();

  void convert_to_printed(const RuleFormatter& formatter);
  void convert_to_model(const RuleFormatter& formatter, double direction);
  [[nodiscard]] double compute_max_death(bool is_rotated) const;
  [[nodiscard]] Interval project(size_t axis) const;
};

}  // namespace ballast
