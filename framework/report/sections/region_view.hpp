#pragma once

#include <ballast/regions/rule_formatter.hpp>
#include <ballast/report/plot.hpp>

namespace ballast {

/// The mean measure of one or more classes, on the axes of a view.
struct ClassMeasure {
  Measure points;
  plot::Style style;  ///< its label names the classes
};

/// Returns a plot axis in model coordinates whose ticks are in the units of the input data.
plot::Axis make_data_axis(const RuleFormatter& formatter, size_t axis);

/// Returns panels that are zoomed to `region`. For two `axes`: the density of `first`, that of
/// `second`, and their difference. For one axis: both densities in one panel.
std::vector<plot::Panel> make_view_panels(const Region& region, const RuleFormatter& formatter,
                                          std::span<const size_t> axes, const ClassMeasure& first,
                                          const ClassMeasure& second);

}  // namespace ballast
