#include <ballast/api/sample_source.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/measure/edge_attributes.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

void check_measure_shape(Measure& measure, size_t dimension) {
  if (measure.size() == 0) measure.dimension = dimension;
  if (measure.dimension != dimension)
    throw InputError("expected points of dimension {}, got {}", dimension, measure.dimension);
  if (measure.coordinates.size() != measure.size() * dimension) {
    throw InputError("expected {} coordinates for {} weights in dimension {}, got {}",
                     measure.size() * dimension, measure.size(), dimension,
                     measure.coordinates.size());
  }
}

void check_image(const Image& image) {
  double pixel_count = 1;
  for (const size_t extent : image.shape) pixel_count *= static_cast<double>(extent);
  if (image.shape.empty() || pixel_count != static_cast<double>(image.values.size())) {
    throw InputError("the image's shape has {} axes and {} pixels, but it has {} values",
                     image.shape.size(), pixel_count, image.values.size());
  }
  const auto invalid = std::ranges::find_if(image.values, [](double x) { return std::isnan(x); });
  if (invalid != image.values.end())
    throw InputError("pixel {} is NaN", invalid - image.values.begin());
}

void check_distance_matrix(const DistanceMatrix& matrix) {
  const DoubleVector& distances = matrix.lower_triangle;
  const size_t expected_count = matrix.size * (matrix.size - 1) / 2;
  if (distances.size() != expected_count || matrix.size > distances.size() + 1) {
    throw InputError("expected {} distances between {} points, got {}", expected_count, matrix.size,
                     distances.size());
  }
  const auto invalid = std::ranges::find_if_not(distances, [](double x) { return x >= 0; });
  if (invalid != distances.end()) throw InputError("expected distances >= 0, got {}", *invalid);
}

template <class T>
T& get_value(Item::Value& value, Kind kind) {
  if (T* typed_value = std::get_if<T>(&value)) return *typed_value;
  throw InputError("expected a value of kind {}", to_string(kind));
}

// Returns the axes of a measure, or of a graph's vertex attributes.
StringVector list_point_axes(const Channel& channel) {
  return channel.kind == Kind::graph ? list_vertex_axes(channel.axes) : channel.axes;
}

// Returns the index in `actual` of each axis of `expected`; empty if they are in the same order.
std::vector<size_t> find_axis_order(const Channel& actual, const Channel& expected) {
  const StringVector actual_axes = list_point_axes(actual);
  const StringVector expected_axes = list_point_axes(expected);
  if (actual_axes == expected_axes) return {};
  if (!std::ranges::is_permutation(actual_axes, expected_axes)) {
    throw InputError("channel '{}': expected the axes {}, got {}", expected.name,
                     join(expected_axes), join(actual_axes));
  }
  std::vector<size_t> order;
  order.reserve(expected_axes.size());
  for (const std::string& axis : expected_axes)
    order.push_back(std::ranges::find(actual_axes, axis) - actual_axes.begin());
  return order;
}

size_t get_entry_dimension(const Sample::Entry& entry) {
  if (entry.item.channels.empty()) return entry.measure.dimension;
  const Item::Value& value = entry.item.channels.begin()->second;
  if (const auto* graph = std::get_if<Graph>(&value)) return graph->attributes.dimension;
  const auto* measure = std::get_if<Measure>(&value);
  return measure != nullptr ? measure->dimension : 0;
}

size_t get_entry_edge_dimension(const Sample::Entry& entry) {
  if (entry.item.channels.empty()) return 0;
  const auto* graph = std::get_if<Graph>(&entry.item.channels.begin()->second);
  return graph != nullptr ? graph->edge_attributes.dimension : 0;
}

// Returns the first positive dimension among the entries of all ranks, or 0.
size_t find_first_dimension(const Communicator& communicator, const Sample& sample,
                            size_t (*get_dimension)(const Sample::Entry&)) {
  std::vector<size_t> dimensions;
  const auto entry = std::ranges::find_if(
      sample.entries, [&](const auto& candidate) { return get_dimension(candidate) > 0; });
  if (entry != sample.entries.end()) dimensions.push_back(get_dimension(*entry));
  dimensions = communicator.all_gather(dimensions);
  return dimensions.empty() ? 0 : dimensions.front();
}

void check_channels(const Channels& channels) {
  std::set<std::string> names;
  for (const Channel& channel : channels) {
    if (channel.name.empty() || channel.name[0] == '.' || channel.name.contains('/') ||
        !names.insert(channel.name).second)
      throw InputError("Sample::channels: invalid or duplicate name '{}'", channel.name);
    if (is_diagram(channel.kind) ? channel.axes.size() != 2
                                 : is_measure(channel.kind) && channel.axes.empty()) {
      throw InputError("Sample::channels: the {} '{}' cannot have {} axes", to_string(channel.kind),
                       channel.name, channel.axes.size());
    }
  }
}

