#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/measure/channel.hpp>

#include <initializer_list>
#include <set>

namespace ballast {

/// Tracks the channels at one point of a pipeline. Each stage declares its inputs and outputs here
/// when it is constructed, so that the pipeline is validated before any item is loaded.
///
/// A channel from which others were derived is *consumed*: later stages can still derive from it or
/// name it, but it is not passed to the model, and it is freed after its last reader.
class ChannelFlow {
 public:
  using Kinds = std::initializer_list<Kind>;

  explicit ChannelFlow(Channels channels) : channels_(std::move(channels)) {}

  /// Returns the channels that a stage modifies in place: those listed in its option `channels` or,
  /// by default, all unconsumed channels of `kinds`.
  Channels select_targets(const ConfigNode& stage_config, Kinds kinds);

  /// Returns the channel that a stage derives from: the one named by its option `from` or, by
  /// default, the only channel of `kinds`. Marks it as consumed unless the stage sets `keep: true`.
  Channel select_source(const ConfigNode& stage_config, Kinds kinds);

  /// Adds `channel`. Throws an InputError if its name is invalid or already in use.
  void add(const ConfigNode& stage_config, Channel channel);
  /// Replaces the description of the channel that has the same name as `channel`.
  void update(const Channel& channel);
  /// Removes the channel `name`, which the stage erases from each item.
  void remove(const std::string& name);

  /// Returns all channels, including the consumed ones.
  [[nodiscard]] const Channels& get_channels() const { return channels_; }
  [[nodiscard]] bool is_consumed(const std::string& name) const { return consumed_.contains(name); }
  /// Returns the names of the channels read since the previous call, and clears them.
  std::set<std::string> take_read_channels();

 private:
  const Channel& find_channel(const ConfigNode& name, Kinds kinds) const;

  Channels channels_;
  std::set<std::string> consumed_;
  std::set<std::string> kept_;
  std::set<std::string> read_channels_;
};

}  // namespace ballast
