#pragma once

#include <ballast/config/config_node.hpp>

#include <filesystem>

namespace ballast {

/// Loads the config `file`, merges it over the configs that it `extends`, and applies the
/// `KEY=VALUE` strings in `overrides`.
///
/// Maps are merged. Lists are replaced, as is a map whose `type` changes. A value in a higher layer
/// removes its key from the `sweep` and `select` of lower layers.
ConfigNode load_layered_config(const std::filesystem::path& file, const StringVector& overrides);

}  // namespace ballast
