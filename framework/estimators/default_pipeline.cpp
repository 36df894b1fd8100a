#include <ballast/config/yaml.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/default_pipeline.hpp>
#include <ballast/measure/edge_attributes.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/size_confounding.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace ballast {
namespace {

using DefaultStages = std::vector<DefaultStage>;

DefaultStages make_subsample_stages(const DatasetProfile& profile) {
  if (!profile.common_point_count) return {};
  return {{fmt::format("{{type: subsample, points: {}}}", *profile.common_point_count),
           "The number of points depends on the label, which a model would learn. If that number "
           "is a measurement, remove this stage and set `mass: count` in the dataset."}};
}

// Returns the stages that add the diagrams of a cloud in the plane or in space.
DefaultStages make_cloud_diagram_stages(const DatasetProfile& profile) {
  constexpr size_t max_triangulated_point_count = 5000;
  const Channel& channel = profile.channels.front();
  // Only FCS data has a unit. Its events are a sample of a population, not of a shape.
  if (!channel.unit.empty() || (channel.axes.size() != 2 && channel.axes.size() != 3)) return {};
  const char* const dimensions = channel.axes.size() == 2 ? "[0, 1]" : "[0, 1, 2]";
  const auto format_name = [](const std::string& name) {
    return to_flow_yaml(ConfigNode::from_scalar(name));
  };
  DefaultStages stages;
  std::string source = profile.channels.size() > 1
                           ? fmt::format("from: {}, keep: true", format_name(channel.name))
                           : "keep: true";
  if (profile.common_point_count.value_or(SIZE_MAX) > max_triangulated_point_count &&
      std::ranges::any_of(profile.point_counts,
                          [](size_t count) { return count > max_triangulated_point_count; })) {
    stages.push_back(
        {fmt::format("{{type: subsample, points: {}, channels: [{}], prefix: sampled_}}",
                     max_triangulated_point_count, format_name(channel.name)),
         "bounds the cost of the diagrams"});
    source = "from: " + format_name("sampled_" + channel.name);
  }
  stages.push_back({fmt::format("{{type: cech, dimensions: {}, {}}}", dimensions, source),
                    "the shape, beside the coordinates"});
  stages.push_back({"{type: birth_persistence}"});
  return stages;
}

DefaultStages make_cloud_stages(const DatasetProfile& profile) {
  DefaultStages stages = make_subsample_stages(profile);
  const std::string& unit = profile.channels.front().unit;
  if (profile.is_mass_cytometry && unit != "transformed")
    stages.push_back({"{type: arcsinh, cofactor: 5}", "for the raw counts of mass cytometry"});
  else if (unit == "linear" || unit == "compensated")
    stages.push_back({"{type: arcsinh, cofactor: 150}", "for flow cytometry"});
  stages.append_range(make_cloud_diagram_stages(profile));
  stages.push_back({"{type: standardise}", "so that all coordinates have the same scale"});
  return stages;
}

DefaultStages make_series_stages(const DatasetProfile& profile) {
  DefaultStages stages;
  if (profile.common_point_count) {
    stages.push_back({fmt::format("{{type: crop, steps: {}}}", *profile.common_point_count),
                      "The length of the recordings depends on the label, which a model would "
                      "learn. If that length is a measurement, remove this stage."});
  }
  stages.push_back(
      {"{type: fourier, keep: true}", "the model filters both the series and its spectrum"});
  return stages;
}

// The heat kernel, the spectrum and Ext1 are omitted: their costs are not linear in the edges.
DefaultStages make_graph_stages(const DatasetProfile& profile) {
  const StringVector& axes = profile.channels.front().axes;
  DefaultStages stages{
      {"{type: weisfeiler_lehman}", "counts the labelled neighbourhoods"},
      {"{type: vertices, times: ~, neighbourhood: true, structure: true, hops: [2]}"}};
  if (!std::ranges::all_of(list_vertex_axes(axes), is_label_axis))
    stages.push_back({"{type: vertices, times: ~, hops: [1], prefix: attributed_}"});
  if (!std::ranges::all_of(axes, is_label_axis)) stages.push_back({"{type: edges, degree: false}"});
  stages.push_back(
      {"{type: graph_persistence, function: degree, parts: [Ord0, Rel1, Ext0], keep_flat: true}"});
  stages.push_back({"{type: birth_persistence}"});
  return stages;
}

DefaultStages make_image_stages(const DatasetProfile& profile) {
  const char* const source = profile.channels.size() > 1 ? ", from: '*'" : "";
  return {
      {"{type: downsample, pixels: 65536}", "bounds the cost of a large image"},
      {fmt::format("{{type: local_features, features: [value, gradient, curvature]{}}}", source),
       "layout and texture"},
      {fmt::format("{{type: cubical, dimensions: [0, 1, 2]{}}}", source),
       "H2 is empty unless the image is a volume"},
      {"{type: birth_persistence}"}};
}

DefaultStages make_diagram_stages() { return {{"{type: birth_persistence}"}}; }

DefaultStages make_distances_stages() {
  DefaultStages stages{{"{type: rips}", "for many points, add a `threshold`"}};
  stages.append_range(make_diagram_stages());
  return stages;
}

double compute_cloud_variance(const Measure& cloud) {
  double variance = 0;
  for (size_t axis = 0; axis < cloud.dimension && cloud.size() > 1; ++axis)
    variance += std::pow(compute_mean_and_stddev(extract_column(cloud, axis)).stddev, 2);
  return variance;
}

double compute_increment_contrast(const Measure& series) {
  const size_t part_size = series.size() < 3 ? 0 : std::max<size_t>((series.size() - 1) / 3, 1);
  double contrast = 0;
  for (size_t axis = 0; axis < series.dimension; ++axis) {
    std::array<double, 2> drifts{};
    std::array<double, 2> energies{};
    for (size_t t = 0; t < 2 * part_size; ++t) {
      const double increment = series.get_point(t + 1)[axis] - series.get_point(t)[axis];
      drifts[t / part_size] += increment;
      energies[t / part_size] += increment * increment;
    }
    const double energy = energies[0] + energies[1];
    if (std::isnormal(energy))
      contrast +=
          (drifts[0] - drifts[1]) / std::sqrt(energy) + (energies[0] - energies[1]) / energy;
  }
  return contrast;
}

}  // namespace

