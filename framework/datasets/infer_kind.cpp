#include <ballast/datasets/auxiliary_columns.hpp>
#include <ballast/datasets/dataset_types.hpp>
#include <ballast/datasets/infer_kind.hpp>
#include <ballast/formats/diagrams.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// A smaller matrix may be square by chance.
constexpr size_t min_extent = 8;

// A sample of items, and the dataset's first channel.
struct ItemSample {
  Channel channel;
  bool requires_auto_kind = false;  // no explicit `kind` describes all channels
  std::vector<Item> items;

  template <class Value, class Predicate>
  [[nodiscard]] bool all_items_satisfy(Predicate predicate) const {
    return std::ranges::all_of(
        items, [&](const Item& item) { return predicate(item.get<Value>(channel.name)); });
  }
};

ItemSample read_sample(ConfigNode config, std::string_view kind) {
  constexpr size_t sample_size = 16;
  config.set("kind", ConfigNode::from_scalar(std::string(kind)));
  const Dataset dataset = get_dataset_types().make(get_dataset_types().resolve(config),
                                                   DataContext{.checks_auxiliary_columns = false});
  if (dataset.channels.empty()) config.throw_error("the data has no values");
  const std::vector<size_t> indices = sample_item_indices(dataset, sample_size);
  const ItemLoader load_item = dataset.make_loader(indices);
  ItemSample sample{dataset.channels.front()};
  sample.requires_auto_kind = std::ranges::any_of(dataset.channels, [&](const Channel& channel) {
    return channel.kind != sample.channel.kind || channel.kind == Kind::rotated_diagram;
  });
  for (const size_t index : indices) sample.items.push_back(load_item(index));
  return sample;
}

