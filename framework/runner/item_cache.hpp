#pragma once

#include <ballast/pipeline/pipeline.hpp>
#include <ballast/runner/extent_copy.hpp>
#include <ballast/runner/hashed_dataset.hpp>
#include <ballast/runner/run_options.hpp>
#include <ballast/statistics/content_index.hpp>

namespace ballast {

/// The location in the chunk files of one channel's ragged array.
struct CachedMeasures {
  Int64Vector offsets{0};
  std::vector<FileExtent> points;
  std::vector<FileExtent> weights;
};

/// The output of a pipeline's cached phase for every item of a dataset: a directory of immutable
/// files, one per chunk, which any number of configs and jobs may share.
class ItemCache {
 public:
  ItemCache(const std::filesystem::path& cache_directory,
            std::shared_ptr<const HashedDataset> dataset, std::shared_ptr<const Pipeline> pipeline);

  [[nodiscard]] const std::string& get_key() const { return key_; }

  /// Computes the chunk files that are missing or corrupt, and logs the number of duplicate items.
  /// Collective.
  void fill(const Communicator& communicator, const RunOptions& run_options) const;
  /// Returns whether every chunk file exists. Does not verify checksums.
  [[nodiscard]] bool is_filled() const;
  /// Returns whether the chunk file of `item_index` exists and has a valid checksum.
  [[nodiscard]] bool contains(size_t item_index) const;

  /// Loads the items in `item_range` and runs the pipeline's shared phase on them.
  [[nodiscard]] std::vector<Item> load(Range item_range) const;

  /// Reads the content index of the raw items, which is the same for every pipeline. Requires
  /// `fill`.
  [[nodiscard]] ContentIndex read_content_index() const;

  /// Locates the measures of all items in the channels with these cached `names`. Requires `fill`.
  /// Collective.
  [[nodiscard]] std::vector<CachedMeasures> locate_measures(const Communicator& communicator,
                                                            const StringVector& names) const;

 private:
  [[nodiscard]] std::filesystem::path get_chunk_file(Range chunk) const;
  [[nodiscard]] std::filesystem::path get_index_file() const { return directory_ / "index.h5"; }
  void fill_chunks(const Communicator& communicator, const RunOptions& run_options) const;
  void write_content_index(const Communicator& communicator) const;
  void compute_chunks(std::span<const Range> missing_chunks, const Communicator& communicator,
                      const RunOptions& run_options) const;
  void write_chunk(Range chunk, std::span<const Item> items, Int64Vector signatures) const;

  std::shared_ptr<const HashedDataset> dataset_;
  std::shared_ptr<const Pipeline> pipeline_;
  std::string key_;
  std::filesystem::path directory_;
};

}  // namespace ballast
