#include <ballast/core/error.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/alpha_complex.hpp>
#include <ballast/topology/cech.hpp>
#include <ballast/topology/delaunay_cech.hpp>

#include <cmath>

namespace ballast {
namespace {

Measure remove_constant_axes(const Measure& cloud) {
  const BoundingBox bounding_box = compute_bounding_box(cloud);
  std::vector<size_t> axes;
  for (size_t axis = 0; axis < cloud.dimension; ++axis) {
    if (bounding_box.low[axis] < bounding_box.high[axis]) axes.push_back(axis);
  }
  return axes.size() == cloud.dimension ? cloud : project(cloud, axes);
}

std::vector<Bars> compute_high_dimensional_bars(const Measure& cloud, size_t max_dimension) {
  // A random cloud has about 200 simplices per point in dimension 4, and 9 times as many with each
  // additional dimension; about a dozen points form a single simplex.
  constexpr double max_simplex_count = 2e6;
  constexpr size_t min_point_limit = 12;
  const double simplices_per_point = 200 * std::pow(9, cloud.dimension - 4);
  const size_t max_point_count =
      std::max(static_cast<size_t>(max_simplex_count / simplices_per_point), min_point_limit);
  if (cloud.size() > max_point_count) {
    throw InputError(
        "Cech diagrams in dimension {} support at most {} points, but this cloud has {}; use "
        "'rips', or add a 'columns' or 'subsample' stage first",
        cloud.dimension, max_point_count, cloud.size());
  }
  std::vector<Bars> bars = compute_alpha_bars(cloud, max_dimension);
  for (Bars& dimension_bars : bars) {
    std::erase_if(dimension_bars, [](const FiltrationBar& bar) { return bar.death == infinity; });
    for (FiltrationBar& bar : dimension_bars) bar = {4 * bar.birth, 4 * bar.death};
  }
  return bars;
}

// Requires `cloud.dimension` <= 3. Collinear points give no triangles.
std::variant<Triangles, Tetrahedra> triangulate(const Measure& cloud) {
  if (cloud.dimension == 3) return compute_delaunay_3d(cloud);
  return cloud.dimension == 2 ? compute_delaunay_2d(cloud) : Triangles{};
}

// Births and deaths are squared diameters.
std::vector<Bars> compute_finite_cech_bars(const Measure& cloud, size_t max_dimension) {
  if (cloud.dimension > 3) return compute_high_dimensional_bars(cloud, max_dimension);
  const auto cells = triangulate(cloud);
  if (const auto* tetrahedra = std::get_if<Tetrahedra>(&cells))
    return compute_cech_bars_3d(cloud, *tetrahedra);
  const auto& triangles = std::get<Triangles>(cells);
  return triangles.empty() ? compute_cech_bars_1d(cloud) : compute_cech_bars_2d(cloud, triangles);
}

// A cloud normalised for triangulation, with the factor that converts results to the original
// units.
struct NormalisedCloud {
  Measure points;
  double tolerance;
  double radius_scale;

  explicit NormalisedCloud(const Measure& cloud)
      : points(remove_constant_axes(cloud)),
        tolerance(compute_rounding_tolerance(points.coordinates)),
        radius_scale(normalise_scale(points) / 2) {}

  [[nodiscard]] FiltrationBar to_radii(const FiltrationBar& bar) const {
    return {std::sqrt(bar.birth) * radius_scale, std::sqrt(bar.death) * radius_scale};
  }
};

}  // namespace

Diagrams compute_cech_diagrams(const Measure& cloud, size_t max_dimension) {
  if (cloud.size() == 0) return Diagrams(max_dimension + 1, Measure{2});
  const NormalisedCloud normalised(cloud);
  std::vector<Bars> bars = compute_finite_cech_bars(normalised.points, max_dimension);
  bars.resize(max_dimension + 1);
  for (Bars& dimension_bars : bars) {
    for (FiltrationBar& bar : dimension_bars) bar = normalised.to_radii(bar);
  }
  bars[0].push_back({0, infinity});
  return make_diagrams(std::move(bars), normalised.tolerance);
}

std::optional<std::vector<LocatedBars>> compute_located_cech_bars(const Measure& cloud) {
  if (cloud.size() == 0) return std::vector<LocatedBars>(2);
  const NormalisedCloud normalised(cloud);
  if (normalised.points.dimension > 3) return std::nullopt;
  const auto cells = triangulate(normalised.points);
  const auto* triangles = std::get_if<Triangles>(&cells);
  if (triangles == nullptr) return std::nullopt;
  std::vector<LocatedBars> bars =
      triangles->empty()
          ? std::vector<LocatedBars>{compute_located_cech_bars_1d(normalised.points), {}}
          : compute_located_cech_bars_2d(normalised.points, *triangles);
  for (LocatedBars& dimension_bars : bars) {
    for (LocatedBar& located_bar : dimension_bars)
      located_bar.bar = normalised.to_radii(located_bar.bar);
    std::erase_if(dimension_bars, [&](const LocatedBar& located_bar) {
      return located_bar.bar.has_zero_length(normalised.tolerance);
    });
  }
  bars[0].push_back({{0, infinity}});
  return bars;
}

}  // namespace ballast
