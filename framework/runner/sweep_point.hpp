#pragma once

#include <ballast/runner/item_cache.hpp>
#include <ballast/runner/study.hpp>

namespace ballast {

/// One combination of the values under `sweep` (a "case" in the outputs), with its dataset opened.
struct SweepPoint {
  std::shared_ptr<const HashedDataset> dataset;
  Candidates candidates;
  std::vector<ItemCache> caches;  ///< one per candidate
  /// The same pipeline on the dataset of the config key `against`; null if that is unset.
  std::shared_ptr<const SweepPoint> comparison;

  [[nodiscard]] const ConfigNode& get_config() const { return candidates.front().config; }
  [[nodiscard]] Seed get_seed() const { return Seed(get_config()["seed"].as_size()); }
  /// Returns a digest of everything that a task's result depends on, except its repeat and fold.
  [[nodiscard]] std::string compute_key() const;
  /// Returns the distinct item caches of all candidates, including those of `comparison`.
  [[nodiscard]] std::vector<const ItemCache*> list_caches() const;
  /// Returns the cache of the candidate that owns `pipeline`.
  [[nodiscard]] const ItemCache& get_cache(const Pipeline& pipeline) const;
};

/// The result of opening each dataset of a study, keyed by a digest of its config and seed.
struct DatasetCache {
  std::map<std::string, std::shared_ptr<const HashedDataset>> datasets;
  std::map<std::string, std::string>
      missing_data_messages;  ///< for datasets whose files are missing
};

/// Opens sweep points. A dataset that several of them use is opened once.
class SweepPointLoader {
 public:
  /// The files of `known_datasets` are opened lazily, when their items are requested.
  SweepPointLoader(const Study& study, const RunOptions& run_options, Communicator communicator,
                   DatasetCache known_datasets = {});

  /// Collective.
  SweepPoint open(const SweepPointConfig& config);
  [[nodiscard]] const DatasetCache& get_dataset_cache() const { return dataset_cache_; }

 private:
  std::shared_ptr<const HashedDataset> open_dataset(const ConfigNode& dataset_config, Seed seed);

  DataContext context_;
  std::filesystem::path cache_directory_;
  Communicator communicator_;
  DatasetCache dataset_cache_;
};

}  // namespace ballast
