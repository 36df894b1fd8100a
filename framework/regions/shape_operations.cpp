#include <ballast/regions/shape_operations.hpp>

namespace ballast {

Region get_core(const Region& region) {
  const auto get_core_shape = [](const auto& shape) -> AnyShape {
    if constexpr (requires { shape.get_core(); }) return shape.get_core();
    return shape;
  };
  return {region.channel, std::visit(get_core_shape, region.shape), region.weighting};
}

bool is_soft(const Region& region) {
  return std::visit([](const auto& shape) { return requires { shape.get_core(); }; }, region.shape);
}

void convert_to_printed(Region& region, const RuleFormatter& formatter) {
  std::visit(
      [&](auto& shape) {
        if constexpr (requires { shape.convert_to_printed(formatter); })
          shape.convert_to_printed(formatter);
      },
      region.shape);
}

Region to_model_region(Region printed, const RuleFormatter& formatter, double direction) {
  std::visit(
      [&](auto& shape) {
        if constexpr (requires { shape.convert_to_model(formatter, direction); })
          shape.convert_to_model(formatter, direction);
      },
      printed.shape);
  return printed;
}

bool widen_if_degenerate(Region& region, const CoordinateTransform& transform) {
  return std::visit(
      [&](auto& shape) {
        if constexpr (requires { shape.widen_if_degenerate(transform); })
          return shape.widen_if_degenerate(transform);
        return false;
      },
      region.shape);
}

double compute_max_death(const Region& region, Kind diagram_kind) {
  // `Weighting::share` depends on every point.
  if (region.weighting == Weighting::share) return infinity;
  return std::visit(
      [&](const auto& shape) {
        if constexpr (requires { shape.compute_max_death(true); })
          return shape.compute_max_death(diagram_kind == Kind::rotated_diagram);
        return infinity;
      },
      region.shape);
}

void perturb_region(Region& region, Random& random) {
  std::visit(
      [&](auto& shape) {
        if constexpr (requires { shape.perturb(random); }) shape.perturb(random);
      },
      region.shape);
}

bool is_drawable(const Region& region) {
  return std::visit(
      [](const auto& shape) {
        return requires { shape.project(0); } || requires { shape.make_outline(0, 1); };
      },
      get_core(region).shape);
}

Interval project_region(const Region& region, size_t axis) {
  return std::visit(
      [&](const auto& shape) {
        if constexpr (requires { shape.project(axis); }) return shape.project(axis);
        return Interval{axis};
      },
      get_core(region).shape);
}

std::optional<Polygon> make_region_outline(const Region& region, size_t x_axis, size_t y_axis) {
  return std::visit(
      [&](const auto& shape) -> std::optional<Polygon> {
        if constexpr (requires { shape.make_outline(x_axis, y_axis); })
          return shape.make_outline(x_axis, y_axis);
        return std::nullopt;
      },
      get_core(region).shape);
}

double compute_exclusion(const Region& region, const Measure& points, size_t axis) {
  const Interval side = project_region(region, axis);
  return std::visit(
      [&](const auto& shape) {
        double sum = 0;
        for (size_t i = 0; i < points.size(); ++i) {
          const double value = points.get_point(i)[axis];
          if constexpr (requires { shape.compute_exclusion(axis, value); }) {
            sum += shape.compute_exclusion(axis, value);
          } else {
            sum += value < side.low || value > side.high ? 1 : 0;
          }
        }
        return sum;
      },
      get_core(region).shape);
}

}  // namespace ballast
