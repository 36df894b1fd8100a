#include <ballast/measure/packed_item.hpp>
#include <ballast/runner/task_context.hpp>

#include <algorithm>
#include <iterator>

namespace ballast {

class CachedItemSource final : public ItemSource {
 public:
  CachedItemSource(const SweepPoint& sweep_point, const Communicator& communicator)
      : ItemSource({sweep_point.dataset, &sweep_point.dataset->data},
                   compute_contiguous_partition(sweep_point.dataset->get_costs(),
                                                communicator.rank(), communicator.size())),
        sweep_point_(&sweep_point) {}

  /// Takes over the partitions of `previous` that this source's candidates can use.
  void adopt_partitions(CachedItemSource& previous) {
    if (previous.dataset_key_ != dataset_key_) return;
    for (const HyperparameterCandidate& candidate : sweep_point_->candidates)
      partitions_.insert(previous.partitions_.extract(candidate.pipeline->get_shared_phase_key()));
  }

  [[nodiscard]] bool reads(const SweepPoint& sweep_point) const {
    return sweep_point_ == &sweep_point;
  }

  [[nodiscard]] std::vector<Item> load(const Pipeline& pipeline, Range range) const override {
    std::vector<Item> items;
    items.reserve(range.size());
    for (const Range chunk : sweep_point_->dataset->find_overlapping_chunks(range)) {
      std::vector<Item> block = sweep_point_->get_cache(pipeline).load(chunk.clamp_to(range));
      if (estimate_partition_bytes(block) > max_unpacked_bytes)
        parallel_for(block.size(), [&](size_t i) { pack_item(block[i]); });
      std::ranges::move(block, std::back_inserter(items));
    }
    return items;
  }

 private:
  // Decoding takes time at each use of an item, so only a larger partition is packed.
  static constexpr size_t max_unpacked_bytes = size_t{1} << 29;

  [[nodiscard]] size_t estimate_partition_bytes(std::span<const Item> block) const {
    size_t value_count = 0;
    for (const Item& item : block) {
      for (const auto& [name, value] : item.channels) {
        if (const auto* measure = std::get_if<Measure>(&value))
          value_count += measure->coordinates.size() + measure->weights.size();
      }
    }
    return sizeof(double) * value_count / std::max<size_t>(block.size(), 1) *
           get_local_range().size();
  }

  [[nodiscard]] ContentIndex build_content_index(const Communicator& communicator) const override {
    ContentIndex index;
    communicator.run_and_sync_errors(
        [&] { index = sweep_point_->caches.front().read_content_index(); });
    return index;
  }

  const SweepPoint* sweep_point_;
  std::string dataset_key_ = sweep_point_->dataset->key;
};

const ItemSource& TaskContext::get_item_source(const SweepPoint& sweep_point) {
  if (item_source_ && item_source_->reads(sweep_point)) return *item_source_;
  auto source = std::make_shared<CachedItemSource>(sweep_point, communicator);
  if (item_source_) source->adopt_partitions(*item_source_);
  item_source_ = std::move(source);
  return *item_source_;
}

size_t TaskContext::count_resident_points() const {
  return item_source_ ? item_source_->count_resident_points() : 0;
}

}  // namespace ballast
