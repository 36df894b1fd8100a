#pragma once

#include <optional>
#include <string_view>

namespace ballast {

/// Parses `text` as a number, or as seconds since the epoch from `YYYY-MM[-DD]`,
/// `HH:MM[:SS[.fff]]`, or both with an optional UTC offset. The date may have slashes. Returns
/// nullopt for any other format.
std::optional<long double> parse_timestamp(std::string_view text);

}  // namespace ballast