std::vector<ItemMetadata> gather_item_metadata(const Communicator& communicator,
                                               const Sample& sample) {
  StringVector strings;
  std::vector<SplitAssignment> splits;
  std::vector<size_t> covariate_counts;
  for (const Sample::Entry& entry : sample.entries) {
    strings.insert(strings.end(),
                   {entry.id, entry.weight == 0 ? "" : entry.label, entry.group, entry.batch});
    for (const auto& [name, value] : entry.covariates) strings.insert(strings.end(), {name, value});
    splits.push_back(entry.split);
    covariate_counts.push_back(entry.covariates.size());
  }
  strings = all_gather_strings(communicator, strings);
  splits = communicator.all_gather(splits);
  std::vector<ItemMetadata> metadata;
  auto field = strings.begin();
  for (const size_t covariate_count : communicator.all_gather(covariate_counts)) {
    const size_t i = metadata.size();
    metadata.push_back({.id = field[0].empty() ? std::to_string(i) : field[0],
                        .label = normalise_label(field[1]),
                        .group = field[2],
                        .split = splits[i],
                        .batch = normalise_label(field[3])});
    field += 4;
    for (size_t k = 0; k < covariate_count; ++k, field += 2)
      metadata.back().covariates[field[0]] = normalise_label(field[1]);
  }
  return metadata;
}

ConfigNode override_mass(ConfigNode dataset_config, const std::string& mass) {
  if (mass.empty()) return dataset_config;
  dataset_config.set("mass", ConfigNode::from_scalar(mass, {"options"}));
  return get_dataset_types().resolve(dataset_config);
}

// Returns null if `sample` has no origin, or one for other channels.
const Sample::Origin* find_origin(const Sample& sample) {
  return sample.origin && sample.origin->channels == sample.channels ? &*sample.origin : nullptr;
}

}  // namespace

EntryConverter::EntryConverter(Channels channels, const Channels& sample_channels, std::string mass,
                               bool uses_format_1_rules)
    : channels_(std::move(channels)),
      axis_orders_(channels_.size()),
      mass_(std::move(mass)),
      uses_format_1_rules_(uses_format_1_rules) {
  for (const Channel& channel : channels_)
    sample_edge_axes_.push_back(list_edge_axes(channel.axes));
  if (sample_channels.empty()) return;
  for (size_t c = 0; c < channels_.size(); ++c) {
    const Channel& expected = channels_[c];
    const auto actual = channels_.size() == 1 && sample_channels.size() == 1
                            ? sample_channels.begin()
                            : std::ranges::find(sample_channels, expected.name, &Channel::name);
    if (actual == sample_channels.end() || actual->kind != expected.kind) {
      throw InputError("expected a channel '{}' of kind {}; the sample has {}", expected.name,
                       to_string(expected.kind), join(get_channel_names(sample_channels)));
    }
    axis_orders_[c] = find_axis_order(*actual, expected);
    sample_edge_axes_[c] = list_edge_axes(actual->axes);
  }
}

void EntryConverter::prepare_value(Item::Value& value, size_t channel_index) const {
  const Channel& channel = channels_[channel_index];
  if (channel.kind == Kind::image) {
    check_image(get_value<Image>(value, channel.kind));
  } else if (channel.kind == Kind::distances) {
    check_distance_matrix(get_value<DistanceMatrix>(value, channel.kind));
  } else {
    const bool is_graph = channel.kind == Kind::graph;
    Measure& measure = is_graph ? get_value<Graph>(value, channel.kind).attributes
                                : get_value<Measure>(value, channel.kind);
    check_measure_shape(measure,
                        is_graph ? list_vertex_axes(channel.axes).size() : channel.axes.size());
    if (!axis_orders_[channel_index].empty())
      measure = project(measure, axis_orders_[channel_index]);
    if (is_graph) {
      check_measure(measure, {channel.name, channel.kind, list_vertex_axes(channel.axes)});
      conform_edge_attributes(std::get<Graph>(value), sample_edge_axes_[channel_index],
                              list_edge_axes(channel.axes));
    } else {
      prepare_measure(measure, channel, mass_, uses_format_1_rules_);
    }
  }
}

Item EntryConverter::convert(Sample::Entry entry, const std::string& id) const {
  auto& values = entry.item.channels;
  if (values.empty()) values.emplace("", std::move(entry.measure));
  Item item;
  for (const auto& [name, value] : entry.covariates) item.covariates[name] = normalise_label(value);
  for (size_t c = 0; c < channels_.size(); ++c) {
    const std::string& name = channels_[c].name;
    run_with_error_context(
        [&] { return fmt::format("item{}{}, channel '{}'", id.empty() ? "" : " ", id, name); },
        [&] {
          const auto value =
              channels_.size() == 1 && values.size() == 1 ? values.begin() : values.find(name);
          if (value == values.end()) throw InputError("the item has no value for this channel");
          prepare_value(value->second, c);
          auto node = values.extract(value);
          node.key() = name;
          item.channels.insert(std::move(node));
        });
  }
  return item;
}

