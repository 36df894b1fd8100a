#pragma once

#include <ballast/measure/measure.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// Returns the mass of `measure` in `region` in double precision, without the coordinate transform
/// and quantised weights of MassEvaluator. `kind` is the kind of the measure's channel.
double compute_exact_mass(const Region& region, Kind kind, const Measure& measure);

}  // namespace ballast
