#pragma once

#include <ballast/pipeline/stages/stages.hpp>

// Helpers shared by the definitions of the stage types.

namespace ballast {

using StageType = Component<StageFactory>;

inline constexpr ChannelFlow::Kinds point_kinds{Kind::cloud, Kind::series};
inline constexpr ChannelFlow::Kinds diagram_kinds{Kind::diagram, Kind::rotated_diagram};
inline constexpr ChannelFlow::Kinds measure_kinds{Kind::cloud, Kind::series, Kind::diagram,
                                                  Kind::rotated_diagram};

Option make_channels_option();
/// Returns `stage_options` followed by the options `channels` and `prefix`.
Options make_in_place_options(Options stage_options = {});
/// Returns `stage_options` followed by the options `from`, `keep` and `prefix`.
Options make_deriving_options(Options stage_options = {});

std::string get_prefix(const ConfigNode& stage_config);
/// Adds `channel` to `flow` under the stage's prefix, and returns its full name.
std::string add_derived_channel(const ConfigNode& stage_config, ChannelFlow& flow, Channel channel);

/// A channel that a stage modifies: in place or, if the stage has a `prefix`, in a copy.
struct TargetChannel {
  std::string source;
  std::string name;

  /// Returns the measure to modify, after copying `source` to `name` if they differ.
  [[nodiscard]] Measure& get_or_copy(Item& item) const;
};

/// Declares in `flow` that the stage turns the channel `modified.name` into `modified`.
TargetChannel add_target(const ConfigNode& stage_config, ChannelFlow& flow,
                         const Channel& modified);

using MeasureTransform = std::function<void(Measure&, Seed)>;

/// Returns a stage that transforms each of its channels independently. `make_transform` returns the
/// transform of a channel, and may modify the channel's description.
ItemStage make_in_place_stage(const ConfigNode& stage_config, ChannelFlow& flow,
                              ChannelFlow::Kinds kinds,
                              const std::function<MeasureTransform(Channel&)>& make_transform,
                              PointMapping::Invariant invariant = PointMapping::Invariant::order);

/// Returns the index of the axis `name` in `channel`. Throws an InputError if there is none.
size_t find_axis(const ConfigNode& name, const Channel& channel);
/// Returns the indices of the axes in `names`, or of all axes if `names` is not a list.
std::vector<size_t> find_axes(const ConfigNode& names, const Channel& channel);

/// Appends the axis `name` to `channel`. Throws an InputError if it already exists.
void add_axis(const ConfigNode& stage_config, Channel& channel, const std::string& name);

}  // namespace ballast
