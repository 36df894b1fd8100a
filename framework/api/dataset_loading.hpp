#pragma once

#include <ballast/api/sample.hpp>
#include <ballast/core/random.hpp>
#include <ballast/parallel/context.hpp>

namespace ballast {

/// Reads or generates a dataset, and returns this rank's contiguous share of its items, with their
/// ids, `Sample::channels` and `Sample::origin`. Collective.
///
/// `path_or_yaml` is either a file or directory, whose format is inferred as by `ballast init`, or
/// the value of a config's `dataset` key, such as `{type: orbits, points: 300}`. A relative path
/// in the YAML is searched in the working directory, then in $BALLAST_DATA. `seed` is the config's
/// `seed`, and affects only generated data.
///
/// The point weights are those of the data: the functions that take a Sample apply the `mass`
/// option, so that a model fitted to the result equals that of `ballast train`.
Sample load_dataset(const Context& context, const std::string& path_or_yaml,
                    std::uint64_t seed = default_seed);

}  // namespace ballast
