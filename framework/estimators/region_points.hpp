#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// The points of one item that lie in a region. They are points of the input, with all its columns,
/// unless the region's channel is derived or merged, like a computed diagram. They are then points
/// of that channel, with its rescalings undone.
struct RegionPoints {
  std::string channel;
  StringVector axes;
  std::vector<size_t> indices;  ///< in `channel`; 0-based and increasing
  Measure points;               ///< with their weights after the pipeline
};

}  // namespace ballast
