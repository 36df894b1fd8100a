#pragma once

#include <ballast/measure/channel.hpp>

#include <map>
#include <optional>

namespace ballast {

/// A region as plain data, with names instead of indices. See `RuleFormatter::describe_region`.
struct RegionDescription {
  /// A closed interval on a named axis. An open end is infinite.
  struct AxisBounds {
    std::string axis;
    double low = -infinity;
    double high = infinity;
    std::string unit;  ///< such as a diagram's "radius"; empty for the units of the input data
  };

  std::string channel;
  StringVector axes;      ///< all axes of the channel
  std::string shape;      ///< such as "box", "ball" or "half_space"
  std::string weighting;  ///< "mass", "persistence", "share" or "excess"
  std::string text;       ///< such as "H1 points born in [0.31, 0.52]"

  std::vector<AxisBounds>
      bounds;           ///< of a box: at most one entry per axis, none if it is unbounded
  DoubleVector centre;  ///< of a ball: one coordinate per axis
  std::optional<double> radius;
  std::string unit;  ///< of all but `bounds`; empty for the units of the input data
  /// Any other parameters of the shape, such as the `scale` of a soft ball.
  std::map<std::string, DoubleVector> parameters;
};

}  // namespace ballast
