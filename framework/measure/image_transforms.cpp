#include <ballast/core/error.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/measure/image_transforms.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace ballast {
namespace {

struct FilterTap {
  size_t input_index;
  double weight;
};
using FilterTaps = std::vector<FilterTap>;

// Applies a linear map along `axis`. `fill_taps(i, taps)` appends the terms of output index i.
Image filter_axis(const Image& image, size_t axis, size_t output_extent,
                  const std::function<void(size_t, FilterTaps&)>& fill_taps) {
  size_t stride = 1;
  for (size_t later = axis + 1; later < image.shape.size(); ++later) stride *= image.shape[later];
  const size_t input_extent = image.shape[axis];
  const size_t block_count = image.values.size() / (input_extent * stride);
  Image output{image.shape, std::vector<double>(block_count * output_extent * stride)};
  output.shape[axis] = output_extent;
  FilterTaps taps;
  for (size_t i = 0; i < output_extent; ++i) {
    if (i % 64 == 0) throw_if_stop_requested();
    taps.clear();
    fill_taps(i, taps);
    for (size_t block = 0; block < block_count; ++block) {
      double* const sums = &output.values[(block * output_extent + i) * stride];
      const double* const inputs = &image.values[block * input_extent * stride];
      if (stride == 1) {
        double sum = 0;
        for (const auto& [input_index, weight] : taps) sum += weight * inputs[input_index];
        *sums = sum;
        continue;
      }
      for (const auto [input_index, weight] : taps) {
        for (size_t k = 0; k < stride; ++k) sums[k] += weight * inputs[input_index * stride + k];
      }
    }
  }
  return output;
}

// Returns the largest shape that is proportional to `shape`, up to rounding, within the limit.
std::vector<size_t> compute_downsampled_shape(std::vector<size_t> shape, size_t max_pixel_count) {
  const size_t longest_extent = std::ranges::max(shape);
  const auto scale_extent = [&](size_t extent, size_t new_longest_extent) {
    return std::max<size_t>(1, extent * new_longest_extent / longest_extent);
  };
  size_t low = 1;
  for (size_t high = longest_extent; low < high;) {
    const size_t middle = (low + high + 1) / 2;
    size_t pixel_count = 1;
    for (const size_t extent : shape) pixel_count *= scale_extent(extent, middle);
    if (pixel_count <= max_pixel_count) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  for (size_t& extent : shape) extent = scale_extent(extent, low);
  return shape;
}

}  // namespace

VolumeShape::VolumeShape(const Image& image) {
  if (image.values.empty()) throw InputError("the image is empty");
  if (image.shape.size() > extents.size())
    throw InputError("the image has {} axes, but the maximum is 3; slice it", image.shape.size());
  for (const double value : image.values) {
    if (!std::isfinite(value))
      throw InputError("the image contains the value {}; all values must be finite", value);
  }
  std::ranges::copy_backward(image.shape, extents.end());
  strides = {extents[1] * extents[2], extents[2], 1};
}

double compute_otsu_threshold(const Image& image) {
  constexpr size_t bin_count = 256;
  const size_t pixel_count = VolumeShape(image).get_size();
  const auto [min, max] = std::ranges::minmax(image.values);
  const double half_range = max / 2 - min / 2;  // cannot overflow
  if (half_range == 0) return max;
  struct Bin {
    double count = 0;
    double sum = 0;  // of the values, scaled to [0, 1]
    double max_value = -infinity;
  };
  std::array<Bin, bin_count> bins{};
  double total_sum = 0;
  for (const double value : image.values) {
    const double scaled_value = (value / 2 - min / 2) / half_range;
    Bin& bin = bins[std::min(bin_count - 1, static_cast<size_t>(scaled_value * bin_count))];
    bin = {bin.count + 1, bin.sum + scaled_value, std::max(bin.max_value, value)};
    total_sum += scaled_value;
  }
  double threshold = min;
  double max_variance = 0;
  Bin lower;
  for (const Bin& bin : std::span(bins).first(bin_count - 1)) {
    lower.count += bin.count;
    lower.sum += bin.sum;
    const double upper_count = static_cast<double>(pixel_count) - lower.count;
    const double difference = (total_sum - lower.sum) / upper_count - lower.sum / lower.count;
    const double variance = lower.count * upper_count * difference * difference;
    if (variance <= max_variance) continue;  // always for an empty bin
    max_variance = variance;
    threshold = bin.max_value;
  }
  return threshold;
}

Image threshold_image(const Image& image, double threshold, bool selects_above) {
  Image mask{image.shape, std::vector<double>(VolumeShape(image).get_size())};
  for (size_t i = 0; i < mask.values.size(); ++i)
    mask.values[i] = (image.values[i] > threshold) == selects_above ? 1 : 0;
  return mask;
}

Image downsample_image(Image image, size_t max_pixel_count) {
  if (image.values.size() <= max_pixel_count) return image;
  const std::vector<size_t> shape = compute_downsampled_shape(image.shape, max_pixel_count);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    // On a common grid, an input pixel has the length `new_extent`, and an output pixel `extent`.
    const size_t extent = image.shape[axis];
    const size_t new_extent = shape[axis];
    image = filter_axis(image, axis, new_extent, [&](size_t i, FilterTaps& taps) {
      for (size_t j = i * extent / new_extent; j * new_extent < (i + 1) * extent; ++j) {
        const size_t overlap =
            std::min((j + 1) * new_extent, (i + 1) * extent) - std::max(j * new_extent, i * extent);
        taps.push_back({j, static_cast<double>(overlap)});
      }
    });
    // Dividing last keeps a constant area of integers exactly constant.
    for (double& value : image.values) value /= static_cast<double>(extent);
  }
  return image;
}

Image smooth_image(Image image, double sigma) {
  const auto radius = static_cast<size_t>(std::round(3 * sigma));
  if (radius == 0 || image.values.empty()) return image;
  std::vector<double> kernel(2 * radius + 1);
  for (size_t k = 0; k < kernel.size(); ++k) {
    const double offset = (static_cast<double>(k) - static_cast<double>(radius)) / sigma;
    kernel[k] = std::exp(-offset * offset / 2);
  }
  const double kernel_sum = sum_sequentially(kernel);
  for (double& weight : kernel) weight /= kernel_sum;
  for (size_t axis = 0; axis < image.shape.size(); ++axis) {
    const size_t extent = image.shape[axis];
    image = filter_axis(image, axis, extent, [&](size_t i, FilterTaps& taps) {
      for (size_t k = 0; k < kernel.size(); ++k)
        taps.push_back({std::clamp(i + k, radius, extent - 1 + radius) - radius, kernel[k]});
    });
  }
  return image;
}

}  // namespace ballast
