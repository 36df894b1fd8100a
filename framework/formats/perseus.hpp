#pragma once

#include <ballast/measure/item.hpp>

#include <optional>

namespace ballast {

/// Parses `column` in the Perseus format as GUDHI reads it: the number of axes, the extent of each,
/// then the values in column-major order. Returns nullopt if `column` has no such header.
std::optional<Image> parse_perseus(std::span<const double> column);

}  // namespace ballast
