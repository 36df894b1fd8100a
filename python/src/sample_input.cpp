#include "sample_input.hpp"

#include <ballast/core/error.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/data_file.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/distances.hpp>
#include <ballast/measure/edge_attributes.hpp>

#include "arrays.hpp"
#include "gil.hpp"

#include <cmath>

namespace ballast::python {
namespace {

Measure read_measure(const ArrayView& points, const ArrayView* weights = nullptr) {
  if (points.axis_count != 1 && points.axis_count != 2)
    points.throw_invalid_shape("an array of shape (points, dimension)");
  const size_t point_count = points.shape[0];
  // An empty list has no dimension.
  const size_t dimension =
      points.axis_count == 2 ? points.shape[1] : std::min<size_t>(point_count, 1);
  if (weights == nullptr) return {dimension, points.to_doubles(), DoubleVector(point_count, 1)};
  return {dimension, points.to_doubles(), weights->to_doubles()};
}

// The arrays under the keys "points" and "weights" of a dict.
struct WeightedPoints {
  ArrayBuffer points;
  std::optional<ArrayBuffer> weights;

  explicit WeightedPoints(nb::handle dict) : points(get_entry(dict, "points")) {
    if (points.get_view().axis_count == 0) points.get_view().throw_invalid_shape("an array");
    const nb::object weights_object = dict.attr("get")("weights");
    if (weights_object.is_none()) return;
    const ArrayView& view = weights.emplace(weights_object).get_view();
    if (view.axis_count != 1 || view.shape[0] != get_size())
      view.throw_invalid_shape(fmt::format("{} weights", get_size()));
  }

  static nb::object get_entry(nb::handle dict, const char* key) {
    nb::object value = dict.attr("get")(key);
    if (value.is_none()) throw InputError("expected a dict with the key '{}'", key);
    return value;
  }

  [[nodiscard]] size_t get_size() const { return points.get_view().shape[0]; }

