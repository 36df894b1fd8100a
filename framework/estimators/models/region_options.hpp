#pragma once

#include <ballast/config/option.hpp>
#include <ballast/regions/region_sampler.hpp>

// The options that select candidate regions.
namespace ballast {

/// Returns all options of the candidate regions. By default, their counts follow from the kinds of
/// the channels.
Options make_region_options();

/// Reads the options of `make_region_options` from the resolved `config`. The counts that are
/// `auto` are multiplied by `budget_factor`.
RegionSamplerOptions parse_region_sampler_options(const ConfigNode& config,
                                                  const Channels& channels,
                                                  double budget_factor = 1);

/// Returns `options` with `half_spaces`, `filters` and `excess` inserted after `balls`, for a
/// component that has no half-spaces by default.
Options add_half_space_options(Options options);

/// Returns `options` with the values of the options of `add_half_space_options` in `config`.
RegionSamplerOptions parse_half_space_options(const ConfigNode& config, const Channels& channels,
                                              RegionSamplerOptions options);

/// The same, without checking that the channels support the options.
RegionSamplerOptions parse_half_space_options(const ConfigNode& config,
                                              RegionSamplerOptions options);

/// Reads the option `windows`, and checks that each of its axes is in one of `channels`.
StringVector parse_window_axes(const ConfigNode& option, const Channels& channels);

}  // namespace ballast
