#pragma once

#include <ballast/pipeline/pipeline.hpp>
#include <ballast/regions/coordinate_transform.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// A point or vertex, identified in the channel where it first appeared: an input channel, or one
/// that a stage derived, such as `steps`.
struct PointReference {
  std::string channel;
  Index index = 0;

  auto operator<=>(const PointReference&) const = default;
};

/// Traces the points of one item's measures back to the input. Supports the bars of graphs, and
/// those of the Cech diagrams of planar clouds.
class Provenance {
 public:
  /// The cloud or graph that a filtration read.
  struct FiltrationInput {
    Channel channel;
    Item::Value value;
    std::vector<PointReference> point_references;  ///< one per point or vertex
  };

  /// A bar as its filtration produced it. Its simplex vertices are indices into `filtration_input`.
  struct BarOrigin : LocatedBar {
    std::string diagram_name;
    std::shared_ptr<const FiltrationInput> filtration_input;
  };

  /// Runs all stages on `item` and tracks its points. Holds a reference to `item`.
  Provenance(const Pipeline& pipeline, Item& item, const std::string& id,
             const DataTree& pipeline_state);

  /// Returns the bars whose final points lie in `query_region`, longest first. A soft region
  /// is replaced by its core.
  [[nodiscard]] std::vector<BarOrigin> find_bars_in_region(const RegionSpace& space,
                                                           const Region& query_region) const;
  /// Returns the filtration input of the first bar that is mapped to `channel`; null if there is
  /// none.
  [[nodiscard]] std::shared_ptr<const FiltrationInput> find_filtration_input(
      const std::string& channel) const;

 private:
  /// For each channel, the current point index of each tracked object.
  template <class Tracked>
  using IndexMaps = std::map<std::string, std::vector<std::pair<Index, Tracked>>>;

  void track_stage(const ItemStage& stage, const Item& before, const Item& after);
  void register_points(const Item& item);
  void register_bars(LocatedDiagram located, const Item& before, const Item& after);

  const Item& item_;
  std::vector<BarOrigin> origins_;
  IndexMaps<size_t> bars_;
  IndexMaps<PointReference> points_;
};

/// Relates the points of a channel to those of the one input channel that it was computed from.
struct InputTrace {
  std::string input_channel;
  /// For each input point, its index in the channel; `invalid_index` if a stage removed it.
  std::vector<Index> indices;
};

/// Runs all stages on `item`, and returns the trace of each resulting channel that has one. A
/// derived or merged channel, such as a computed diagram, has none.
std::map<std::string, InputTrace> trace_input_points(const Pipeline& pipeline, Item& item,
                                                     const std::string& id,
                                                     const DataTree& pipeline_state);

/// Returns a description such as "H1 (0.31, 0.52): born at points 12, 40; dies at points 7, 12,
/// 88", with 1-based indices. A point's channel is named unless it is the only one of
/// `input_channels`.
std::string format_bar_origin(const Provenance::BarOrigin& origin, const Channels& input_channels);

}  // namespace ballast
