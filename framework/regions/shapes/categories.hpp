#pragma once

#include <ballast/regions/shapes/shape.hpp>

namespace ballast {

/// The `unit` of a channel whose axes are all discrete and unordered.
inline constexpr const char* category_unit = "category";

inline bool is_categorical(const Channel& channel) { return channel.unit == category_unit; }

/// One category on each of some discrete axes: the points whose coordinate on `axes[i]` equals
/// `values[i]`, for every i. The mass kernel distinguishes the integers in [0, 2^24). It is printed
/// in the units of the input data. Its parameters are each axis and its value.
struct Categories {
  static constexpr const char* name = "categories";

  std::vector<size_t> axes;
  DoubleVector values;

  bool operator==(const Categories&) const = default;

  [[nodiscard]] DoubleVector get_parameters() const;
  static std::optional<Categories> from_parameters(std::span<const double> parameters,
                                                   size_t dimension);
  static MassKernel make_mass_kernel(std::span<const ShapeColumn<Categories>> batch,
                                     const CoordinateTransform& transform);
  void apply_membership(const Measure& measure, size_t first_index,
                        std::span<double> weights) const;
  [[nodiscard]] std::string format(const RuleFormatter& formatter) const;
  void describe(const RuleFormatter& formatter, RegionDescription& description) const;
  /// Returns no group: a category cannot be rounded.
  NumberGroups list_number_groups();
};

}  // namespace ballast
