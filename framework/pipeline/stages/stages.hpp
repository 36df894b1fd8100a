#pragma once

#include <ballast/config/component.hpp>
#include <ballast/core/random.hpp>
#include <ballast/measure/item.hpp>
#include <ballast/pipeline/stages/channel_flow.hpp>
#include <ballast/topology/located_bar.hpp>

namespace ballast {

/// The inverse of a stage that applies an increasing function to each coordinate. Used to print
/// rules in the units of the input data.
struct Rescaling {
  std::string channel;
  std::string source;  ///< equal to `channel` unless the stage wrote a copy
  /// Returns the coordinate on `axis` that the stage mapped to `value`. `state` is the state of a
  /// fitted stage. It is empty if the function differs between items.
  std::function<double(size_t axis, double value, const DoubleVector& state)> invert;
};

/// Maps the points of `source` before a stage to the points of `channel` after it, to trace points
/// from the input data to the model.
struct PointMapping {
  /// What identifies a point across the stage. `order`: point i stays point i. `coordinates`:
  /// points may be dropped, sorted and merged, and are matched by their coordinates.
  /// `subsequence`: points may be dropped; the others keep their order and coordinates.
  enum class Invariant { order, coordinates, subsequence };

  std::string source;
  std::string channel;
  Invariant invariant = Invariant::order;
  /// Set if the stage also moves points. Returns the new coordinates of the points of `source`, in
  /// their original order.
  std::function<Measure(const Item& input)> map_coordinates;
};

/// The bars of the diagram `channel`, with their birth and death locations in `source`, the input
/// of the filtration.
struct LocatedDiagram {
  Channel source;
  std::string channel;
  LocatedBars bars;
};

/// A stage that processes one item at a time, and therefore cannot leak test data into training.
struct ItemStage {
  /// Must be thread-safe. The seed is specific to the item and the stage.
  std::function<void(Item&, Seed)> apply;
  /// The pipeline is cached up to the last stage that sets this flag. A stage that reads a
  /// non-measure channel must set it, because the cache stores only measures.
  bool is_cached = false;
  /// Whether `apply` uses its seed, which is then part of the cache key.
  bool uses_seed = false;
  std::vector<Rescaling> rescalings;
  std::vector<PointMapping> point_mappings;
  /// Set by a filtration that can locate its bars. The argument is the item before the stage.
  std::function<std::vector<LocatedDiagram>(const Item&)> locate_bars;
};

/// A stage with one state per channel. The state is fitted to a sample of the points of a task's
/// training items, and is stored with the model. The order of the points is preserved.
struct FittedStage {
  StringVector channels;
  std::function<DoubleVector(const Measure& training_sample)> fit;
  /// Throws an InputError if `state`, which may come from a model file, has the wrong size.
  std::function<void(Measure&, const DoubleVector& state)> apply;
  std::vector<Rescaling> rescalings;
};

using Stage = std::variant<ItemStage, FittedStage>;
using StageFactory = Stage(const ConfigNode& options, ChannelFlow& flow);

/// Returns the registered stage types. Every stage also accepts the options `name`, for key paths,
/// and `enabled`.
const ComponentRegistry<StageFactory>& get_stage_types();

}  // namespace ballast
