#pragma once

#include <ballast/regions/shapes/shape_types.hpp>

namespace ballast {

/// The contribution of a point to the mass of a region.
enum class Weighting {
  mass,
  persistence,  ///< weight times persistence; 0 for an infinite bar
  share,        ///< weight divided by the item's total mass in the channel
  excess,       ///< weight times the excess over a half-space's threshold; 0 if that is infinite
};

/// Returns the names of the Weighting enumerators, in declaration order.
const StringVector& get_weighting_names();
Weighting parse_weighting(const std::string& name);

/// Returns the contribution of each point of `measure`, which is of kind `kind`. The factor of
/// `Weighting::excess` depends on the region, and is not included.
DoubleVector apply_weighting(const Measure& measure, Kind kind, Weighting weighting);

/// A subset of one channel's space, in the untransformed coordinates of that channel.
struct Region {
  size_t channel = 0;
  AnyShape shape;
  Weighting weighting = Weighting::mass;

  bool operator==(const Region&) const = default;
};

std::string get_shape_name(const Region& region);
/// Returns the parameters of the shape of `region`, as they are stored.
DoubleVector get_parameters(const Region& region);

/// Flattens `region` into numbers, for a ReplayLog.
DoubleVector pack_region(const Region& region);
Region unpack_region(std::span<const double> values, const Channels& channels);

DataTree to_tree(std::span<const Region> regions);
std::vector<Region> deserialise_regions(const DataTree& tree, const Channels& channels);

}  // namespace ballast
