#include <ballast/estimators/item_source.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/packed_item.hpp>

#include <algorithm>

namespace ballast {
namespace {

std::vector<size_t> list_indices(Range range) {
  std::vector<size_t> indices = make_iota(range.size());
  for (size_t& index : indices) index += range.begin;
  return indices;
}

}  // namespace

std::span<const size_t> ItemSource::select_local_indices(std::span<const size_t> indices) const {
  return {std::ranges::lower_bound(indices, local_range_.begin),
          std::ranges::lower_bound(indices, local_range_.end)};
}

std::vector<Item> ItemSource::load(const Pipeline& pipeline, Range range) const {
  if (range.size() == 0) return {};
  const ItemLoader load_item = dataset_->make_loader(list_indices(range));
  std::vector<Item> items(range.size());
  parallel_for(items.size(), [&](size_t i) {
    throw_if_stop_requested();
    items[i] = load_item(range.begin + i);
    pipeline.run_unfitted(items[i], dataset_->items[range.begin + i].id);
  });
  return items;
}

const LocalPartition& ItemSource::get_partition(const Communicator& communicator,
                                                const Pipeline& pipeline,
                                                const ProgressCallback& on_progress) const {
  const std::string key = pipeline.get_shared_phase_key();
  if (const auto entry = partitions_.find(key); entry != partitions_.end()) return entry->second;
  LocalPartition partition{local_range_};
  run_in_batches(
      communicator, local_range_.size(),
      [&](Range batch) {
        std::ranges::move(
            load(pipeline, {local_range_.begin + batch.begin, local_range_.begin + batch.end}),
            std::back_inserter(partition.items));
      },
      on_progress);
  // A cache stores only the channels.
  for (size_t i = 0; i < partition.items.size(); ++i)
    partition.items[i].covariates = dataset_->items[local_range_.begin + i].covariates;
  return partitions_[key] = std::move(partition);
}

const ContentIndex& ItemSource::get_content_index(const Communicator& communicator) const {
  if (!content_index_) content_index_ = build_content_index(communicator);
  return *content_index_;
}

ContentIndex ItemSource::build_content_index(const Communicator& communicator) const {
  std::vector<Int64Vector> signatures(local_range_.size());
  for_each_raw_item(communicator, list_indices(local_range_), [&](size_t i, const Item& item) {
    signatures[i] = compute_item_signature(item, dataset_->channels);
    if (!content_hashes_.empty()) set_duplicate_hash(signatures[i], content_hashes_.at(i));
  });
  Int64Vector joined_signatures;
  for (const Int64Vector& signature : signatures) joined_signatures.append_range(signature);
  return ContentIndex::build(communicator.all_gather(joined_signatures), dataset_->channels);
}

FittedItems ItemSource::fit_stages(const Communicator& communicator, const Pipeline& pipeline,
                                   std::span<const size_t> indices, Seed seed) const {
  const LocalPartition& partition = get_partition(communicator, pipeline);
  FittedItems fitted{{communicator, pipeline.get_output_channels()}};
  if (!pipeline.has_fitted_phase()) {
    for (const size_t index : select_local_indices(indices))
      fitted.items.local_items.push_back(&partition[index]);
    return fitted;
  }
  fitted.owned_items = std::make_unique<std::vector<Item>>();
  StringVector ids;
  for (const size_t index : select_local_indices(indices)) {
    fitted.owned_items->push_back(partition[index]);
    ids.push_back(dataset_->items[index].id);
  }
  fitted.pipeline_state = pipeline.fit(communicator, *fitted.owned_items, ids, seed.with("stages"));
  for (const Item& item : *fitted.owned_items) fitted.items.local_items.push_back(&item);
  return fitted;
}

FittedItems ItemSource::fit_model_input(const Communicator& communicator, const Pipeline& pipeline,
                                        std::span<const size_t> indices, Seed seed) const {
  FittedItems fitted = fit_stages(communicator, pipeline, indices, seed);
  if (!has_covariates(dataset_->items)) return fitted;
  communicator.run_and_sync_errors([&] {
    fitted.pipeline_state.groups[covariate_state_name] =
        fit_covariate_encoding(dataset_->items, indices);
    fitted.items.channels = append_covariate_channels(fitted.items.channels, fitted.pipeline_state);
    if (!fitted.owned_items) {
      fitted.owned_items = std::make_unique<std::vector<Item>>();
      for (const Item* item : fitted.items.local_items) fitted.owned_items->push_back(*item);
    }
    for (size_t i = 0; const size_t index : select_local_indices(indices)) {
      Item& item = (*fitted.owned_items)[i];
      set_covariate_channels(item, dataset_->items[index].id, fitted.pipeline_state);
      fitted.items.local_items[i++] = &item;
    }
  });
  return fitted;
}

void ItemSource::for_each_raw_item(const Communicator& communicator,
                                   std::span<const size_t> local_indices,
                                   const std::function<void(size_t, Item&)>& callback,
                                   const ProgressCallback& on_progress) const {
  ItemLoader load_item;
  communicator.run_and_sync_errors([&] {
    if (!local_indices.empty()) load_item = dataset_->make_loader(local_indices);
  });
  run_with_progress(
      communicator, local_indices.size(),
      [&](size_t position) {
        Item item = load_item(local_indices[position]);
        callback(position, item);
      },
      on_progress);
}

size_t ItemSource::count_resident_points() const {
  size_t point_count = 0;
  for (const auto& [key, partition] : partitions_) {
    for (const Item& item : partition.items) {
      if (item.packed) point_count += item.packed->get_total_point_count();
      for (const auto& [name, value] : item.channels) {
        if (const auto* measure = std::get_if<Measure>(&value)) point_count += measure->size();
      }
    }
  }
  return point_count;
}

}  // namespace ballast
