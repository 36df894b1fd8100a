#pragma once

#include <ballast/estimators/region_points.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/regions/mass_evaluator.hpp>

namespace ballast {

struct Model;

/// Applies a list of regions to raw items. Its methods are thread-safe, and run the pipeline on
/// `item` in place.
class RegionExporter {
 public:
  /// Keeps references to all arguments but `regions`.
  RegionExporter(const Pipeline& pipeline, const DataTree& pipeline_state,
                 const Channels& input_channels, const RegionSpace& space,
                 std::vector<Region> regions);
  /// Exports the regions of `model` at `ranks`, which are 0-based and in decreasing importance.
  /// Throws an InputError if the model has no regions, or a rank is out of range.
  static RegionExporter from_model(const Model& model, std::span<const size_t> ranks);

  /// Returns the mass of `item` in each region.
  [[nodiscard]] DoubleVector compute_masses(Item& item, const std::string& id) const;
  /// Returns the points of `item` in the region at `index`. A soft region is replaced by its core.
  [[nodiscard]] RegionPoints find_points(Item& item, const std::string& id, size_t index) const;

 private:
  const Pipeline& pipeline_;
  const DataTree& pipeline_state_;
  const Channels& input_channels_;
  const RegionSpace& space_;
  std::vector<Region> regions_;
  MassEvaluator evaluator_;
};

}  // namespace ballast
