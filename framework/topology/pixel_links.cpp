#include <ballast/topology/kernels.hpp>
#include <ballast/topology/pixel_links.hpp>

namespace ballast {

std::vector<std::uint8_t> compute_lower_masks(std::span<const double> values, size_t width) {
  const size_t stride = width + 2;
  const size_t height = values.size() / width;
  const size_t size = 64 * ceil_div((height + 2) * stride, size_t{64});
  std::vector<std::uint8_t> earlier_masks(size + stride + 1, maximum_mask);
  for (size_t y = 0; y < height; ++y) {
    const double* const row = &values[y * width];
    const double* const previous_row = y > 0 ? row - width : row;
    const std::span masks(&earlier_masks[(y + 1) * stride + 1], width);
    if (width > 2)
      compare_earlier_neighbours(row + 1, previous_row + 1, masks.subspan(1, width - 2));
    for (const size_t x : {size_t{0}, width - 1}) {
      masks[x] = (x > 0 && row[x - 1] <= row[x] ? 1 : 0) |
                 (x > 0 && previous_row[x - 1] <= row[x] ? 2 : 0) |
                 (previous_row[x] <= row[x] ? 4 : 0) |
                 (x + 1 < width && previous_row[x + 1] <= row[x] ? 8 : 0);
    }
    if (y > 0) continue;
    for (std::uint8_t& mask : masks) mask &= 1;
  }
  // A later neighbour is lower unless the pixel is lower than that neighbour.
  std::vector<std::uint8_t> lower_masks(size);
  const std::uint8_t* const input = earlier_masks.data();
  std::uint8_t* const output = lower_masks.data();
  for (size_t i = 0; i < size; ++i) {
    const int higher_bits = (input[i + 1] & 1) | (input[i + stride + 1] & 2) |
                            (input[i + stride] & 4) | (input[i + stride - 1] & 8);
    output[i] = static_cast<std::uint8_t>(input[i] | (higher_bits ^ 15) << 4);
  }
  return lower_masks;
}

}  // namespace ballast
