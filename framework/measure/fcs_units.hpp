#pragma once

#include <array>
#include <string>
#include <string_view>

namespace ballast {

/// The names of the enumerators of FcsScaling. One of them is the unit of a channel of FCS events.
inline constexpr std::array<std::string_view, 5> fcs_scaling_names{
    "stored", "linear", "compensated", "transformed", "auto"};

/// Returns the `unit` of a channel for a label or a rule. An FCS scaling is omitted, because it
/// gives the data's own values: "linear, then standardised" becomes "standardised".
inline std::string to_printed_unit(const std::string& unit) {
  for (const std::string_view name : fcs_scaling_names) {
    if (unit == name) return "";
    if (const std::string prefix = std::string(name) + ", then "; unit.starts_with(prefix))
      return unit.substr(prefix.size());
  }
  return unit;
}

}  // namespace ballast
