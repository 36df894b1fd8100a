#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

#include <memory>

namespace ballast {

/// Computes the mass of an item in each of a set of regions. The mass of a region does not depend
/// on the other regions in the set, so training and prediction are bitwise consistent.
class MassEvaluator {
 public:
  MassEvaluator(const RegionSpace& space, std::span<const Region> regions);

  [[nodiscard]] size_t size() const { return region_count_; }
  /// Writes the mass of `item` in each region to `masses`. Thread-safe. `next_item` is only a
  /// prefetch hint.
  void evaluate(const Item& item, std::span<float> masses, const Item* next_item = nullptr) const;
  [[nodiscard]] std::vector<float> evaluate(const Item& item) const;

 private:
  class ChannelEvaluator;

  size_t region_count_;
  std::vector<std::shared_ptr<ChannelEvaluator>> channel_evaluators_;
};

}  // namespace ballast
