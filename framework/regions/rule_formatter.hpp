#pragma once

#include <ballast/measure/mass_kind.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

#include <functional>

namespace ballast {

/// Formats the regions of one channel with the axis names and units of the input data.
struct RuleFormatter {
  /// Converts one model axis back to the units of the input data.
  struct Axis {
    std::function<double(double)> to_data_units;
    std::string unit;  ///< the scaling that `to_data_units` does not invert
  };

  Channel channel;
  CoordinateTransform coordinate_transform;
  MassKind mass_kind = MassKind::weight;
  std::vector<Axis> axes;

  /// Returns `region` in printed coordinates: a box is converted to the units of the input data and
  /// rounded to 15 digits. A ball is spherical only in model coordinates, so it stays in them.
  [[nodiscard]] Region to_printed(Region region) const;
  /// Whether the mass of `region` is always an integer.
  [[nodiscard]] bool is_count(const Region& region) const;

  // The next three functions take the result of `to_printed`, and print its numbers and
  // the threshold exactly.

  /// Returns, for example, "more than 4 H1 points born in [0.31, 0.52] with persistence at or above
  /// 0.1".
  [[nodiscard]] std::string format_rule(const Region& printed, double threshold) const;
  /// Returns, for example, "6 H1 points born in [0.31, 0.52] with persistence at or above 0.1".
  [[nodiscard]] std::string format_finding(const Region& printed, double measured_mass) const;
  [[nodiscard]] RegionDescription describe_region(const Region& printed) const;

  /// Formats `region`, which is in model coordinates, as for example "H1 points born in [0.31,
  /// 0.52]".
  [[nodiscard]] std::string format_region(const Region& region) const;
};

/// Returns a formatter that prints the regions of one channel of `space` in model coordinates.
RuleFormatter make_identity_formatter(const RegionSpace& space, size_t channel_index);

/// A decimal with at most this many significant digits round-trips through a double.
inline constexpr int max_printed_digits = 15;

/// Rounds `value` to `digits` significant decimal digits.
double round_to_digits(double value, int digits);

/// Returns `text`, followed by `unit` in parentheses unless that is empty.
std::string append_unit(const std::string& text, const std::string& unit);

}  // namespace ballast
