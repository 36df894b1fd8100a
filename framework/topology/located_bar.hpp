#pragma once

#include <ballast/measure/sorting.hpp>
#include <ballast/topology/diagram.hpp>

namespace ballast {

/// A bar with the vertices of its birth and death simplices. If filtration values tie, the
/// simplices are those of one of several valid pairings.
struct LocatedBar {
  FiltrationBar bar;
  std::vector<Index> birth_vertices;  ///< Empty for H0 of a cloud: every point is born at 0.
  std::vector<Index> death_vertices;  ///< Empty for an infinite bar.
};

using LocatedBars = std::vector<LocatedBar>;

}  // namespace ballast
