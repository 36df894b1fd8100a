#pragma once

#include <ballast/measure/item.hpp>

#include <array>

namespace ballast {

/// Views an image as a volume of slices, rows and columns. Missing leading axes have extent 1.
struct VolumeShape {
  using Index = std::array<size_t, 3>;

  Index extents{1, 1, 1};
  Index strides{};

  /// Throws an InputError if `image` is empty, or has over 3 axes or a non-finite value.
  explicit VolumeShape(const Image& image);

  [[nodiscard]] size_t get_size() const { return extents[0] * strides[0]; }

  /// Calls `visit(flat_index, index)` for each pixel, in row-major order.
  template <class Visitor>
  void for_each_pixel(const Visitor& visit) const {
    size_t flat_index = 0;
    for (size_t slice = 0; slice < extents[0]; ++slice) {
      for (size_t row = 0; row < extents[1]; ++row) {
        for (size_t column = 0; column < extents[2]; ++column)
          visit(flat_index++, Index{slice, row, column});
      }
    }
  }
};

/// Returns the threshold that maximises the variance between the pixels above it and the rest
/// (Otsu's method), over a histogram of 256 bins. It is the largest value of the lower class.
double compute_otsu_threshold(const Image& image);

/// Returns 1 where (value > `threshold`) equals `selects_above`, and 0 elsewhere.
Image threshold_image(const Image& image, double threshold, bool selects_above);

/// Shrinks all axes by one factor, to at most `max_pixel_count` pixels. Each new pixel is the mean
/// over the area that it covers. A smaller image is unchanged.
Image downsample_image(Image image, size_t max_pixel_count);

/// Convolves with a Gaussian of standard deviation `sigma` pixels, truncated at 3 `sigma`. The
/// pixels on the border are repeated beyond it.
Image smooth_image(Image image, double sigma);

}  // namespace ballast
