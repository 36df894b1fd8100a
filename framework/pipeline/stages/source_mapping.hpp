#pragma once

#include <ballast/core/error.hpp>
#include <ballast/pipeline/stages/stages.hpp>

// Applies a stage that derives channels to several sources, as selected by its option `from`.
namespace ballast {

/// A stage was given a channel of a kind that it cannot read.
class ChannelKindError : public InputError {
 public:
  using InputError::InputError;
};

/// Returns whether `name` is a pattern: it contains `*` or `?`, and names none of `channels`.
bool is_channel_pattern(const std::string& name, const Channels& channels);
bool matches_channel_pattern(const std::string& pattern, const Channel& channel);

/// Calls `factory` once if `from` is unset or names one channel. For a list, a pattern or `all`, it
/// calls `factory` for each source with "SOURCE_" appended to `prefix`, and chains the results.
Stage make_mapped_stage(StageFactory* factory, const ConfigNode& options, ChannelFlow& flow);

}  // namespace ballast
