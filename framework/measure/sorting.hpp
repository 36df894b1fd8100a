#pragma once

#include <ballast/core/numeric.hpp>

#include <span>
#include <vector>

namespace ballast {

/// The index of a point, cell or simplex within one item.
using Index = std::uint32_t;
inline constexpr Index invalid_index = std::numeric_limits<Index>::max();

/// Returns the indices that sort `keys` in increasing order. The sort is stable. No key may be NaN.
std::vector<Index> argsort(std::span<const double> keys);

template <class T>
std::vector<T> apply_permutation(const std::vector<T>& values, std::span<const Index> order) {
  std::vector<T> result(order.size());
  for (size_t i = 0; i < order.size(); ++i) result[i] = values[order[i]];
  return result;
}

/// Returns the inverse of the permutation `order`: result[order[i]] = i.
std::vector<Index> invert_permutation(std::span<const Index> order);

}  // namespace ballast
