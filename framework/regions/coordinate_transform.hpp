#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/measure.hpp>

#include <algorithm>

namespace ballast {

/// The translation and scaling that let the kernels use single precision at any location and scale
/// of the data. It is fitted state: the same transform applies to points and regions, in training
/// and in prediction.
struct CoordinateTransform {
  DoubleVector origin;
  double scale = 1;  ///< a power of two

  /// Fits a transform to a `sample` of finite points. Each origin is near the inliers and is a
  /// multiple of a power of two, so that integer coordinates stay exact.
  static CoordinateTransform from_sample(const Measure& sample);

  [[nodiscard]] float apply(size_t axis, double coordinate) const {
    return static_cast<float>((coordinate - origin[axis]) * scale);
  }
  [[nodiscard]] std::vector<float> apply(std::span<const double> point) const;
  [[nodiscard]] float to_squared_radius(double radius) const {
    return static_cast<float>(std::min(radius * scale * radius * scale, 1e38));
  }
  /// Increases `radius` by at most 0.4%, to a value that uses the kernels' 16-bit fast path.
  [[nodiscard]] double round_up_radius(double radius) const;
};

/// The channels in which regions are defined, each with its coordinate transform.
struct RegionSpace {
  Channels channels;
  std::vector<CoordinateTransform> transforms;

  /// Fits the transform of each channel to its entry in `samples`.
  static RegionSpace from_samples(Channels channels, std::span<const Measure> samples);
};

DataTree to_tree(const RegionSpace& space);
RegionSpace deserialise_region_space(const DataTree& tree);

}  // namespace ballast
