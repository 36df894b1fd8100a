#pragma once

#include <ballast/core/random.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

// The defaults of the options `lines` and `sides` of `trees`, and the values in `region_test`.
inline constexpr size_t default_grid_line_count = 40;
inline constexpr size_t default_max_bounded_axes = 3;

struct RegionSamplerOptions {
  size_t box_count = 0;  ///< total over all channels and weightings
  size_t ball_count = 0;
  size_t grid_line_count = default_grid_line_count;    ///< per axis, for box boundaries
  size_t max_bounded_axes = default_max_bounded_axes;  ///< per box, excluding window axes
  /// Axes, such as time, that most boxes bound in addition to their randomly sampled axes.
  StringVector window_axis_names;
  /// `Weighting::persistence` applies only to diagram channels. Excludes `Weighting::excess`.
  std::vector<Weighting> weightings;

  // The shapes that `propose_regions` adds to those of RegionSampler.
  size_t half_space_count = 0;
  size_t filter_count = 0;     ///< half-spaces in the delay embeddings of series
  double excess_fraction = 0;  ///< of both kinds of half-space, those with `Weighting::excess`
  size_t category_count = 0;   ///< the maximum, over all channels
  StringVector category_axis_names;  ///< discrete axes of other channels, such as an element

  [[nodiscard]] size_t count_regions() const {
    return box_count + ball_count + half_space_count + filter_count + category_count;
  }
};

/// Returns boxes that contain only a diagram's infinite bars: first the box of all such bars, then
/// boxes that restrict the birth to intervals derived from `births`, which must not be empty.
std::vector<Box> make_infinite_bar_boxes(DoubleVector births);

/// Samples candidate regions that cover both the sparse tails and the dense part of the data. Box
/// boundaries are derived from the values on each axis, so they do not depend on its scale.
class RegionSampler {
 public:
  /// `samples` holds finite training points for each channel. All three arguments must outlive the
  /// sampler.
  RegionSampler(const RegionSpace& space, std::span<const Measure> samples,
                const RegionSamplerOptions& options);

  [[nodiscard]] std::vector<Region> sample_coarse_regions(Seed seed) const;

  /// Returns about `count` perturbations of `regions` on the fine grid. Each region is sampled with
  /// probability proportional to its entry in `scores`.
  [[nodiscard]] std::vector<Region> sample_refined_regions(std::span<const Region> regions,
                                                           std::span<const double> scores,
                                                           size_t count, Seed seed) const;

 private:
  /// The candidate positions of box boundaries in one channel.
  struct Grid {
    std::vector<DoubleVector> coarse_lines;
    std::vector<DoubleVector> fine_lines;
    std::vector<size_t> free_axes;  // non-constant axes, excluding window axes
    std::vector<size_t> window_axes;
    std::vector<std::vector<Interval>> outlier_intervals;  // indexed by axis
    Box base_box;                                          // intervals shared by every box
  };

  [[nodiscard]] Box sample_box(size_t channel, Random& random) const;
  [[nodiscard]] Box perturb_box(Box box, size_t channel, Random& random) const;
  [[nodiscard]] std::vector<Ball> sample_concentric_balls(const DoubleVector& centre,
                                                          size_t channel, Random& random) const;

  const RegionSpace& space_;
  std::span<const Measure> samples_;
  const RegionSamplerOptions& options_;
  std::vector<Grid> grids_;
};

}  // namespace ballast
