#include <ballast/measure/image_transforms.hpp>
#include <ballast/measure/local_features.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ballast {
namespace {

bool has_value_per_axis(LocalFeature feature) {
  return feature == LocalFeature::gradient || feature == LocalFeature::curvature;
}

std::vector<VolumeShape::Index> select_grid_pixels(const VolumeShape& shape,
                                                   const LocalFeatureOptions& options) {
  const auto& extents = shape.extents;
  size_t stride = options.min_stride;
  const auto count_nodes = [&](size_t axis) { return ceil_div(extents[axis], stride); };
  while (count_nodes(0) * count_nodes(1) * count_nodes(2) > options.max_point_count) ++stride;
  const auto get_first_node = [&](size_t axis) { return (extents[axis] - 1) % stride / 2; };
  std::vector<VolumeShape::Index> pixels;
  pixels.reserve(count_nodes(0) * count_nodes(1) * count_nodes(2));
  for (size_t slice = get_first_node(0); slice < extents[0]; slice += stride) {
    for (size_t row = get_first_node(1); row < extents[1]; row += stride) {
      for (size_t column = get_first_node(2); column < extents[2]; column += stride)
        pixels.push_back({slice, row, column});
    }
  }
  return pixels;
}

// The central differences at one pixel. The pixels on the border are repeated beyond it.
class PixelStencil {
 public:
  PixelStencil(const Image& image, const VolumeShape& shape, const VolumeShape::Index& index)
      : centre_(image.values.data()) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto stride = static_cast<std::ptrdiff_t>(shape.strides[axis]);
      centre_ += index[axis] * shape.strides[axis];
      previous_[axis] = index[axis] > 0 ? -stride : 0;
      next_[axis] = index[axis] + 1 < shape.extents[axis] ? stride : 0;
    }
  }

  // `axis` applies only to a feature that has a value per axis.
  [[nodiscard]] double compute_feature(LocalFeature feature, size_t axis) const {
    switch (feature) {
      case LocalFeature::value:
        return *centre_;
      case LocalFeature::gradient:
        return compute_slope(centre_, axis);
      case LocalFeature::curvature:
        return compute_curvature(axis);
      case LocalFeature::gradient_norm:
        return std::sqrt(square(compute_slope(centre_, 0)) + square(compute_slope(centre_, 1)) +
                         square(compute_slope(centre_, 2)));
      case LocalFeature::laplacian:
        return compute_curvature(0) + compute_curvature(1) + compute_curvature(2);
      case LocalFeature::anisotropy:
        return compute_anisotropy();
    }
    std::unreachable();
  }

 private:
  static double square(double value) { return value * value; }

  [[nodiscard]] double compute_slope(const double* pixel, size_t axis) const {
    return (pixel[next_[axis]] - pixel[previous_[axis]]) / 2;
  }

  [[nodiscard]] double compute_curvature(size_t axis) const {
    return (centre_[next_[axis]] - *centre_) + (centre_[previous_[axis]] - *centre_);
  }

  [[nodiscard]] double compute_anisotropy() const {
    const auto has_neighbour = [&](size_t axis) { return next_[axis] != previous_[axis]; };
    const int dimension = int{has_neighbour(0)} + int{has_neighbour(1)} + int{has_neighbour(2)};
    double sum = 0;
    for (size_t a = 0; a < 3; ++a) {
      for (size_t b = a + 1; b < 3 && has_neighbour(a); ++b) {
        if (!has_neighbour(b)) continue;
        const double mixed_derivative =
            (compute_slope(centre_ + next_[a], b) - compute_slope(centre_ + previous_[a], b)) / 2;
        sum += square(compute_curvature(a) - compute_curvature(b)) / dimension +
               2 * square(mixed_derivative);
      }
    }
    return std::sqrt(sum);
  }

  const double* centre_;
  std::array<std::ptrdiff_t, 3> previous_{};
  std::array<std::ptrdiff_t, 3> next_{};
};

}  // namespace

const StringVector& get_local_feature_names() {
  static const StringVector names{"value",         "gradient",  "curvature",
                                  "gradient_norm", "laplacian", "anisotropy"};
  return names;
}

StringVector make_local_feature_axes(const LocalFeatureOptions& options) {
  StringVector names;
  if (options.includes_position) {
    for (const std::string& axis : options.axes) names.push_back("relative_" + axis);
  }
  for (const double scale : options.scales) {
    const std::string suffix = scale > 0 ? fmt::format("_s{}", scale) : "";
    for (const LocalFeature feature : options.features) {
      const std::string& name = get_local_feature_names()[std::to_underlying(feature)];
      if (!has_value_per_axis(feature)) {
        names.push_back(name + suffix);
        continue;
      }
      for (const std::string& axis : options.axes)
        names.push_back(fmt::format("{}_{}{}", axis, name, suffix));
    }
  }
  return names;
}

bool is_pixel_cloud(const Channel& channel) {
  return std::ranges::contains(channel.axes, "relative_column");
}

Measure compute_local_features(const Image& image, const LocalFeatureOptions& options) {
  const VolumeShape shape(image);
  const std::vector<VolumeShape::Index> pixels = select_grid_pixels(shape, options);
  const size_t first_axis = 3 - options.axes.size();
  size_t columns_per_scale = 0;
  for (const LocalFeature feature : options.features)
    columns_per_scale += has_value_per_axis(feature) ? options.axes.size() : 1;
  size_t first_column = options.includes_position ? options.axes.size() : 0;
  const size_t dimension = first_column + options.scales.size() * columns_per_scale;
  Measure cloud{dimension, DoubleVector(pixels.size() * dimension),
                DoubleVector(pixels.size(), divide_as_double(1, pixels.size()))};
  for (size_t i = 0; i < pixels.size() && options.includes_position; ++i) {
    for (size_t axis = first_axis; axis < 3; ++axis) {
      cloud.get_point(i)[axis - first_axis] =
          divide_as_double(2 * pixels[i][axis] + 1, 2 * shape.extents[axis]);
    }
  }
  for (const double scale : options.scales) {
    const Image smoothed = smooth_image(image, scale);
    for (size_t i = 0; i < pixels.size(); ++i) {
      const PixelStencil stencil(smoothed, shape, pixels[i]);
      double* output = &cloud.get_point(i)[first_column];
      for (const LocalFeature feature : options.features) {
        for (size_t axis = has_value_per_axis(feature) ? first_axis : 2; axis < 3; ++axis)
          *output++ = stencil.compute_feature(feature, axis);
      }
    }
    first_column += columns_per_scale;
  }
  return cloud;
}

}  // namespace ballast
