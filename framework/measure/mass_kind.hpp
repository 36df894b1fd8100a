#pragma once

#include <ballast/measure/measure.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

/// The interpretation of a channel's masses in reports. Model files store the numeric value.
enum class MassKind { weight = 0, count = 1, fraction = 2 };

inline bool has_integer_weights(const Measure& measure) {
  return std::ranges::all_of(measure.weights,
                             [](double weight) { return weight == std::trunc(weight); });
}

inline bool is_probability_or_empty(const Measure& measure) {
  return measure.size() == 0 || std::abs(measure.compute_mass() - 1) < 1e-6;
}

}  // namespace ballast
