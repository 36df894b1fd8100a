#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/parallel/communicator.hpp>
#include <ballast/regions/region.hpp>

#include <mutex>

// Estimates how far regions contain the same points of a dataset, without the labels. Every point
// has a pseudo-random key that depends only on its item index, channel, index and weight, so the
// sketches of different models, with different fitted coordinates, are comparable.
namespace ballast {

/// Bottom-k sketches of the points in a region and in its complement. Keys are in increasing order.
struct RegionSketch {
  DoubleVector inside_keys;
  DoubleVector outside_keys;

  /// Adds the points of `other`.
  void merge(const RegionSketch& other);
};

/// Regions whose `estimate_overlap` is at least this are near-duplicates.
inline constexpr double min_duplicate_overlap = 0.8;

/// Returns the lower of the Jaccard indices of two regions and of their complements. The second
/// keeps regions from matching only because both contain most of the points.
double estimate_overlap(const RegionSketch& first, const RegionSketch& second);

/// Returns a matrix with one row for each of `sketches`.
Array serialise_sketches(std::span<const RegionSketch> sketches);
std::vector<RegionSketch> deserialise_sketches(const DoubleVector& values);

/// Accumulates the sketches of a list of regions. The order of the items has no effect.
class RegionSketcher {
 public:
  /// `item_count` is that of the whole dataset; it determines how the points are subsampled.
  RegionSketcher(Channels channels, std::vector<Region> regions, size_t item_count);

  /// Thread-safe.
  void add_item(const Item& item, size_t item_index);
  /// Returns the sketch of each region for the items of all ranks. Collective.
  [[nodiscard]] std::vector<RegionSketch> gather_sketches(const Communicator& communicator) const;

 private:
  Channels channels_;
  std::vector<Region> regions_;
  size_t max_points_per_item_;
  std::mutex mutex_;
  std::vector<RegionSketch> sketches_;
};

}  // namespace ballast
