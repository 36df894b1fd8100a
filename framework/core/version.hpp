#pragma once

#include <cstdint>
#include <string>

namespace ballast {

/// The format version of results and models. A file with a later version is rejected.
inline constexpr std::int64_t format_version = 2;

const char* get_version();

/// Returns the digest of the executable or shared library that contains Ballast. It is part of the
/// keys of cache files and task results, so that a different build never reuses them.
const std::string& get_build_id();

}  // namespace ballast
