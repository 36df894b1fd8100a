#pragma once

#include <ballast/regions/region.hpp>

// The optional members of a RegionShape. Each function calls the member that its comment names, and
// has a default for a shape without that member.
namespace ballast {

/// `get_core()`, which only a shape with memberships between 0 and 1 has: the shape in which the
/// membership is 1. Default: `region`.
Region get_core(const Region& region);
/// Whether the shape has `get_core()`.
bool is_soft(const Region& region);

/// `convert_to_printed(formatter)`: converts model coordinates to the numbers that are printed.
/// Default: no change.
void convert_to_printed(Region& region, const RuleFormatter& formatter);
/// `convert_to_model(formatter, direction)`: the inverse of `convert_to_printed`. `direction` is 1
/// to include the points within rounding error of the boundary, and -1 to exclude them. Default: no
/// change.
Region to_model_region(Region printed, const RuleFormatter& formatter, double direction);
/// `widen_if_degenerate(transform)`: widens a shape of size 0 to the resolution of the mass kernel,
/// and returns whether it did. Default: false.
bool widen_if_degenerate(Region& region, const CoordinateTransform& transform);

/// `compute_max_death(is_rotated)`: the maximum death of a diagram point that contributes to
/// `region`. Beyond the maximum over all its regions, the filtration cannot affect a model's
/// prediction. Default: infinity.
double compute_max_death(const Region& region, Kind diagram_kind);

/// `perturb(random)`: moves the shape slightly, in a refinement pass. Default: no change.
void perturb_region(Region& region, Random& random);

// A report draws the core of a region.

/// Whether the shape has `project` or `make_outline`.
bool is_drawable(const Region& region);
/// `project(axis)`: the projection onto `axis`. Default: unbounded.
Interval project_region(const Region& region, size_t axis);
/// `make_outline(x_axis, y_axis)`: the boundary of the projection onto two axes. Default: nullopt,
/// for which the rectangle of the two projections is drawn.
std::optional<Polygon> make_region_outline(const Region& region, size_t x_axis, size_t y_axis);
/// The sum over `points` of `compute_exclusion(axis, value)`: how strongly a coordinate `value`
/// excludes a point. The axes with the largest sums are drawn. Default: 1 outside the projection.
double compute_exclusion(const Region& region, const Measure& points, size_t axis);

}  // namespace ballast
