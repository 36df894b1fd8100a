#pragma once

#include <ballast/core/data_tree.hpp>

#include <optional>
#include <string_view>

namespace ballast {

/// The data type of a channel. The first four kinds are measures.
enum class Kind {
  cloud,
  series,           ///< a measure whose points are time steps, in order
  diagram,          ///< (birth, death); a death may be infinite
  rotated_diagram,  ///< (birth, persistence)
  graph,
  image,      ///< a 1D signal, 2D image or 3D volume
  distances,  ///< a distance matrix
};

std::string_view to_string(Kind kind);
/// Returns the kind called `name`. Throws an InputError if there is none.
Kind parse_kind(const std::string& name);
constexpr bool is_diagram(Kind kind) {
  return kind == Kind::diagram || kind == Kind::rotated_diagram;
}
constexpr bool is_measure(Kind kind) { return kind <= Kind::rotated_diagram; }

/// The schema of one channel, shared by all items of a dataset.
struct Channel {
  std::string name;
  Kind kind = Kind::cloud;
  StringVector axes;  ///< names of a measure's coordinates, or of a graph's vertex attributes
  std::string unit;   ///< a diagram's unit ("radius", "diameter"), or a cloud's scaling
  std::optional<size_t> homology_dimension;  ///< set for a diagram, if known

  bool operator==(const Channel&) const = default;
};

using Channels = std::vector<Channel>;

Channel make_diagram_channel(std::string name, std::string unit);
StringVector get_channel_names(const Channels& channels);

DataTree to_tree(const Channels& channels);
Channels deserialise_channels(const DataTree& tree);

}  // namespace ballast