void for_each_converted_entry(
    const Context& context, const Sample& sample,
    const std::function<EntryConverter()>& make_converter,
    const std::function<void(size_t, const std::string&, Item&)>& callback) {
  const ExecutionScope scope = context.make_scope();
  std::unique_ptr<EntryConverter> converter;
  context.communicator.run_and_sync_errors(
      [&] { converter = std::make_unique<EntryConverter>(make_converter()); });
  const Range range = compute_global_range(context.communicator, sample.entries.size());
  const auto process_entry = [&](size_t index) {
    const Sample::Entry& entry = sample.entries[index];
    const std::string id = entry.id.empty() ? std::to_string(range.begin + index) : entry.id;
    Item item = converter->convert(entry, id);
    callback(index, id, item);
  };
  run_with_progress(context.communicator, range.size(), process_entry,
                    context.make_progress_callback());
}

Channels infer_channels(const Communicator& communicator, const Sample& sample) {
  const size_t dimension = find_first_dimension(communicator, sample, get_entry_dimension);
  const size_t edge_dimension =
      find_first_dimension(communicator, sample, get_entry_edge_dimension);
  // `Sample::add` sets the kind only on the ranks that have items.
  const auto kind =
      static_cast<Kind>(all_reduce_max(communicator, static_cast<size_t>(sample.kind)));
  communicator.run_and_sync_errors([&] {
    check_channels(sample.channels);
    if (!sample.channels.empty()) return;
    if (std::ranges::any_of(sample.entries,
                            [](const auto& entry) { return entry.item.channels.size() > 1; }))
      throw InputError("Sample::channels must be set for items with several channels");
    if (kind == Kind::rotated_diagram)
      throw InputError("Sample::channels must be set for the kind {}", to_string(kind));
    if (dimension == 0 && kind < Kind::diagram)
      throw InputError("cannot infer the dimension: the sample has no measure with dimension > 0");
  });
  if (!sample.channels.empty()) return sample.channels;
  if (kind == Kind::diagram) return {make_diagram_channel(default_diagram_name, "")};
  StringVector axes = make_default_axes(dimension);
  axes.append_range(make_default_edge_axes(edge_dimension));
  return {{get_default_channel_name(kind), kind, std::move(axes)}};
}

ItemSource make_item_source(const Communicator& communicator, const Sample& sample,
                            const std::string& mass) {
  std::vector<ItemMetadata> metadata = gather_item_metadata(communicator, sample);
  communicator.run_and_sync_errors([&] {
    if (metadata.empty()) throw InputError("the sample has no items");
  });
  const auto dataset =
      std::make_shared<Dataset>(std::move(metadata), infer_channels(communicator, sample));
  const Range local_range = compute_global_range(communicator, sample.entries.size());
  communicator.run_and_sync_errors([&] {
    for (const ItemMetadata& item : dataset->items) {
      if (!is_utf8(item.label)) throw InputError("item {}: the label is not UTF-8", item.id);
    }
    const auto converter = std::make_shared<EntryConverter>(
        dataset->channels, Channels{},
        make_sample_dataset_config(sample, dataset->channels, mass)["mass"].as_string());
    if (const Sample::Origin* origin = find_origin(sample))
      dataset->input_schema = origin->input_schema;
    dataset->make_loader = [&sample, converter, local_range](std::span<const size_t> /*indices*/) {
      return [&sample, converter, local_range](size_t index) {
        const Sample::Entry& entry = sample.entries.at(index - local_range.begin);
        return converter->convert(entry, entry.id.empty() ? std::to_string(index) : entry.id);
      };
    };
  });
  return {dataset, local_range, sample.content_hashes};
}

ConfigNode make_config(std::uint64_t seed,
                       std::initializer_list<std::pair<const char*, std::string>> values) {
  ConfigNode config{.location = {"options"}};
  config.set("seed", ConfigNode::from_scalar(std::to_string(seed), config.location));
  for (const auto& [key, yaml] : values) {
    if (!yaml.empty()) config.set(key, parse_yaml_value(yaml, config.location));
  }
  return config;
}

ConfigNode make_memory_dataset_config(const Channels& channels, const std::string& mass) {
  const Kind kind = is_diagram(channels.front().kind) ? Kind::diagram : channels.front().kind;
  return override_mass(
      make_dataset_config(
          {{"type", "files"}, {"path", "memory"}, {"kind", std::string(to_string(kind))}}),
      mass);
}

ConfigNode make_sample_dataset_config(const Sample& sample, const Channels& channels,
                                      const std::string& mass) {
  const Sample::Origin* origin = find_origin(sample);
  return origin != nullptr ? override_mass(origin->config, mass)
                           : make_memory_dataset_config(channels, mass);
}

}  // namespace ballast
