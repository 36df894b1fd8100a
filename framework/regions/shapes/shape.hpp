#pragma once

#include <ballast/regions/packed_points.hpp>
#include <ballast/regions/region_description.hpp>

#include <concepts>
#include <functional>
#include <span>

namespace ballast {

class Random;
struct RuleFormatter;

/// A closed interval on one axis. An infinite endpoint makes that side unbounded, and includes
/// points at infinity.
struct Interval {
  size_t axis = 0;
  double low = -infinity;
  double high = infinity;

  [[nodiscard]] bool is_bounded() const { return low > -infinity || high < infinity; }
  bool operator==(const Interval&) const = default;
};

/// The vertices of a closed curve in the plane. The last vertex equals the first.
struct Polygon {
  DoubleVector x;
  DoubleVector y;
};

/// Groups of numbers of a shape. The numbers of a group are printed with the same digit count.
using NumberGroups = std::vector<std::span<double>>;

/// A shape, and the index of its mass in the output of a MassKernel.
template <class Shape>
struct ShapeColumn {
  const Shape* shape = nullptr;
  size_t column = 0;
};

/// Writes the mass of `points` in each shape of a batch to its column of `masses`. It is
/// thread-safe, and a mass depends neither on the other shapes nor on the SIMD target.
/// `next_measure` is only a prefetch hint.
using MassKernel = std::function<void(const PackedPoints& points, const Measure& next_measure,
                                      std::span<float> masses)>;

/// The relative rounding error of a printed boundary.
inline constexpr double boundary_tolerance = 1e-13;

/// The required members of a shape. shape_operations.hpp lists the optional ones.
template <class Shape>
concept RegionShape =
    std::regular<Shape> &&
    requires(const Shape& shape, Shape& mutable_shape, std::span<const double> parameters,
             size_t dimension, std::span<const ShapeColumn<Shape>> batch,
             const CoordinateTransform& transform, const Measure& measure, size_t first_index,
             std::span<double> weights, const RuleFormatter& formatter,
             RegionDescription& description) {
      // The name and the parameters are stored in model files. `from_parameters` returns nullopt if
      // `parameters` are invalid in a channel with `dimension` axes.
      { Shape::name } -> std::convertible_to<std::string>;
      { shape.get_parameters() } -> std::same_as<DoubleVector>;
      { Shape::from_parameters(parameters, dimension) } -> std::same_as<std::optional<Shape>>;
      // The masses of training and prediction. The kernel must not reference `batch`.
      { Shape::make_mass_kernel(batch, transform) } -> std::same_as<MassKernel>;
      // Multiplies `weights`, which belong to the points of `measure` from `first_index` on, by the
      // membership of those points, in double precision.
      shape.apply_membership(measure, first_index, weights);
      // The end of a rule's text, such as "within 0.2 of (x 1, y 3)", and the same as data.
      { shape.format(formatter) } -> std::same_as<std::string>;
      shape.describe(formatter, description);
      // The finite numbers that may be rounded for printing.
      { mutable_shape.list_number_groups() } -> std::same_as<NumberGroups>;
    };

}  // namespace ballast
