#include <ballast/core/error.hpp>
#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/simd.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

struct WeightedPoint {
  double x = 0;
  double y = 0;
  double weight = 0;
};

std::vector<WeightedPoint> make_weighted_points(const Barcode& barcode,
                                                const HeatMapOptions& options) {
  std::vector<WeightedPoint> points;
  points.reserve(barcode.get_finite_bars().size());
  const auto add_point = [&](double birth, double death, double weight) {
    points.push_back({birth, options.ordinate == Ordinate::death ? death : death - birth, weight});
  };
  for (const Bar& bar : barcode.get_finite_bars()) {
    const double weight = bar.weight * options.weight_function(bar);
    add_point(bar.birth, bar.death, weight);
    if (options.is_mirrored) add_point(bar.death, bar.birth, -weight);
  }
  return points;
}

// Returns `cell` minus the index of the cell that contains `position`, which may be outside the
// grid.
double compute_cell_offset(const Grid& grid, size_t cell, double position) {
  return static_cast<double>(cell) - std::floor((position - grid.low) / grid.get_cell_width());
}

// The Gaussian is separable, so the image is a sum of outer products.
DoubleVector sum_gaussians(std::span<const WeightedPoint> points, const HeatMapOptions& options) {
  constexpr size_t batch_size = 32;  // The profiles of one batch fit in the L1 cache.
  const size_t width = simd::pad_to_lanes(options.x.count);
  const size_t height = simd::pad_to_lanes(options.y.count);
  const double sigma = options.bandwidth;
  const auto fill_profile = [&](const Grid& grid, double centre, double amplitude, double* values) {
    simd::evaluate_gaussian((grid.get_cell_centre(0) - centre) / sigma,
                            grid.get_cell_width() / sigma, amplitude, values,
                            simd::pad_to_lanes(grid.count));
    if (!options.kernel_size) return;
    const auto radius = static_cast<double>(*options.kernel_size);
    for (size_t i = 0; i < grid.count; ++i) {
      if (std::abs(compute_cell_offset(grid, i, centre)) > radius) values[i] = 0;
    }
  };
  const double density = 1 / (2 * std::numbers::pi * sigma * sigma);
  DoubleVector x_profiles(batch_size * width);
  DoubleVector y_profiles(batch_size * height);
  DoubleVector sum(width * height);
  for (size_t batch_begin = 0; batch_begin < points.size(); batch_begin += batch_size) {
    const size_t count = std::min(batch_size, points.size() - batch_begin);
    for (size_t i = 0; i < count; ++i) {
      const WeightedPoint& point = points[batch_begin + i];
      fill_profile(options.x, point.x, density, &x_profiles[i * width]);
      fill_profile(options.y, point.y, point.weight, &y_profiles[i * height]);
    }
    simd::add_outer_products(y_profiles.data(), x_profiles.data(), count, height, width,
                             sum.data());
  }
  DoubleVector pixels(options.x.count * options.y.count);
  for (size_t row = 0; row < options.y.count; ++row)
    std::copy_n(&sum[row * width], options.x.count, &pixels[row * options.x.count]);
  return pixels;
}

DoubleVector sum_filters(std::span<const WeightedPoint> points, const HeatMapOptions& options) {
  const auto filter_size = static_cast<size_t>(std::sqrt(options.filter.size()));
  if (filter_size * filter_size != options.filter.size() || filter_size % 2 == 0) {
    throw InputError(
        "a filter must be a square matrix of odd size (1, 9, 25, ... values), got {} values",
        options.filter.size());
  }
  const double radius = divide_as_double(filter_size - 1, 2);
  const auto for_each_tap = [&](const Grid& grid, double position, const auto& visit) {
    const double first_cell = -compute_cell_offset(grid, 0, position) - radius;
    for (size_t tap = 0; tap < filter_size; ++tap) {
      const double cell = first_cell + static_cast<double>(tap);
      if (cell >= 0 && cell < static_cast<double>(grid.count))
        visit(static_cast<size_t>(cell), tap);
    }
  };
  DoubleVector pixels(options.x.count * options.y.count);
  for (const WeightedPoint& point : points) {
    for_each_tap(options.y, point.y, [&](size_t row, size_t i) {
      for_each_tap(options.x, point.x, [&](size_t column, size_t j) {
        pixels[row * options.x.count + column] +=
            point.weight * options.filter[i * filter_size + j];
      });
    });
  }
  return pixels;
}

}  // namespace

SampledFunction compute_heat_map(const Barcode& barcode, const HeatMapOptions& options) {
  options.x.require_valid(1);
  options.y.require_valid(1);
  if (!std::isnormal(options.bandwidth * options.bandwidth))
    throw InputError(
        "heat map bandwidth {} is out of range: its square must be a normal floating-point number",
        options.bandwidth);
  const auto points = make_weighted_points(barcode, options);
  DoubleVector pixels =
      options.filter.empty() ? sum_gaussians(points, options) : sum_filters(points, options);
  for (size_t i = 0; options.erase_below_diagonal && i < pixels.size(); ++i) {
    const double diagonal =
        options.ordinate == Ordinate::death ? options.x.get_cell_centre(i % options.x.count) : 0;
    if (options.y.get_cell_centre(i / options.x.count) < diagonal) pixels[i] = 0;
  }
  return SampledFunction::from_pixels(options.x, options.y, std::move(pixels));
}

}  // namespace ballast