std::optional<ItemSample> try_read_sample(const ConfigNode& config, Kind kind) {
  try {
    return read_sample(config, to_string(kind));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Returns the autocorrelation at `lag` of the `values` at indices `first_index` + k * `stride`.
double compute_autocorrelation(const DoubleVector& values, size_t lag, size_t first_index = 0,
                               size_t stride = 1) {
  double mean = 0;
  for (size_t i = first_index; i < values.size(); i += stride) mean += values[i];
  mean = divide_as_double(mean, ceil_div(values.size() - first_index, stride));
  double variance = 0;
  double covariance = 0;
  for (size_t i = first_index; i < values.size(); i += stride) {
    variance += std::pow(values[i] - mean, 2);
    if (i + lag < values.size()) covariance += (values[i] - mean) * (values[i + lag] - mean);
  }
  return variance > 0 ? covariance / variance : 0;
}

bool is_square(const Image& array) {
  return array.shape.size() == 2 && array.shape[0] == array.shape[1] &&
         array.shape[0] >= min_extent;
}

bool is_symmetric(const Image& array) {
  if (!is_square(array)) return false;
  const size_t row_count = array.shape[0];
  const auto [min, max] = std::ranges::minmax(array.values);
  for (size_t i = 0; i < array.values.size(); ++i) {
    if (std::abs(array.values[i] - array.values[i % row_count * row_count + i / row_count]) >
        1e-5 * (max - min))
      return false;
  }
  return true;
}

bool has_constant_diagonal(const Image& array) {
  for (size_t i = 0; i < array.values.size(); i += array.shape[0] + 1) {
    if (std::abs(array.values[i] - array.values[0]) > 1e-5) return false;
  }
  return true;
}

// Neighbouring pixels correlate along both axes, whereas the columns of a cloud do not.
bool is_smooth(const Image& array) {
  return compute_autocorrelation(array.values, 1) > 0.5 &&
         compute_autocorrelation(array.values, array.shape.back()) > 0.5;
}

bool is_likely_image(const Image& array) {
  if (array.shape.size() < 2 || std::ranges::min(array.shape) < min_extent) return false;
  const bool has_byte_values = std::ranges::all_of(array.values, [](double value) {
    return value >= 0 && value < 256 && value == std::trunc(value);
  });
  const bool is_elongated = std::ranges::max(array.shape) > 4 * std::ranges::min(array.shape);
  return is_square(array) || (!is_elongated && (has_byte_values || is_smooth(array)));
}

// Frequent off-diagonal zeros indicate missing edges rather than distances.
bool is_dense(const DistanceMatrix& matrix) {
  return matrix.size >= min_extent &&
         5 * std::ranges::count(matrix.lower_triangle, 0.0) < std::ssize(matrix.lower_triangle);
}

// Any series whose length is a triangular number parses as a condensed matrix, but few satisfy the
// triangle inequality unless their values are nearly constant.
bool is_metric(const DistanceMatrix& matrix) {
  const auto get_distance = [&](size_t i, size_t j) {
    return matrix.lower_triangle[i * (i - 1) / 2 + j];
  };
  const size_t size = std::min<size_t>(matrix.size, 64);
  for (size_t i = 2; i < size; ++i) {
    for (size_t j = 1; j < i; ++j) {
      for (size_t k = 0; k < j; ++k) {
        const std::array side_lengths{get_distance(i, j), get_distance(i, k), get_distance(j, k)};
        if (1.999 * std::ranges::max(side_lengths) >
            side_lengths[0] + side_lengths[1] + side_lengths[2])
          return false;
      }
    }
  }
  return 3 * std::ranges::min(matrix.lower_triangle) < std::ranges::max(matrix.lower_triangle);
}

std::optional<Kind> infer_matrix_kind(const ConfigNode& config, bool has_column_names) {
  const auto arrays = try_read_sample(config, Kind::image);
  const auto all_arrays_satisfy = [&](auto predicate) {
    return arrays && arrays->all_items_satisfy<Image>(predicate);
  };
  if (const auto distances = try_read_sample(config, Kind::distances)) {
    const bool is_vector =
        all_arrays_satisfy([](const Image& array) { return array.shape.size() == 1; });
    if (distances->all_items_satisfy<DistanceMatrix>(is_dense) &&
        (!is_vector || distances->all_items_satisfy<DistanceMatrix>(is_metric)))
      return Kind::distances;
  }
  const bool are_symmetric = all_arrays_satisfy(is_symmetric);
  if (are_symmetric &&
      (all_arrays_satisfy(has_constant_diagonal) || !all_arrays_satisfy(is_smooth))) {
    if (try_read_sample(config, Kind::graph)) return Kind::graph;
    throw InputError(
        "{}: the items are symmetric matrices, such as correlations or edge weights; these are not "
        "images, since their row order is arbitrary. Save them as distances (1 - r for "
        "correlations), or as adjacency matrices of 0 and 1",
        config["path"].as_string());
  }
  if (all_arrays_satisfy([](const Image& array) { return array.shape.size() == 3; })) {
    if (all_arrays_satisfy([](const Image& array) { return array.shape[2] > 4; }))
      return Kind::image;
    throw InputError(
        "{}: the arrays have three axes, the last of length <= 4: colour images, or stacks of "
        "clouds or diagrams. Save one greyscale image, cloud or diagram per file, or save a stack "
        "in HDF5",
        config["path"].as_string());
  }
  if (!has_column_names && all_arrays_satisfy(is_likely_image)) return Kind::image;
  return std::nullopt;
}

// Unnamed columns are a diagram if birth <= death in every row, and either the ranges of births and
// deaths overlap, unlike those of two unrelated quantities, or a third column holds homology
// dimensions.
bool is_likely_diagram(const ItemSample& clouds) {
  constexpr size_t min_bar_count = 16;  // fewer may satisfy birth <= death by chance
  Measure bars{clouds.channel.axes.size()};
  if (bars.dimension != 2 && bars.dimension != 3) return false;
  for (const Item& item : clouds.items) {
    bars.coordinates.append_range(item.get(clouds.channel.name).coordinates);
    bars.weights.append_range(item.get(clouds.channel.name).weights);
  }
  try {
    move_dimension_first(bars);
  } catch (const InputError&) {
    return false;
  }
  double min_birth = infinity;
  double max_birth = -infinity;
  double min_death = infinity;
  for (size_t bar = 0; bar < bars.size(); ++bar) {
    const auto endpoints = bars.get_point(bar).last(2);
    const double death = endpoints[1] == -1 ? infinity : endpoints[1];
    if (endpoints[0] > death) return false;
    min_birth = std::min(min_birth, endpoints[0]);
    max_birth = std::max(max_birth, endpoints[0]);
    min_death = std::min(min_death, death);
  }
  return std::ranges::contains(bars.coordinates, infinity) ||
         (bars.size() >= min_bar_count &&
          (bars.dimension == 3 || min_death <= max_birth || (min_birth == 0 && max_birth == 0)));
}

// Consecutive rows of a series are correlated. So are those of a 2D or 3D curve, which is treated
// as a cloud unless it has a time column.
bool is_likely_series(const ItemSample& clouds, bool has_column_names) {
  const StringVector& axes = clouds.channel.axes;
  const bool has_time = std::ranges::any_of(axes, is_temporal_name);
  const bool is_spatial = (axes.size() == 2 || axes.size() == 3) &&
                          (!has_column_names || std::ranges::any_of(axes, is_spatial_name));
  if (is_spatial && !has_time) return false;
  DoubleVector correlations;
  for (const Item& item : clouds.items) {
    const Measure& measure = item.get(clouds.channel.name);
    for (size_t axis = 0; axis < axes.size() && measure.size() >= min_extent; ++axis) {
      if (is_temporal_name(axes[axis])) continue;
      correlations.push_back(
          compute_autocorrelation(measure.coordinates, axes.size(), axis, axes.size()));
    }
  }
  const double threshold = has_time || axes.size() == 1 ? 0.4 : 0.7;
  const auto correlated_count =
      std::ranges::count_if(correlations, [&](double r) { return r > threshold; });
  return 3 * correlated_count > 2 * std::ssize(correlations);
}

}  // namespace

bool has_colour_images(ConfigNode config) {
  config.set("group", ConfigNode{});
  config.set("colour", ConfigNode::from_scalar("rgb"));
  const auto sample = try_read_sample(config, Kind::image);
  if (!sample || sample->channel.name != "red") return false;
  return std::ranges::any_of(sample->items, [](const Item& item) {
    const auto& red = item.get<Image>("red");
    return red != item.get<Image>("green") || red != item.get<Image>("blue");
  });
}

std::optional<Kind> infer_kind(ConfigNode config) {
  config.set("group", ConfigNode{});  // replicates are detected in a later step
  const bool is_table = config["type"].as_string() == "table";
  std::optional<ItemSample> clouds;
  std::exception_ptr cloud_error;
  try {
    clouds = read_sample(config, "auto");
  } catch (const AmbiguousColumnsError&) {
    return Kind::diagram;
  } catch (const InputError&) {
    cloud_error = std::current_exception();
  }
  if (clouds && clouds->requires_auto_kind) return std::nullopt;
  if (clouds && (clouds->channel.kind != Kind::cloud || !clouds->channel.unit.empty()))
    return clouds->channel.kind;
  const bool has_column_names =
      clouds && clouds->channel.axes != make_default_axes(clouds->channel.axes.size());
  if (!is_table) {
    // An empty file or an infinite death fails to parse as a cloud.
    if (clouds ? !has_column_names && is_likely_diagram(*clouds)
               : try_read_sample(config, Kind::diagram).has_value())
      return Kind::diagram;
    if (const auto kind = infer_matrix_kind(config, has_column_names)) return kind;
  }
  if (!clouds) std::rethrow_exception(cloud_error);
  const bool is_vector = !is_table && !has_column_names && clouds->channel.axes.size() == 1;
  return is_vector || is_likely_series(*clouds, has_column_names) ? Kind::series : Kind::cloud;
}

}  // namespace ballast
