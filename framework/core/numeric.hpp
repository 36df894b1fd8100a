#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace ballast {

using std::size_t;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Converts between integer types. Throws std::overflow_error if `value` is outside the range of
/// `To`.
template <class To, class From>
constexpr To checked_cast(From value) {
  if (!std::in_range<To>(value)) {
    throw std::overflow_error("integer " + std::to_string(value) + " is outside the range [" +
                              std::to_string(std::numeric_limits<To>::min()) + ", " +
                              std::to_string(std::numeric_limits<To>::max()) +
                              "] of the target type");
  }
  return static_cast<To>(value);
}

template <class Numerator, class Denominator>
constexpr double divide_as_double(Numerator numerator, Denominator denominator) {
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

constexpr size_t ceil_div(size_t dividend, size_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// Returns the sequence 0, 1, ..., `count` - 1.
template <class T = size_t>
std::vector<T> make_iota(size_t count) {
  std::vector<T> indices(count);
  for (size_t i = 0; i < count; ++i) indices[i] = static_cast<T>(i);
  return indices;
}

}  // namespace ballast
