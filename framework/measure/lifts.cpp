#include <ballast/core/error.hpp>
#include <ballast/measure/lifts.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

Measure lift_series(const Measure& series, const SeriesLiftOptions& options) {
  const size_t block_count = 1 + options.difference_lags.size() + options.delay_lags.size();
  Measure lifted{block_count * series.dimension + (options.include_time ? 1 : 0)};
  std::vector<double>& out = lifted.coordinates;
  out.reserve(series.size() * lifted.dimension);
  for (size_t t = options.delay_lags.empty() ? 0 : std::ranges::max(options.delay_lags);
       t < series.size(); ++t) {
    lifted.add(series.get_point(t), series.weights[t]);
    for (const size_t lag : options.difference_lags) {
      std::ranges::transform(series.get_point(t), series.get_point(t - std::min(lag, t)),
                             std::back_inserter(out), std::minus{});
    }
    for (const size_t lag : options.delay_lags) out.append_range(series.get_point(t - lag));
    if (options.include_time) out.push_back(t == 0 ? 0 : divide_as_double(t, series.size() - 1));
  }
  return lifted;
}

Measure make_pixel_measure(const Image& image) {
  Measure pixels{image.shape.size()};
  std::vector<double> indices(pixels.dimension);
  for (size_t i = 0; i < image.values.size(); ++i) {
    const double value = image.values[i];
    if (value == 0) continue;
    if (value < 0 || !std::isfinite(value)) {
      throw InputError(
          "pixel value {} is not a valid weight (finite and >= 0); shift the image, or use "
          "'cubical'",
          value);
    }
    for (size_t axis = indices.size(), flat_index = i; axis-- > 0;
         flat_index /= image.shape[axis]) {
      indices[axis] = static_cast<double>(flat_index % image.shape[axis]);
    }
    pixels.add(indices, value);
  }
  return pixels;
}

}  // namespace ballast
