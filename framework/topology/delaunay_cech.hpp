#pragma once

#include <ballast/topology/delaunay.hpp>
#include <ballast/topology/located_bar.hpp>

// The finite bars, in squared diameters, of the Delaunay-Cech filtration: the value of a Delaunay
// simplex is given by its minimum enclosing ball. The bars equal those of the Cech and alpha
// filtrations (Bauer and Edelsbrunner), and no circumcentre of a sliver is required.

namespace ballast {

/// `cloud` must be collinear, in any ambient dimension.
std::vector<Bars> compute_cech_bars_1d(Measure cloud);
LocatedBars compute_located_cech_bars_1d(const Measure& cloud);

/// `cloud` must be coplanar, in ambient dimension 2 or 3.
std::vector<Bars> compute_cech_bars_2d(const Measure& cloud, const Triangles& triangles);
std::vector<LocatedBars> compute_located_cech_bars_2d(const Measure& cloud,
                                                      const Triangles& triangles);

std::vector<Bars> compute_cech_bars_3d(const Measure& cloud, const Tetrahedra& tetrahedra);

}  // namespace ballast
