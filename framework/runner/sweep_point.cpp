#include <ballast/config/yaml.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/version.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/runner/sweep_point.hpp>

namespace ballast {

std::string SweepPoint::compute_key() const {
  ConfigNode identity = get_config();
  // Raising `repeats` adds tasks and leaves the existing ones valid.
  if (ConfigNode* evaluation = identity.find("evaluation")) evaluation->erase("repeats");
  return compute_digest(get_build_id() + dataset->key +
                        (comparison ? comparison->dataset->key : "") + to_flow_yaml(identity));
}

std::vector<const ItemCache*> SweepPoint::list_caches() const {
  std::vector<const ItemCache*> distinct_caches =
      comparison ? comparison->list_caches() : std::vector<const ItemCache*>{};
  for (const ItemCache& cache : caches) {
    if (!std::ranges::contains(distinct_caches, cache.get_key(), &ItemCache::get_key))
      distinct_caches.push_back(&cache);
  }
  return distinct_caches;
}

const ItemCache& SweepPoint::get_cache(const Pipeline& pipeline) const {
  const auto owner = std::ranges::find(
      candidates, &pipeline, [](const auto& candidate) { return candidate.pipeline.get(); });
  return caches.at(owner - candidates.begin());
}

SweepPointLoader::SweepPointLoader(const Study& study, const RunOptions& run_options,
                                   Communicator communicator, DatasetCache known_datasets)
    : context_{.config_dir = study.file.parent_path(), .data_dir = run_options.data_directory},
      cache_directory_(run_options.cache_directory),
      communicator_(std::move(communicator)),
      dataset_cache_(std::move(known_datasets)) {}

std::shared_ptr<const HashedDataset> SweepPointLoader::open_dataset(
    const ConfigNode& dataset_config, Seed seed) {
  context_.seed = seed;
  const std::string dataset_key =
      compute_digest(to_flow_yaml(dataset_config) + std::to_string(seed.get_value()) +
                     (context_.is_regression ? " targets" : ""));
  if (dataset_cache_.missing_data_messages.contains(dataset_key))
    throw_collective_error(
        {ErrorInfo::Type::missing_data, dataset_cache_.missing_data_messages[dataset_key]});
  if (const auto entry = dataset_cache_.datasets.find(dataset_key);
      entry != dataset_cache_.datasets.end()) {
    if (!entry->second->data.make_loader)
      entry->second =
          std::make_shared<HashedDataset>(entry->second->make_lazy_copy(dataset_config, context_));
    return entry->second;
  }
  try {
    auto dataset = std::make_shared<HashedDataset>(
        HashedDataset::open(dataset_config, context_, communicator_));
    return dataset_cache_.datasets[dataset_key] = std::move(dataset);
  } catch (const MissingDataError& error) {
    dataset_cache_.missing_data_messages[dataset_key] = error.what();
    throw;
  }
}

SweepPoint SweepPointLoader::open(const SweepPointConfig& config) {
  const Seed seed(config.get_config()["seed"].as_size());
  context_.is_regression = config.get_config()["experiment"].as_string() == "regress";
  const auto dataset = open_dataset(config.get_config()["dataset"], seed);
  SweepPoint sweep_point{dataset, config.candidates};
  communicator_.run_and_sync_errors([&] {
    build_pipelines(sweep_point.candidates, dataset->data.channels);
    for (const HyperparameterCandidate& candidate : sweep_point.candidates)
      sweep_point.caches.emplace_back(cache_directory_, dataset, candidate.pipeline);
  });
  if (const ConfigNode* against = config.get_config().find("against");
      against && !against->is_null()) {
    SweepPointConfig comparison_config = config;
    comparison_config.candidates.front().config.set("dataset", *against);
    comparison_config.candidates.front().config.erase("against");
    sweep_point.comparison = std::make_shared<SweepPoint>(open(comparison_config));
  }
  return sweep_point;
}

}  // namespace ballast
