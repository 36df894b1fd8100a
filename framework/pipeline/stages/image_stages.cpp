#include <ballast/measure/image_transforms.hpp>
#include <ballast/measure/local_features.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>
#include <ballast/topology/image_filtrations.hpp>

#include <algorithm>

namespace ballast::stages {
namespace {

using ImageVector = std::array<double, 3>;

// Returns a stage that writes `compute_value(source_image, i)` to channel `outputs[i]`.
ItemStage make_image_stage(const ConfigNode& options, ChannelFlow& flow, const Channels& outputs,
                           const std::function<Item::Value(const Image&, size_t)>& compute_value) {
  const std::string source_name = flow.select_source(options, {Kind::image}).name;
  StringVector names;
  for (const Channel& output : outputs) names.push_back(add_derived_channel(options, flow, output));
  const auto apply = [=](Item& item, Seed) {
    for (size_t i = 0; i < names.size(); ++i)
      item.set(names[i], compute_value(item.get<Image>(source_name), i));
  };
  return {.apply = apply, .is_cached = true};
}

// Returns `count` image channels: `name` itself, or `name`1, `name`2 and so on.
Channels make_image_channels(const std::string& name, const std::string& unit, size_t count = 1) {
  Channels channels;
  for (size_t i = 1; i <= count; ++i)
    channels.push_back({count == 1 ? name : name + std::to_string(i), Kind::image, {}, unit});
  return channels;
}

ValueType make_image_vectors_type() {
  return {"a vector of 1 to 3 numbers, or a list of them", [](const ConfigNode& node) {
            ConfigNode vectors = node;
            if (node.is_list() && !node.children.empty() && !node.children.front().is_list())
              vectors.children = {node};
            vectors =
                accepts::set_of(accepts::list_of(accepts::number(-1e6, 1e6))).resolve(vectors);
            for (const ConfigNode& vector : vectors.children) {
              if (vector.children.size() > 3) vector.throw_error("a vector has at most 3 numbers");
            }
            return vectors;
          }};
}

// A vector refers to the last axes of the image; the leading components are `missing_component`.
std::vector<ImageVector> parse_image_vectors(const ConfigNode& list, double missing_component) {
  std::vector<ImageVector> vectors(list.children.size());
  for (size_t i = 0; i < vectors.size(); ++i) {
    vectors[i].fill(missing_component);
    std::ranges::copy_backward(list.children[i].as_doubles(), vectors[i].end());
  }
  return vectors;
}

Stage make_downsample(const ConfigNode& options, ChannelFlow& flow) {
  std::vector<TargetChannel> targets;
  for (const Channel& channel : flow.select_targets(options, {Kind::image}))
    targets.push_back(add_target(options, flow, channel));
  const auto apply = [targets, max_pixel_count = options["pixels"].as_size()](Item& item, Seed) {
    for (const auto& [source, name] : targets)
      item.set(name, downsample_image(item.get<Image>(source), max_pixel_count));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

Stage make_threshold(const ConfigNode& options, ChannelFlow& flow) {
  const bool uses_otsu = options["level"].scalar == "otsu";
  const double level = uses_otsu ? 0 : options["level"].as_double();
  const bool selects_above = options["foreground"].as_string() == "above";
  return make_image_stage(
      options, flow, make_image_channels("mask", ""), [=](const Image& image, size_t) {
        return threshold_image(image, uses_otsu ? compute_otsu_threshold(image) : level,
                               selects_above);
      });
}

Stage make_height_filtration(const ConfigNode& options, ChannelFlow& flow) {
  const std::vector<ImageVector> directions = parse_image_vectors(options["directions"], 0);
  if (std::ranges::contains(directions, ImageVector{}))
    options["directions"].throw_error("a direction must not be the zero vector");
  return make_image_stage(
      options, flow, make_image_channels("height", "height", directions.size()),
      [=](const Image& mask, size_t i) { return compute_height_filtration(mask, directions[i]); });
}

Stage make_radial_filtration(const ConfigNode& options, ChannelFlow& flow) {
  const std::vector<ImageVector> centres = parse_image_vectors(options["centres"], 0.5);
  const auto is_fraction = [](double component) { return component >= 0 && component <= 1; };
  for (const ImageVector& centre : centres) {
    if (!std::ranges::all_of(centre, is_fraction))
      options["centres"].throw_error(
          "a centre is in fractions of the image's extents, from 0 to 1");
  }
  return make_image_stage(
      options, flow, make_image_channels("radial", "distance", centres.size()),
      [=](const Image& mask, size_t i) { return compute_radial_filtration(mask, centres[i]); });
}

Stage make_density_filtration(const ConfigNode& options, ChannelFlow& flow) {
  return make_image_stage(options, flow, make_image_channels("density", "density"),
                          [radius = options["radius"].as_double()](const Image& mask, size_t) {
                            return compute_density_filtration(mask, radius);
                          });
}

Stage make_distance_transform(const ConfigNode& options, ChannelFlow& flow) {
  return make_image_stage(options, flow, make_image_channels("distance", "distance"),
                          [target = options["to"].as_string()](const Image& mask, size_t) {
                            return target == "boundary"
                                       ? compute_signed_distance_transform(mask)
                                       : compute_distance_transform(mask, target == "foreground");
                          });
}

Stage make_local_features(const ConfigNode& options, ChannelFlow& flow) {
  LocalFeatureOptions settings{.axes = options["axes"].as_strings(),
                               .includes_position = options["position"].as_bool(),
                               .scales = options["scales"].as_doubles(),
                               .min_stride = options["stride"].as_size(),
                               .max_point_count = options["points"].as_size()};
  if (settings.axes.size() > 3) options["axes"].throw_error("an image has at most 3 axes");
  const StringVector& names = get_local_feature_names();
  for (const std::string& name : options["features"].as_strings()) {
    settings.features.push_back(
        static_cast<LocalFeature>(std::ranges::find(names, name) - names.begin()));
  }
  Channel cloud{"local", Kind::cloud};
  for (const std::string& axis : make_local_feature_axes(settings)) add_axis(options, cloud, axis);
  return make_image_stage(options, flow, {cloud}, [settings](const Image& image, size_t) {
    return compute_local_features(image, settings);
  });
}

}  // namespace

StageType make_downsample_type() {
  return {{"downsample", "Shrinks a large image by averaging, and keeps its aspect ratio.",
           make_in_place_options(
               {{"pixels", accepts::integer(1), required, "Maximum number of pixels to keep."}})},
          make_downsample};
}

StageType make_threshold_type() {
  return {
      {"threshold", "The binary image `mask`: 1 on the foreground, and 0 elsewhere.",
       make_deriving_options({{"level", accepts::or_keyword(accepts::number(), "otsu"), "otsu",
                               "The threshold; otsu computes it for each image by Otsu's method."},
                              {"foreground", accepts::one_of({"above", "below"}), "above",
                               "Whether the foreground is above the level, or at or below it."}})},
      make_threshold};
}

StageType make_height_filtration_type() {
  return {{"height_filtration",
           "The height of the foreground of a mask: the images `height1`..., for `cubical`.",
           make_deriving_options(
               {{"directions", make_image_vectors_type(),
                 "[[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]]",
                 "Each as [row, column] or [slice, row, column]."}})},
          make_height_filtration};
}

StageType make_radial_filtration_type() {
  return {{"radial_filtration",
           "The distance of the foreground of a mask from a centre: the images `radial1`..., for "
           "`cubical`.",
           make_deriving_options(
               {{"centres", make_image_vectors_type(),
                 "[[0.25, 0.25], [0.25, 0.5], [0.25, 0.75], [0.5, 0.25], [0.5, 0.5], [0.5, 0.75], "
                 "[0.75, 0.25], [0.75, 0.5], [0.75, 0.75]]",
                 "Each as [row, column] or [slice, row, column], from 0 at the first pixel to 1 at "
                 "the last."}})},
          make_radial_filtration};
}

StageType make_density_filtration_type() {
  return {{"density_filtration",
           "The number of foreground pixels near each pixel of a mask: the image `density`.",
           make_deriving_options({{"radius", accepts::number(1, 64), "3",
                                   "The radius of the neighbourhood, in pixels."}})},
          make_density_filtration};
}

StageType make_distance_transform_type() {
  return {
      {"distance_transform", "The Euclidean distance transform of a mask: the image `distance`.",
       make_deriving_options(
           {{"to", accepts::one_of({"boundary", "foreground", "background"}), "boundary",
             "The pixels to measure the distance to; boundary is the distance to the "
             "foreground minus that to the background."}})},
      make_distance_transform};
}

StageType make_local_features_type() {
  using namespace accepts;
  return {{"local_features",
           "The pixels of an image as the cloud `local`, of mass 1, with their position, value and "
           "derivatives as coordinates.",
           make_deriving_options(
               {{"features", set_of(one_of(get_local_feature_names())), "[value, gradient]",
                 "The coordinates at each scale. gradient and curvature are the first and second "
                 "derivatives along each of `axes`; the others are invariant under rotation."},
                {"scales", set_of(number(0, 64)), "[0]",
                 "Standard deviations of the Gaussian smoothing, in pixels."},
                {"position", boolean(), "true",
                 "Adds the position in (0, 1) on each of `axes`, named like `relative_row`."},
                {"axes", set_of(string()), "[row, column]", "Names of the last axes of the image."},
                {"stride", integer(1, 1'000'000), "1", "Minimum spacing of the sampled pixels."},
                {"points", integer(1), "4096",
                 "Maximum number of points; a larger image is sampled with a larger stride."}})},
          make_local_features};
}

}  // namespace ballast::stages
