#pragma once

#include <ballast/measure/measure.hpp>
#include <ballast/measure/sorting.hpp>

#include <array>
#include <variant>

namespace ballast {

/// A triangle or tetrahedron. `neighbours[i]` is the cell opposite `vertices[i]`, or the cell count
/// if that facet is on the convex hull.
template <size_t VertexCount>
struct DelaunayCell {
  std::array<Index, VertexCount> vertices;
  std::array<Index, VertexCount> neighbours;
};

using Triangles = std::vector<DelaunayCell<3>>;
using Tetrahedra = std::vector<DelaunayCell<4>>;

/// Returns the Delaunay triangulation of a 2D `cloud`, using exact predicates; empty if the points
/// are collinear. Duplicate points give one vertex. Coordinates must be at most 2 in magnitude.
Triangles compute_delaunay_2d(const Measure& cloud);

/// Returns the Delaunay triangulation of a 3D `cloud`: tetrahedra, or triangles if the points are
/// coplanar.
std::variant<Triangles, Tetrahedra> compute_delaunay_3d(const Measure& cloud);

}  // namespace ballast
