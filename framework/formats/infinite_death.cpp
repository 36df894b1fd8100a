#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/infinite_death.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

// Returns whether `value` is at least about FLT_MAX / 2, or the maximum of a 32-bit or 64-bit
// integer.
bool is_numeric_limit(double value) {
  constexpr std::array integer_limits{0x1p31 - 1, 0x1p32 - 1, 0x1p63, 0x1p64};
  return value >= 1e38 || std::ranges::contains(integer_limits, value);
}

bool is_power_of_ten(double value) { return value == std::pow(10, std::round(std::log10(value))); }

// Perseus writes -1. Casting infinity to an integer type gives that type's minimum.
bool is_negative_sentinel(double value) {
  constexpr std::array sentinels{-1.0, -999.0, -9999.0, -99999.0, -0x1p31, -0x1p63};
  return std::ranges::contains(sentinels, value);
}

// Returns the factor by which `death` must exceed all other values to be a likely sentinel, such as
// 9999.
double get_min_sentinel_ratio(double death) {
  if (death < 9999) return infinity;
  if (death < 1e15 && is_power_of_ten(death + 1)) return 10;
  return death >= 1e15 || (death >= 1e6 && is_power_of_ten(death)) ? 1000 : infinity;
}

[[noreturn]] void throw_ambiguous_death(size_t index, double death, std::string_view evidence) {
  throw InputError(
      "point {0}: the death {1} may be a sentinel for infinity or a number, as {2}; set "
      "`infinite_death: {1}` or `infinite_death: none`",
      index + 1, death, evidence);
}

// A negative sentinel is unambiguous if all other bars have 0 <= birth <= death.
void replace_negative_sentinels(Measure& bars) {
  std::vector<size_t> sentinel_indices;
  bool has_other_convention = false;
  for (size_t i = 0; i < bars.size(); ++i) {
    const auto bar = bars.get_point(i).last(2);
    if (bar[0] == bar[1]) continue;
    const bool is_sentinel = bar[1] < bar[0] && is_negative_sentinel(bar[1]);
    if (is_sentinel) sentinel_indices.push_back(i);
    has_other_convention |= bar[0] < 0 || (bar[1] < bar[0] && !is_sentinel);
  }
  for (const size_t i : sentinel_indices) {
    double& death = bars.get_point(i).back();
    if (has_other_convention && death > -0x1p31)
      throw_ambiguous_death(i, death, "the diagram has other negative values or reversed pairs");
    death = infinity;
  }
}

void check_max_death(const Measure& bars) {
  size_t index = 0;
  double max_death = 0;
  for (size_t i = 0; i < bars.size(); ++i) {
    const double death = bars.get_point(i).back();
    if (death <= max_death || !std::isfinite(death)) continue;
    max_death = death;
    index = i;
  }
  const double min_ratio = get_min_sentinel_ratio(max_death);
  if (std::isinf(min_ratio)) return;
  double max_other_value = 0;
  for (size_t i = 0; i < bars.size(); ++i) {
    for (const double value : bars.get_point(i).last(2)) {
      if (value != max_death && std::isfinite(value))
        max_other_value = std::max(max_other_value, std::abs(value));
    }
  }
  if (max_other_value > 0 && max_death >= min_ratio * max_other_value)
    throw_ambiguous_death(index, max_death,
                          fmt::format("no other value exceeds {}", max_other_value));
}

}  // namespace

InfiniteDeath InfiniteDeath::parse(const std::string& text) {
  if (const auto number = parse_double(text)) return {Mode::sentinel, *number};
  return {text == "none" ? Mode::literal : Mode::automatic};
}

void replace_sentinels(Measure& bars, const InfiniteDeath& rule) {
  using Mode = InfiniteDeath::Mode;
  if (rule.mode == Mode::literal) return;
  for (size_t i = 0; i < bars.size(); ++i) {
    const auto bar = bars.get_point(i).last(2);
    if (bar[0] == bar[1]) continue;  // padding
    if (rule.mode == Mode::sentinel && bar[1] == rule.sentinel) bar[1] = infinity;
    for (double& value : bar) {
      if (is_numeric_limit(value)) value = infinity;
      if (value <= -1e38) value = -infinity;
    }
  }
  if (rule.mode == Mode::sentinel) return;
  replace_negative_sentinels(bars);
  check_max_death(bars);
}

}  // namespace ballast
