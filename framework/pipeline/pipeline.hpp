#pragma once

#include <ballast/learning/distributed_items.hpp>
#include <ballast/pipeline/stages/stages.hpp>

namespace ballast {

/// Returns the value type of the option `pipeline`.
ValueType make_stage_list_type();
Option make_pipeline_option();
Option make_seed_option();

/// The stages of a config, validated against the dataset's channels. They run in three phases:
///
/// - cached: up to the last expensive stage; once per item, across configs and tasks.
/// - shared: up to the first fitted stage; whenever a rank loads an item.
/// - fitted: the remaining stages; in each task, with the state fitted to its training set.
class Pipeline {
 public:
  /// An unmodified output diagram of a filtration, and its channel name in the cached item.
  struct StoredDiagram {
    Channel channel;
    std::string cached_name;
  };

  /// What seeds a random stage for an item. Models of format 1 use the id.
  enum class ItemSeed { content, id };

  /// `stages` is a resolved list. If `first_stage_index` is set, they are a segment of a longer
  /// list: they are seeded as at that index, and the output channels may be of any kind.
  Pipeline(const ConfigNode& stages, const Channels& input, Seed seed,
           ItemSeed item_seed = ItemSeed::content, std::optional<size_t> first_stage_index = {});

  void run_cached(Item& item, const std::string& id) const;
  void run_shared(Item& item, const std::string& id) const;
  /// Runs the cached and the shared phase, and drops the channels that the later phase does not
  /// use.
  void run_unfitted(Item& item, const std::string& id) const;
  /// This and `run_all` also add the channels of the covariates, if `state` has their encoding.
  void run_fitted(Item& item, const std::string& id, const DataTree& state) const;
  void run_all(Item& item, const std::string& id, const DataTree& state) const;
  /// Called for each per-item stage, with the item before and after that stage.
  using StageObserver =
      std::function<void(const ItemStage&, const Item& before, const Item& after)>;
  void run_all(Item& item, const std::string& id, const DataTree& state,
               const StageObserver& observer) const;

  /// Fits the stages of the fitted phase in order, applies them to `local_items` in place, and
  /// returns their state. Collective.
  DataTree fit(const Communicator& communicator, std::span<Item> local_items,
               std::span<const std::string> ids, Seed seed) const;

  [[nodiscard]] bool has_fitted_phase() const { return shared_end_ < steps_.size(); }
  /// Whether the cached phase includes every stage.
  [[nodiscard]] bool is_fully_cached() const { return cached_end_ == steps_.size(); }
  [[nodiscard]] bool can_locate_bars() const;
  /// Whether the output of a per-item stage depends on the seed.
  [[nodiscard]] bool has_random_stage() const;
  /// Returns the channels that the cached phase passes to the later phases.
  [[nodiscard]] const Channels& get_cached_channels() const { return cached_channels_; }
  [[nodiscard]] const std::vector<StoredDiagram>& get_stored_diagrams() const {
    return stored_diagrams_;
  }
  /// Returns the measure channels that are the model's input.
  [[nodiscard]] const Channels& get_output_channels() const { return output_channels_; }

  /// An output axis in the data's units, with the invertible rescalings undone.
  struct UnscaledAxis {
    std::function<double(double)> to_data_units;
    std::string unit;  ///< describes the scaling that remains
  };
  [[nodiscard]] UnscaledAxis make_unscaled_axis(const Channel& channel, size_t axis,
                                                const DataTree& state) const;

  /// The keys of two pipelines are equal only if the pipelines are identical up to the end of that
  /// phase.
  [[nodiscard]] std::string get_cached_phase_key() const;
  [[nodiscard]] std::string get_shared_phase_key() const;

 private:
  struct Step {
    Stage stage;
    std::string type;
    std::string key;
    Seed seed{0};
    std::set<std::string> read_channels;
    Channels input_channels;
    Channels output_channels;
    /// Diagrams to copy before this step modifies them, and channels that are unused after it.
    std::vector<StoredDiagram> preserved_diagrams;
    StringVector freed_channels;
  };

  void assign_phases(const ConfigNode& stages, const Channels& input);
  void plan_diagrams(const Channels& input);
  void plan_channel_release(const ChannelFlow& flow);
  [[nodiscard]] Seed make_item_seed(const Step& step, const Item& item,
                                    const std::string& id) const;
  void run_step(size_t index, Item& item, const std::string& id, const DataTree& state) const;
  [[nodiscard]] std::string join_step_keys(size_t end) const;

  ItemSeed item_seed_;
  size_t first_stage_index_;
  std::vector<Step> steps_;
  size_t cached_end_ = 0;
  size_t shared_end_ = 0;
  Channels cached_channels_;
  std::vector<StoredDiagram> stored_diagrams_;
  Channels output_channels_;
};

}  // namespace ballast
