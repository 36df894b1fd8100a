#include "sample_output.hpp"

#include <ballast/core/error.hpp>

#include "arrays.hpp"

#include <algorithm>
#include <cmath>

namespace ballast::python {
namespace {

using MeasurePointers = std::span<const Measure* const>;

// Suspends Python's garbage collector, which would repeatedly traverse a growing list of items.
class CollectorPause {
 public:
  CollectorPause() : was_enabled_(PyGC_Disable() != 0) {}
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_;
};

nb::object make_attribute_name(const char* name) {
  return nb::steal(PyUnicode_InternFromString(name));
}

void check_dimensions(MeasurePointers measures, const Channel& channel) {
  if (!is_measure(channel.kind)) return;
  for (size_t i = 0; i < measures.size(); ++i) {
    if (measures[i]->coordinates.size() == measures[i]->size() * channel.axes.size()) continue;
    throw InputError("item {}, channel '{}': expected points of dimension {}, got {}", i,
                     channel.name, channel.axes.size(), measures[i]->dimension);
  }
}

// The weights of all measures of a channel.
struct WeightSummary {
  size_t point_count = 0;
  double total_mass = 0;
  bool are_ones = true;
  bool are_counts = true;
  bool are_uniform_fractions = true;

  explicit WeightSummary(MeasurePointers measures) {
    for (const Measure* measure : measures) {
      point_count += measure->size();
      const double fraction = 1 / static_cast<double>(std::max<size_t>(measure->size(), 1));
      for (const double weight : measure->weights) {
        total_mass += weight;
        are_uniform_fractions = are_uniform_fractions && weight == fraction;
        if (weight == 1) continue;
        are_ones = false;
        are_counts = are_counts && weight >= 0 && weight == std::floor(weight);
      }
    }
  }