  [[nodiscard]] Measure read_range(size_t begin, size_t end) const {
    const ArrayView range_points = points.get_view().get_slice(begin, end);
    if (!weights) return read_measure(range_points);
    const ArrayView range_weights = weights->get_view().get_slice(begin, end);
    return read_measure(range_points, &range_weights);
  }
};

bool is_index(double value, size_t bound) {
  return value >= 0 && value < static_cast<double>(bound) && value == std::floor(value);
}

std::vector<Edge> read_edges(const ArrayView& view, size_t vertex_count) {
  const DoubleVector endpoints = view.to_doubles();
  if (!endpoints.empty() && (view.axis_count != 2 || view.shape[1] != 2))
    view.throw_invalid_shape("an array of shape (edges, 2)");
  std::vector<Edge> edges(endpoints.size() / 2);
  for (size_t i = 0; i < endpoints.size(); ++i) {
    if (!is_index(endpoints[i], vertex_count)) {
      throw InputError("edge {}: expected a vertex index in [0, {}), got {}", i / 2, vertex_count,
                       endpoints[i]);
    }
    (i % 2 == 0 ? edges[i / 2].low : edges[i / 2].high) = static_cast<Vertex>(endpoints[i]);
  }
  return edges;
}

Graph read_graph(nb::handle value) {
  Vertex vertex_count = 0;
  if (!nb::isinstance<nb::tuple>(value) || nb::len(value) < 3 || nb::len(value) > 4 ||
      !nb::try_cast(value[0], vertex_count)) {
    throw InputError("expected a tuple (vertex count, edges, attributes, edge attributes), got {}",
                     get_type_name(value));
  }
  const std::vector<Edge> edges = read_edges(ArrayBuffer(value[1]).get_view(), vertex_count);
  Graph graph(vertex_count, edges);
  if (nb::len(value) == 4 && !value[3].is_none())
    set_edge_attributes(graph, edges, read_measure(ArrayBuffer(value[3]).get_view()));
  if (value[2].is_none()) return graph;
  const ArrayBuffer attributes(value[2]);
  graph.attributes = read_measure(attributes.get_view());
  if (graph.attributes.size() != vertex_count) {
    attributes.get_view().throw_invalid_shape(
        fmt::format("the attributes of {} vertices", vertex_count));
  }
  return graph;
}

Item::Value read_array_value(const ArrayView& view, Kind kind) {
  if (is_measure(kind)) return read_measure(view);
  if (view.axis_count == 0) view.throw_invalid_shape("an array");
  Image image{{std::from_range, view.get_shape()}, view.to_doubles()};
  if (kind == Kind::image) return image;
  return parse_distance_matrix(image);
}

// The inverse of repeating each point of `diagram` by its multiplicity. All weights are 1.
void merge_adjacent_copies(Measure& diagram) {
  DoubleVector& values = diagram.coordinates;
  size_t count = 0;
  for (size_t i = 0; i < diagram.size(); ++i) {
    if (count > 0 && values[2 * i] == values[2 * count - 2] &&
        values[2 * i + 1] == values[2 * count - 1]) {
      ++diagram.weights[count - 1];
    } else {
      values[2 * count] = values[2 * i];
      values[2 * count++ + 1] = values[2 * i + 1];
    }
  }
  values.resize(2 * count);
  diagram.weights.resize(count);
}

// Returns the dimension of a measure or of a graph's attributes, and otherwise 0.
size_t get_value_dimension(const Item::Value& value) {
  if (const auto* graph = std::get_if<Graph>(&value)) return graph->attributes.dimension;
  const auto* measure = std::get_if<Measure>(&value);
  return measure != nullptr && measure->size() > 0 ? measure->dimension : 0;
}

// Returns the largest dimension of the edge attributes of the graphs in `channel`.
size_t find_edge_dimension(const Sample& sample, const Channel& channel) {
  size_t dimension = 0;
  for (const Sample::Entry& entry : sample.entries)
    dimension = std::max(dimension, entry.item.get<Graph>(channel.name).edge_attributes.dimension);
  return dimension;
}

// Reads one channel of all items into a Sample.
class ChannelReader {
 public:
  ChannelReader(Sample& sample, size_t channel_index, const InputOptions& options)
      : sample_(sample), channel_index_(channel_index), options_(options) {}

  // Returns the first non-zero dimension of a value.
  size_t read(nb::handle values) {
    const Kind kind = sample_.channels[channel_index_].kind;
    if (is_measure(kind) && nb::isinstance<nb::dict>(values)) {
      read_ragged_array(values);
    } else if (kind != Kind::graph && is_dense_array(values)) {
      const ArrayBuffer buffer(values);
      const ArrayView& view = buffer.get_view();
      if (view.axis_count == 0) view.throw_invalid_shape("a sequence of items");
      read_items(view.shape[0],
                 [&](size_t i) { return read_array_value(view.get_subarray(i), kind); });
    } else if (nb::isinstance<nb::iterable>(values)) {
      const nb::tuple items(values);
      read_items(items.size(), [&](size_t i) { return read_value(items[i], kind); });
    } else {
      throw InputError("expected a sequence of items, got {}", get_type_name(values));
    }
    return dimension_;
  }

 private:
  Item::Value read_value(nb::handle value, Kind kind) {
    has_explicit_weights_ = false;
    if (kind == Kind::graph) return read_graph(value);
    if (!is_measure(kind) || !nb::isinstance<nb::dict>(value))
      return read_array_value(ArrayBuffer(value).get_view(), kind);
    const WeightedPoints measure(value);
    has_explicit_weights_ = measure.weights.has_value();
    return measure.read_range(0, measure.get_size());
  }

