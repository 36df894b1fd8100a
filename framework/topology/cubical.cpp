#include <ballast/core/error.hpp>
#include <ballast/topology/cubical.hpp>
#include <ballast/topology/cubical_2d.hpp>
#include <ballast/topology/cubical_3d.hpp>
#include <ballast/topology/kernels.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t max_pixel_count = size_t{1} << 27;
constexpr size_t max_voxel_count = size_t{1} << 24;

void check_size(size_t count, size_t max_count) {
  if (count <= max_count) return;
  throw InputError(
      "the image has {} values, but cubical persistence supports at most {}; crop it or reduce its "
      "resolution",
      count, max_count);
}

}  // namespace

Diagrams compute_cubical_diagrams(const Image& image, size_t max_dimension) {
  const std::vector<double>& values = image.values;
  if (values.empty()) return Diagrams(max_dimension + 1, Measure{2});
  std::vector<size_t> shape = image.shape;
  std::erase(shape, 1);
  if (shape.size() > 3) {
    throw InputError("the image has {} axes, but cubical persistence supports at most 3; slice it",
                     shape.size());
  }
  check_size(values.size(), shape.size() == 3 ? max_voxel_count : max_pixel_count);
  const double magnitude = compute_max_magnitude(values);
  if (!std::isfinite(magnitude)) {
    throw InputError("the image contains the non-finite value {}; replace it with a finite value",
                     *std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); }));
  }
  std::vector<Bars> bars = shape.size() == 3
                               ? compute_cubical_bars_3d(values, shape)
                               : compute_cubical_bars_2d(values, shape.empty() ? 1 : shape.back());
  bars.resize(max_dimension + 1);
  return make_diagrams(std::move(bars), compute_rounding_tolerance({&magnitude, 1}));
}

}  // namespace ballast
