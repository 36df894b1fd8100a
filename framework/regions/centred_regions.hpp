#pragma once

#include <ballast/core/random.hpp>
#include <ballast/regions/centres.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// Options for the candidate regions of the paper: balls or rectangles of several sizes around each
/// of a set of centres.
struct CentredRegionOptions {
  enum class Shape { balls, rectangles };
  using Centres = CentreLayout;

  Shape shape{};
  Centres centre_layout{};
  size_t centre_count = 0;  ///< per channel
  size_t radius_count = 0;  ///< radii derived from the data; used if `radii` is empty
  DoubleVector radii;       ///< for rectangles, half-widths

  [[nodiscard]] size_t get_max_regions_per_centre() const;
};

struct CentredRegions {
  std::vector<Region> regions;
  /// Centre c has the regions with indices in [offsets[c], offsets[c + 1]).
  std::vector<size_t> offsets{0};

  [[nodiscard]] size_t get_centre_count() const { return offsets.size() - 1; }
};

/// Generates the candidate regions. `samples` holds finite training points for each channel of
/// `space`.
CentredRegions propose_centred_regions(const RegionSpace& space, std::span<const Measure> samples,
                                       const CentredRegionOptions& options, Seed seed);

}  // namespace ballast
