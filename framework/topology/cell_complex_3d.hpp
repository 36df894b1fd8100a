#pragma once

#include <ballast/measure/sorting.hpp>
#include <ballast/topology/diagram.hpp>

#include <array>
#include <functional>

namespace ballast {

/// A filtered cell complex that is homeomorphic to a 3-ball, or its Morse complex. The value of a
/// cell is at least that of each cell of its boundary.
struct CellComplex3d {
  std::vector<double> vertex_values;
  std::vector<double> edge_values;
  std::vector<double> face_values;
  std::vector<double> cell_values;
  std::vector<std::array<Index, 2>> edges;
  /// The cells on the two sides of each face. The exterior has the index `cell_values.size()`.
  std::vector<std::array<Index, 2>> face_cofacets;
};

/// Returns the edges of a face. The result need only be valid until the next call.
using FaceBoundaryFunction = std::function<std::span<const Index>(Index face)>;

/// Returns the finite bars of H0, H1 and H2. H0 comes from a union-find over the edges, and H2 from
/// a union-find over the faces in reverse order. Only the edges and faces that remain unpaired
/// enter the matrix reduction for H1.
std::vector<Bars> compute_finite_bars(const CellComplex3d& complex,
                                      const FaceBoundaryFunction& get_boundary);

}  // namespace ballast
