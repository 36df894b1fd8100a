#pragma once

#include <ballast/measure/dataset.hpp>
#include <ballast/parallel/context.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/statistics/content_index.hpp>

namespace ballast {

/// The items of one rank, after a pipeline's shared phase.
struct LocalPartition {
  Range range;
  std::vector<Item> items;

  [[nodiscard]] const Item& operator[](size_t index) const { return items[index - range.begin]; }
};

/// Items after the whole pipeline, and the state of its stages, fitted to those items only.
struct FittedItems {
  DistributedItems items;
  DataTree pipeline_state;
  /// The storage of `items`; null if they refer to the LocalPartition of their source.
  std::unique_ptr<std::vector<Item>> owned_items;
};

/// Supplies the items of a dataset to the engine. Each rank owns a contiguous range of them, in
/// rank order. This class computes them from the dataset; the runner's subclass reads its disk
/// cache.
///
/// It memoises what it loads, so one source serves one computation at a time.
class ItemSource {
 public:
  /// The loaders of `dataset` are asked only for items in `local_range`.
  /// `content_hashes` is empty, or replaces the content hash of each local item.
  ItemSource(std::shared_ptr<const Dataset> dataset, Range local_range,
             Int64Vector content_hashes = {})
      : dataset_(std::move(dataset)),
        local_range_(local_range),
        content_hashes_(std::move(content_hashes)) {}
  virtual ~ItemSource() = default;

  [[nodiscard]] const Dataset& get_dataset() const { return *dataset_; }
  [[nodiscard]] Range get_local_range() const { return local_range_; }
  /// Returns the subspan of the sorted `indices` that this rank owns.
  [[nodiscard]] std::span<const size_t> select_local_indices(std::span<const size_t> indices) const;

  /// Returns the local items in `range`, after the shared phase of `pipeline`.
  [[nodiscard]] virtual std::vector<Item> load(const Pipeline& pipeline, Range range) const;

  /// Returns `load` of all local items, memoised by the pipeline's shared phase. Collective.
  const LocalPartition& get_partition(const Communicator& communicator, const Pipeline& pipeline,
                                      const ProgressCallback& on_progress = {}) const;
  /// Returns the memoised content index of the raw items. Collective.
  const ContentIndex& get_content_index(const Communicator& communicator) const;

  /// Fits the stages of `pipeline` to the items with the sorted `indices`, and applies them. The
  /// result may refer to this source. Collective.
  [[nodiscard]] FittedItems fit_stages(const Communicator& communicator, const Pipeline& pipeline,
                                       std::span<const size_t> indices, Seed seed) const;

  /// Returns `fit_stages`, with the channels and the encoding of the dataset's covariates.
  [[nodiscard]] FittedItems fit_model_input(const Communicator& communicator,
                                            const Pipeline& pipeline,
                                            std::span<const size_t> indices, Seed seed) const;

  /// Reads the raw items with the sorted `local_indices`, and calls `callback` in parallel with
  /// each item and its position in `local_indices`. Collective.
  void for_each_raw_item(const Communicator& communicator, std::span<const size_t> local_indices,
                         const std::function<void(size_t position, Item&)>& callback,
                         const ProgressCallback& on_progress = {}) const;

  [[nodiscard]] size_t count_resident_points() const;

 protected:
  /// Collective.
  [[nodiscard]] virtual ContentIndex build_content_index(const Communicator& communicator) const;

  /// Keyed by `Pipeline::get_shared_phase_key`.
  mutable std::map<std::string, LocalPartition> partitions_;

 private:
  std::shared_ptr<const Dataset> dataset_;
  Range local_range_;
  Int64Vector content_hashes_;
  mutable std::optional<ContentIndex> content_index_;
};

}  // namespace ballast
