#pragma once

#include <ballast/measure/measure.hpp>

namespace ballast {

struct FiltrationBar {
  double birth;
  double death;
  double multiplicity = 1;

  [[nodiscard]] bool has_zero_length(double tolerance = 0) const {
    return death <= birth + tolerance;
  }
};

using Bars = std::vector<FiltrationBar>;

/// Appends the bar only if `birth` < `death`. Most persistence pairs have zero length, so they are
/// discarded early.
inline void add_bar(Bars& bars, double birth, double death) {
  if (birth < death) bars.push_back({birth, death});
}

/// The persistence diagrams of a filtration, indexed by homology dimension.
using Diagrams = std::vector<Measure>;

/// Whether bars with birth equal to death are kept.
enum class ZeroLengthBars { drop, keep };

/// Returns the diagram in canonical form: distinct points sorted by birth, then by death, and
/// weighted by multiplicity. Values within `tolerance` of each other are treated as equal, so a bar
/// no longer than `tolerance` has zero length.
Measure make_diagram(Bars bars, double tolerance = 0,
                     ZeroLengthBars zero_length_bars = ZeroLengthBars::drop);
Diagrams make_diagrams(std::vector<Bars> bars, double tolerance = 0);

/// Returns the index of the point that represents `bar`. `diagram` must have been built by
/// `make_diagram` from bars that include `bar`.
size_t find_diagram_point(const FiltrationBar& bar, const Measure& diagram);

/// Returns the magnitude of the rounding errors in lengths computed from `values`.
double compute_rounding_tolerance(std::span<const double> values);

/// Divides `cloud` by a power of two near its largest coordinate, and returns that divisor. The
/// division is exact, and prevents overflow in products of lengths.
double normalise_scale(Measure& cloud);

/// Clusters `values` by single linkage with gaps of at most `tolerance`, and replaces each value by
/// the minimum of its cluster.
void snap_values(std::span<double> values, double tolerance);

}  // namespace ballast
