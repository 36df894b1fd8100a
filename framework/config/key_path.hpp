#pragma once

// A key path such as `pipeline.0.times` addresses a value in a config. A segment selects a list
// entry by its index, by its `name`, or by its `type` if no other entry has that type.

#include <ballast/config/config_node.hpp>

namespace ballast {

/// The maximum number of combinations in one `sweep` or `select`.
inline constexpr size_t max_combination_count = 10'000;

/// Splits `path` into segments. List entries that exist in `root` are normalised to their indices,
/// so that equivalent paths compare equal.
StringVector parse_key_path(const ConfigNode& root, std::string_view path);

bool starts_with(const StringVector& segments, const StringVector& prefix);

const ConfigNode* find_by_path(const ConfigNode& root, const StringVector& segments);

/// Stores `value` at the path `segments`, creating missing intermediate maps. Errors report the
/// source location of `value`.
void set_by_path(ConfigNode& root, const StringVector& segments, ConfigNode value);

/// One value for each sweep axis. The `key` of each value is the key path of its axis.
using Combination = std::vector<ConfigNode>;

/// Returns the Cartesian product of `axes`, a map from key paths to lists. The last key varies
/// fastest. An empty map yields one empty combination.
std::vector<Combination> make_combinations(const ConfigNode& axes);

ConfigNode apply_combination(ConfigNode config, Combination values);

}  // namespace ballast
