#include <ballast/core/error.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/perseus.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

std::optional<Image> parse_perseus(std::span<const double> column) {
  constexpr double max_axis_count = 8;
  const auto is_integer = [](double value) { return value == std::trunc(value); };
  if (column.empty() || !is_integer(column[0]) || column[0] < 1 || column[0] > max_axis_count)
    return std::nullopt;
  const auto axis_count = static_cast<size_t>(column[0]);
  if (column.size() <= axis_count + 1) return std::nullopt;
  const std::span<const double> extents = column.subspan(1, axis_count);
  const std::span<const double> values = column.subspan(1 + axis_count);
  if (!std::ranges::all_of(extents, is_integer)) return std::nullopt;

  double expected_count = 1;
  for (const double extent : extents) expected_count *= std::abs(extent);
  const double count_ratio = divide_as_double(values.size(), expected_count);
  if (count_ratio != 1) {
    // Integers followed by non-integers are a header, unless their product is far from the value
    // count.
    if (count_ratio < 0.25 || count_ratio > 4 || std::ranges::all_of(values, is_integer))
      return std::nullopt;
    throw InputError("the Perseus header declares {} values, but {} follow", expected_count,
                     values.size());
  }
  if (std::ranges::min(extents) < 0) {
    throw InputError(
        "the Perseus header has a negative extent, which means a periodic boundary; that is not "
        "supported");
  }
  return Image{{extents.rbegin(), extents.rend()}, {values.begin(), values.end()}};
}

}  // namespace ballast