  void read_ragged_array(nb::handle dict) {
    const WeightedPoints all_points(dict);
    has_explicit_weights_ = all_points.weights.has_value();
    const DoubleVector offsets =
        ArrayBuffer(WeightedPoints::get_entry(dict, "offsets")).get_view().to_doubles();
    const auto is_offset = [&](double x) { return is_index(x, all_points.get_size() + 1); };
    if (offsets.empty() || !std::ranges::all_of(offsets, is_offset) ||
        !std::ranges::is_sorted(offsets)) {
      throw InputError("offsets: expected non-decreasing integers in [0, {}]",
                       all_points.get_size());
    }
    read_items(offsets.size() - 1, [&](size_t i) {
      return all_points.read_range(static_cast<size_t>(offsets[i]),
                                   static_cast<size_t>(offsets[i + 1]));
    });
  }

  void read_items(size_t item_count, const std::function<Item::Value(size_t)>& read_item) {
    const Channel& channel = sample_.channels[channel_index_];
    if (channel_index_ == 0) sample_.entries.resize(item_count);
    if (item_count != sample_.entries.size()) {
      throw InputError("channel '{}' has {} items, but channel '{}' has {}", channel.name,
                       item_count, sample_.channels.front().name, sample_.entries.size());
    }
    const bool is_single_measure = sample_.channels.size() == 1 && is_measure(channel.kind);
    for (size_t i = 0; i < item_count; ++i) {
      check_signals();
      Item::Value value = run_with_error_context(
          [&] {
            return fmt::format("item {}, channel '{}'", options_.first_index + i, channel.name);
          },
          [&] { return prepare_value(read_item(i), channel.kind); });
      if (dimension_ == 0) dimension_ = get_value_dimension(value);
      if (is_single_measure) {
        sample_.entries[i].measure = std::get<Measure>(std::move(value));
      } else {
        sample_.entries[i].item.set(channel.name, std::move(value));
      }
    }
  }

  [[nodiscard]] Item::Value prepare_value(Item::Value value, Kind kind) const {
    auto* const diagram = std::get_if<Measure>(&value);
    if (!is_diagram(kind) || diagram == nullptr || diagram->dimension != 2) return value;
    if (options_.is_transformed || kind == Kind::rotated_diagram) {
      if (!has_explicit_weights_) merge_adjacent_copies(*diagram);
      return value;
    }
    return std::move(
        split_diagrams(std::move(*diagram), false, options_.infinite_death).begin()->second);
  }

  Sample& sample_;
  size_t channel_index_;
  InputOptions options_;
  size_t dimension_ = 0;
  bool has_explicit_weights_ = false;  // of the value that was read last
};

}  // namespace

Sample make_sample(Channels channels, const std::vector<nb::object>& values,
                   const InputOptions& options) {
  if (channels.empty() || values.size() != channels.size()) {
    throw InputError("expected the values of at least one channel, got {} values for {} channels",
                     values.size(), channels.size());
  }
  const Kind kind = channels.front().kind;
  // The engine then infers the channel from the items of all ranks, or takes that of a model.
  const Channel default_channel{.kind = kind};
  const bool is_inferred =
      channels.size() == 1 && channels.front() == default_channel && kind != Kind::rotated_diagram;
  Sample sample{.kind = kind, .channels = std::move(channels)};
  for (Channel& channel : sample.channels) {
    if (!channel.name.empty()) continue;
    channel.name =
        is_diagram(channel.kind) ? default_diagram_name : get_default_channel_name(channel.kind);
  }
  for (size_t c = 0; c < values.size(); ++c) {
    const size_t dimension = ChannelReader(sample, c, options).read(values[c]);
    Channel& channel = sample.channels[c];
    if (!channel.axes.empty()) continue;
    channel.axes = channel.kind == Kind::diagram           ? make_diagram_channel("", "").axes
                   : channel.kind == Kind::rotated_diagram ? StringVector{"birth", "persistence"}
                                                           : make_default_axes(dimension);
    if (channel.kind == Kind::graph)
      channel.axes.append_range(make_default_edge_axes(find_edge_dimension(sample, channel)));
  }
  if (is_inferred) sample.channels.clear();
  return sample;
}

}  // namespace ballast::python