size_t count_points(const Item& item, const Channels& channels) {
  std::optional<size_t> min_count;
  for (const Channel& channel : channels) {
    if (is_measure(channel.kind))
      min_count = std::min(min_count.value_or(SIZE_MAX), item.get(channel.name).size());
  }
  return min_count.value_or(0);
}

double compute_extent_statistic(const Item& item, const Channels& channels) {
  const Channel& channel = channels.front();
  if (channel.kind == Kind::series) return compute_increment_contrast(item.get(channel.name));
  return channel.kind == Kind::cloud ? compute_cloud_variance(item.get(channel.name)) : 0;
}

std::optional<size_t> find_common_point_count(
    const Labels& labels, std::span<const size_t> point_counts, Kind kind,
    const std::function<DoubleVector()>& compute_statistics) {
  const std::vector<LabelledItem> items =
      labels.classes.empty()
          ? labels.split_into_terciles(labels.list_labelled_indices()).labelled_items
          : labels.labelled_items;
  const std::optional<size_t> count = find_common_point_count(items, point_counts);
  if (!count) return std::nullopt;
  const DoubleVector statistics = compute_statistics();
  const bool is_measurement =
      kind == Kind::series ? is_mean_contrast_nonzero(items, statistics)
                           : does_spread_grow_with_point_count(items, point_counts, statistics);
  return is_measurement ? std::nullopt : count;
}

std::vector<DefaultStage> make_default_pipeline(const DatasetProfile& profile) {
  switch (profile.channels.front().kind) {
    case Kind::cloud:
      return make_cloud_stages(profile);
    case Kind::series:
      return make_series_stages(profile);
    case Kind::diagram:
      return make_diagram_stages();
    case Kind::rotated_diagram:
      return {};
    case Kind::graph:
      return make_graph_stages(profile);
    case Kind::image:
      return make_image_stages(profile);
    case Kind::distances:
      return make_distances_stages();
  }
  std::unreachable();
}

ConfigNode to_config(std::span<const DefaultStage> stages) {
  StringVector entries;
  for (const DefaultStage& stage : stages) entries.push_back(stage.yaml);
  return parse_yaml_value("[" + join(entries) + "]", {"the default pipeline"});
}

}  // namespace ballast
