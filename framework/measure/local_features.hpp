#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>

#include <cstdint>

namespace ballast {

/// A function of the smoothed image and its central differences at one pixel.
enum class LocalFeature : std::uint8_t {
  value,
  gradient,       ///< the first derivative along each named axis
  curvature,      ///< the second derivative along each named axis
  gradient_norm,  ///< this and the following are invariant under rotation, and use all axes
  laplacian,
  anisotropy,  ///< the Frobenius norm of the traceless part of the Hessian
};

/// Returns the names of the enumerators of LocalFeature, in order.
const StringVector& get_local_feature_names();

struct LocalFeatureOptions {
  StringVector axes;  ///< names the last 1 to 3 axes of the image
  bool includes_position = true;
  DoubleVector scales;  ///< standard deviations of the Gaussian, in pixels
  std::vector<LocalFeature> features;
  size_t min_stride = 1;
  size_t max_point_count = 1;
};

/// Returns the names of the coordinates of `compute_local_features`.
StringVector make_local_feature_axes(const LocalFeatureOptions& options);

/// Returns whether `channel` has the pixel positions of `compute_local_features`, with the default
/// axis names.
bool is_pixel_cloud(const Channel& channel);

/// Returns a probability measure with one point for each pixel of a centred grid, whose stride is
/// the smallest that satisfies `options`. The coordinates are the pixel's position in (0, 1), then
/// the features at each scale.
Measure compute_local_features(const Image& image, const LocalFeatureOptions& options);

}  // namespace ballast