  // Whether repeating each point by its weight is possible, and takes moderate memory.
  [[nodiscard]] bool can_repeat_points() const {
    constexpr size_t max_row_count = size_t{1} << 20;
    constexpr size_t max_expansion_factor = 100;
    return are_counts && total_mass <= static_cast<double>(std::max(
                                           max_row_count, max_expansion_factor * point_count));
  }
};

void append_repeated_points(const Measure& measure, DoubleVector& coordinates) {
  for (size_t i = 0; i < measure.size(); ++i) {
    for (auto count = static_cast<size_t>(measure.weights[i]); count > 0; --count) {
      for (const double coordinate : measure.get_point(i)) coordinates.push_back(coordinate);
    }
  }
}

nb::object get_rows(nb::handle array, Py_ssize_t begin, Py_ssize_t end) {
  nb::object rows = nb::steal(PySequence_GetSlice(array.ptr(), begin, end));
  if (!rows.is_valid()) throw nb::python_error();
  return rows;
}

// The arrays are slices of one array, as NumPy creates a slice faster than an owning array.
std::vector<nb::object> convert_measures(MeasurePointers measures, const Channel& channel,
                                         const ItemAnnotations& annotations) {
  check_dimensions(measures, channel);
  const WeightSummary summary(measures);
  const bool repeats_points =
      is_diagram(channel.kind) && !summary.are_ones && summary.can_repeat_points();
  // The default of the option `mass` restores uniform fractions in raw clouds and series.
  const bool has_default_weights =
      !is_diagram(channel.kind) && annotations.history.is_none() && summary.are_uniform_fractions;
  const bool has_weights = !summary.are_ones && !repeats_points && !has_default_weights;

  const size_t dimension = channel.axes.size();
  const size_t row_count =
      repeats_points ? static_cast<size_t>(summary.total_mass) : summary.point_count;
  DoubleVector coordinates;
  DoubleVector weights;
  coordinates.reserve(row_count * dimension);
  std::vector<Py_ssize_t> offsets{0};
  for (const Measure* measure : measures) {
    if (repeats_points) {
      append_repeated_points(*measure, coordinates);
    } else {
      coordinates.append_range(measure->coordinates);
    }
    if (has_weights) weights.append_range(measure->weights);
    offsets.push_back(static_cast<Py_ssize_t>(coordinates.size() / std::max<size_t>(dimension, 1)));
  }
  const nb::object all_points =
      to_numpy(std::move(coordinates), {row_count, dimension}).attr("view")(annotations.array_type);
  const nb::object all_weights = has_weights ? to_numpy(std::move(weights)) : nb::none();

  const nb::object weights_name = make_attribute_name("weights");
  std::vector<nb::object> arrays(measures.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    arrays[i] = get_rows(all_points, offsets[i], offsets[i + 1]);
    nb::setattr(arrays[i], weights_name,
                has_weights ? get_rows(all_weights, offsets[i], offsets[i + 1]) : all_weights);
  }
  return arrays;
}

nb::object convert_attributes(const Measure& attributes) {
  if (attributes.dimension == 0) return nb::none();
  return to_numpy(attributes.coordinates, {attributes.size(), attributes.dimension});
}

nb::object convert_graph(const Graph& graph, nb::handle graph_type) {
  Int64Vector endpoints;
  endpoints.reserve(2 * graph.get_edges().size());
  for (const Edge& edge : graph.get_edges())
    endpoints.insert(endpoints.end(), {edge.low, edge.high});
  return graph_type(
      graph.get_vertex_count(), to_numpy(std::move(endpoints), {graph.get_edges().size(), 2}),
      convert_attributes(graph.attributes), convert_attributes(graph.edge_attributes));
}

nb::object convert_distance_matrix(const DistanceMatrix& matrix) {
  const size_t size = matrix.size;
  DoubleVector values(size * size);
  auto distance = matrix.lower_triangle.begin();
  for (size_t row = 1; row < size; ++row) {
    for (size_t column = 0; column < row; ++column)
      values[row * size + column] = values[column * size + row] = *distance++;
  }
  return to_numpy(std::move(values), {size, size});
}

const Item::Value& find_value(const Item& item, const Channel& channel) {
  return item.channels.size() == 1 ? item.channels.begin()->second : item.channels.at(channel.name);
}

std::vector<nb::object> convert_values(const Sample& sample, const Channel& channel,
                                       const ItemAnnotations& annotations) {
  if (is_measure(channel.kind))
    return convert_measures(list_measures(sample, channel), channel, annotations);
  std::vector<nb::object> values;
  for (const Sample::Entry& entry : sample.entries) {
    const Item::Value& value = find_value(entry.item, channel);
    if (const auto* graph = std::get_if<Graph>(&value)) {
      values.push_back(convert_graph(*graph, annotations.graph_type));
      continue;
    }
    const auto* image = std::get_if<Image>(&value);
    const nb::object array = image != nullptr
                                 ? to_numpy(image->values, image->shape)
                                 : convert_distance_matrix(std::get<DistanceMatrix>(value));
    values.push_back(array.attr("view")(annotations.array_type));
  }
  return values;
}

void set_attribute(std::span<const nb::object> values, const char* name, nb::handle attribute) {
  const nb::object name_object = make_attribute_name(name);
  for (const nb::object& value : values) nb::setattr(value, name_object, attribute);
}

// The first channel of an item holds the attributes of the whole item.
void set_item_attributes(std::span<const nb::object> values, const ItemAnnotations& annotations) {
  if (!annotations.origin.is_none()) set_attribute(values, "_origin", annotations.origin);
  const nb::object name = make_attribute_name("_content_hash");
  const nb::handle hashes = annotations.content_hashes;
  for (size_t i = 0; i < values.size(); ++i)
    nb::setattr(values[i], name, hashes.is_none() ? nb::none() : nb::object(hashes[i]));
}

}  // namespace

std::vector<const Measure*> list_measures(const Sample& sample, const Channel& channel) {
  if (!is_measure(channel.kind)) {
    throw InputError("channel '{}': expected a measure, got {}", channel.name,
                     to_string(channel.kind));
  }
  std::vector<const Measure*> measures;
  measures.reserve(sample.entries.size());
  for (const Sample::Entry& entry : sample.entries) {
    measures.push_back(entry.item.channels.empty()
                           ? &entry.measure
                           : &std::get<Measure>(find_value(entry.item, channel)));
  }
  return measures;
}

nb::dict make_ragged_array(MeasurePointers measures, const Channel& channel) {
  check_dimensions(measures, channel);
  Int64Vector offsets{0};
  for (const Measure* measure : measures)
    offsets.push_back(offsets.back() + std::ssize(measure->weights));
  const auto point_count = static_cast<size_t>(offsets.back());
  const size_t dimension = channel.axes.size();
  DoubleVector coordinates;
  DoubleVector weights;
  coordinates.reserve(point_count * dimension);
  weights.reserve(point_count);
  for (const Measure* measure : measures) {
    coordinates.append_range(measure->coordinates);
    weights.append_range(measure->weights);
  }
  nb::dict ragged;
  ragged["points"] = to_numpy(std::move(coordinates), {point_count, dimension});
  ragged["offsets"] = to_numpy(std::move(offsets));
  ragged["weights"] = to_numpy(std::move(weights));
  return ragged;
}

nb::list make_items(const Sample& sample, const Channels& channels,
                    const ItemAnnotations& annotations) {
  const CollectorPause pause;
  std::vector<std::vector<nb::object>> columns;
  for (const Channel& channel : channels) {
    const auto& values = columns.emplace_back(convert_values(sample, channel, annotations));
    set_attribute(values, "channel", nb::cast(channel, nb::rv_policy::copy));
    set_attribute(values, "_history", annotations.history);
  }
  set_item_attributes(columns.front(), annotations);
  const bool is_nested = channels.size() > 1 || is_diagram(channels.front().kind);
  nb::list_builder items(sample.entries.size());
  for (size_t i = 0; i < sample.entries.size(); ++i) {
    if (is_nested) {
      nb::list_builder item(columns.size());
      for (std::vector<nb::object>& column : columns) item.put(std::move(column[i]));
      items.put(item.commit());
    } else {
      items.put(std::move(columns.front()[i]));
    }
  }
  return items.commit();
}

}  // namespace ballast::python
