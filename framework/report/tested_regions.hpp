#pragma once

#include <ballast/regions/rule_formatter.hpp>

// Prints the regions of a stored `region_test` in the units of the input data.
namespace ballast {

inline constexpr int tested_region_digits = 4;

/// Rounds the numbers of `region`, which is in printed coordinates, to `tested_region_digits`.
Region round_printed_region(Region region);

}  // namespace ballast
