#pragma once

#include <ballast/measure/logicle.hpp>
#include <ballast/measure/measure.hpp>

#include <optional>

// Elementwise functions of coordinates, applied in place.
namespace ballast {

/// A coordinate that a function maps to a non-finite number.
struct InvalidCoordinate {
  size_t axis = 0;
  double value = 0;  ///< before the function is applied
};

// The next three functions transform `axes` of each point, and stop at the first invalid
// coordinate.

/// x -> arcsinh(x / `cofactor`)
[[nodiscard]] std::optional<InvalidCoordinate> apply_arcsinh(Measure& measure,
                                                             std::span<const size_t> axes,
                                                             double cofactor);
/// x -> log(x + `offset`)
[[nodiscard]] std::optional<InvalidCoordinate> apply_log(Measure& measure,
                                                         std::span<const size_t> axes,
                                                         double offset);
[[nodiscard]] std::optional<InvalidCoordinate> apply_logicle(Measure& measure,
                                                             std::span<const size_t> axes,
                                                             const Logicle& logicle);

/// Replaces each coordinate on `axes` by its mid-rank in [0, 1]: the fraction of the mass below it,
/// plus half of the fraction that equals it.
void apply_rank_transform(Measure& measure, std::span<const size_t> axes);

/// x -> 0 - x, which unlike -x never gives -0.
void negate_values(std::span<double> values);

}  // namespace ballast
