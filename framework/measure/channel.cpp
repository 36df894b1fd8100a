#include <ballast/core/error.hpp>
#include <ballast/measure/channel.hpp>

#include <algorithm>
#include <array>

namespace ballast {
namespace {

constexpr std::array<std::string_view, 7> kind_names{
    "cloud", "series", "diagram", "rotated_diagram", "graph", "image", "distances"};

}  // namespace

std::string_view to_string(Kind kind) { return kind_names.at(static_cast<size_t>(kind)); }

Kind parse_kind(const std::string& name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) throw InputError("unknown channel kind '{}'", name);
  return static_cast<Kind>(found - kind_names.begin());
}

Channel make_diagram_channel(std::string name, std::string unit) {
  return {std::move(name), Kind::diagram, {"birth", "death"}, std::move(unit)};
}

StringVector get_channel_names(const Channels& channels) {
  StringVector names;
  for (const Channel& channel : channels) names.push_back(channel.name);
  return names;
}

DataTree to_tree(const Channels& channels) {
  DataTree tree;
  for (size_t i = 0; i < channels.size(); ++i) {
    const Channel& channel = channels[i];
    DataTree& entry = tree.groups[std::to_string(i)];
    entry.attributes = {{"name", channel.name},
                        {"kind", std::string(to_string(channel.kind))},
                        {"unit", channel.unit}};
    if (channel.homology_dimension)
      entry.attributes["homology_dimension"] =
          checked_cast<std::int64_t>(*channel.homology_dimension);
    if (!channel.axes.empty()) entry.arrays["axes"] = {channel.axes};
  }
  return tree;
}

Channels deserialise_channels(const DataTree& tree) {
  Channels channels;
  for (size_t i = 0; i < tree.groups.size(); ++i) {
    const DataTree& entry = tree.get_group(std::to_string(i));
    channels.push_back({entry.get_string("name"), parse_kind(entry.get_string("kind")),
                        entry.arrays.contains("axes") ? entry.get_strings("axes") : StringVector{},
                        entry.get_string("unit")});
    if (entry.attributes.contains("homology_dimension"))
      channels.back().homology_dimension =
          static_cast<size_t>(entry.get_int64("homology_dimension"));
  }
  return channels;
}

}  // namespace ballast
