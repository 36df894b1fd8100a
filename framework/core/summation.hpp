#pragma once

#include <span>

namespace ballast {

/// Sums `values` from first to last, so that the result is bitwise reproducible.
constexpr double sum_sequentially(std::span<const double> values) {
  double total = 0;
  for (const double value : values) total += value;
  return total;
}

}  // namespace ballast
