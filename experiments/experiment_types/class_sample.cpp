#include "experiment_types/class_sample.hpp"

#include <ballast/report/point_sample.hpp>
#include <ballast/statistics/matrix.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_items_per_class = 40;
constexpr size_t max_value_count = 60'000;

struct ClassPartition {
  StringVector class_names;
  std::vector<std::vector<size_t>> item_indices;
};

ClassPartition partition_by_class(const Labels& labels, std::span<const size_t> item_indices) {
  ClassPartition partition{labels.classes};
  partition.class_names.resize(std::min(partition.class_names.size(), max_drawn_class_count));
  partition.item_indices.resize(partition.class_names.size());
  for (const size_t item_index : item_indices) {
    if (labels.get_class_index(item_index) < max_drawn_class_count)
      partition.item_indices[labels.get_class_index(item_index)].push_back(item_index);
  }
  return partition;
}

}  // namespace

DataTree sample_class_points(const DistributedItems& distributed_items, const Labels& labels,
                             std::span<const size_t> item_indices, Seed seed,
                             const std::function<void(size_t, Item&)>& preprocess) {
  const auto [class_names, class_items] = partition_by_class(
      labels.classes.empty() ? labels.split_into_terciles(item_indices) : labels, item_indices);
  const Range local_range =
      compute_global_range(distributed_items.communicator, distributed_items.local_items.size());
  const Channels& channels = distributed_items.channels;
  DataTree result{.arrays = {{"classes", {class_names}}}};
  for (size_t k = 0; k < class_names.size(); ++k) {
    const auto sampled_positions =
        Random(seed.with(k)).sample_indices(max_items_per_class, class_items[k].size());
    std::vector<Measure> samples;
    for (const Channel& channel : channels) samples.push_back({channel.axes.size()});
    distributed_items.communicator.run_and_sync_errors([&] {
      for (const size_t position : sampled_positions) {
        const size_t index = class_items[k][position];
        if (index < local_range.begin || index >= local_range.end) continue;
        const Item* item = distributed_items.local_items[index - local_range.begin];
        Item preprocessed;
        if (preprocess) {
          preprocessed = *std::exchange(item, &preprocessed);
          preprocess(index, preprocessed);
        }
        for (size_t c = 0; c < channels.size(); ++c) {
          const size_t point_count =
              ceil_div(max_value_count, class_names.size() * sampled_positions.size() *
                                            channels.size() * (samples[c].dimension + 1));
          add_sample(samples[c], item->get(channels[c].name), channels[c].kind, point_count,
                     seed.with("points").with(index).with(c));
        }
      }
    });
    for (size_t c = 0; c < channels.size(); ++c) {
      auto& arrays = result.groups[std::to_string(c)].arrays;
      arrays.insert({{"points", {DoubleVector{}, samples[c].dimension}},
                     {"weights", {DoubleVector{}}},
                     {"offsets", {Int64Vector{0}}}});
      auto& weights = std::get<DoubleVector>(arrays["weights"].values);
      for (const double weight : distributed_items.communicator.all_gather(samples[c].weights))
        weights.push_back(divide_as_double(weight, sampled_positions.size()));
      std::get<DoubleVector>(arrays["points"].values)
          .append_range(distributed_items.communicator.all_gather(samples[c].coordinates));
      std::get<Int64Vector>(arrays["offsets"].values).push_back(std::ssize(weights));
    }
  }
  return result;
}

}  // namespace ballast
