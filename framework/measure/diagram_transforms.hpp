#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// The meaning of the second coordinate of a diagram's points. The first is always the birth.
enum class Ordinate { death, persistence };

inline Ordinate get_ordinate(const Channel& channel) {
  return channel.kind == Kind::diagram ? Ordinate::death : Ordinate::persistence;
}

/// Converts `diagram` from (birth, death) to (birth, persistence) coordinates.
void rotate_diagram(Measure& diagram);

/// Multiplies each weight by persistence^`power`. An infinite bar uses the maximum finite
/// persistence, or 1 if there is none.
void weight_by_persistence(Measure& diagram, Ordinate ordinate, double power);

/// Keeps the longest bars, up to a total weight of `max_total_weight`. Ties are broken by earliest
/// birth.
void keep_longest_bars(Measure& diagram, Ordinate ordinate, double max_total_weight);

/// Returns the maximum birth or finite death, or -infinity if `diagram` is empty.
double find_max_finite_value(const Measure& diagram, Ordinate ordinate);

/// Truncates the infinite bars at `death`, and removes those with birth >= `death`.
void cap_infinite_bars(Measure& diagram, Ordinate ordinate, double death);

}  // namespace ballast
