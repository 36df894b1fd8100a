#pragma once

#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// Half-spaces that differ only in their thresholds, which are not chosen yet.
struct HalfSpaceFamily {
  size_t channel = 0;
  Weighting weighting = Weighting::mass;
  std::shared_ptr<const LinearFilter> filter;
  TimeWindow window;
  size_t threshold_count = 0;
  double input_scale = 1;  ///< the typical deviation of the filter's input
};

/// Samples the directions and windows of the half-spaces and filters of `options`, in an order in
/// which consecutive ones share work. `samples` holds finite points of each channel, and
/// `mean_point_counts` the mean size of its measures.
std::vector<HalfSpaceFamily> sample_half_space_families(const Channels& channels,
                                                        std::span<const Measure> samples,
                                                        std::span<const double> mean_point_counts,
                                                        const RegionSamplerOptions& options,
                                                        Seed seed);

}  // namespace ballast
