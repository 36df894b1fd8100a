#pragma once

#include <ballast/core/error.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/parallel/collectives.hpp>

namespace ballast {

/// A dataset with a digest (`key`) of everything that its contents depend on.
class HashedDataset {
 public:
  explicit HashedDataset(Dataset source = {});

  Dataset data;
  std::string key;
  /// A digest of the name and contents of each of `data.files`. `open` sets it on every rank.
  StringVector file_digests;
  /// A digest of the files' sizes and modification times before they were hashed. Set on the root
  /// only.
  std::string file_status_digest;
  /// Memoises the probes of `estimate_task_memory` across sweep points, keyed by
  /// `Pipeline::get_shared_phase_key`.
  mutable std::map<std::string, double> probed_bytes_per_cost;

  /// Opens the dataset; the ranks hash its files in parallel. Collective.
  static HashedDataset open(const ConfigNode& config, const DataContext& context,
                            const Communicator& communicator);

  /// For a dataset restored from a manifest: returns a copy that opens its files, without
  /// communication, only when items are requested, and throws an InputError if they have changed.
  [[nodiscard]] HashedDataset make_lazy_copy(const ConfigNode& config,
                                             const DataContext& context) const;
  /// Returns whether a file has been modified since it was hashed. Call it on the root only.
  [[nodiscard]] bool has_changed() const;

  [[nodiscard]] const DoubleVector& get_costs() const { return costs_; }
  /// Returns contiguous item ranges that depend only on the dataset, each small enough to fit in
  /// memory.
  [[nodiscard]] const std::vector<Range>& get_chunks() const { return chunks_; }
  /// Returns the chunks that overlap `item_range`.
  [[nodiscard]] std::span<const Range> find_overlapping_chunks(Range item_range) const;

  /// Loads the chunks `ranges` in small batches, omitting those for which `should_skip` is true
  /// when they are reached. Calls `process_item` on each item in parallel, then `consume_chunk` on
  /// each chunk; stops when that returns false.
  void stream_chunks(std::span<const Range> ranges,
                     const std::function<void(size_t index, Item&)>& process_item,
                     const std::function<bool(Range, std::span<const Item>)>& consume_chunk,
                     const std::function<bool(Range)>& should_skip = nullptr) const;

 private:
  DoubleVector costs_;
  std::vector<Range> chunks_;
};

InputError make_changed_data_error(const std::string& location);

/// Returns this rank's block of the chunks, so that rank order is item order.
std::span<const Range> get_consecutive_chunks(const HashedDataset& dataset,
                                              const Communicator& communicator);

/// Returns the `chunks` that are assigned to this rank when they are balanced by cost.
std::vector<Range> get_local_chunks(const HashedDataset& dataset, std::span<const Range> chunks,
                                    const Communicator& communicator);

}  // namespace ballast
