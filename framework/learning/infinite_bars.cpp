#include <ballast/core/threads.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/region_sampler.hpp>

#include <algorithm>

namespace ballast {

Measure extract_infinite_births(const Measure& diagram) {
  Measure births{1};
  for (size_t i = 0; i < diagram.size(); ++i) {
    if (diagram.coordinates[2 * i + 1] == infinity && diagram.weights[i] > 0)
      births.add({diagram.coordinates[2 * i]}, diagram.weights[i]);
  }
  if (births.size() > 1) merge_duplicate_points(births);
  return births;
}

std::vector<Measure> sample_infinite_bars(const DistributedItems& items, const Channel& channel) {
  constexpr size_t max_item_count = 1000;
  if (!is_diagram(channel.kind)) return {};
  const DistributedItems subset = select_items(
      items, Random(Seed(0)).sample_indices(
                 max_item_count, items.communicator.all_reduce_sum(items.local_items.size())));
  std::vector<Measure> local_births(subset.local_items.size());
  parallel_for_ranges(local_births.size(), 64, [&](size_t begin, size_t end) {
    Measure buffer;
    for (size_t i = begin; i < end; ++i)
      local_births[i] = extract_infinite_births(subset.local_items[i]->get(channel.name, buffer));
  });
  // Each item is serialised as its size, its births and its weights.
  DoubleVector message;
  for (const Measure& births : local_births) {
    message.push_back(static_cast<double>(births.size()));
    message.append_range(births.coordinates);
    message.append_range(births.weights);
  }
  message = items.communicator.all_gather(message);
  std::vector<Measure> sample;
  for (auto cursor = message.begin(); cursor != message.end();) {
    const auto size = static_cast<std::ptrdiff_t>(*cursor++);
    sample.push_back({1, {cursor, cursor + size}, {cursor + size, cursor + 2 * size}});
    cursor += 2 * size;
  }
  if (std::ranges::adjacent_find(sample, std::not_equal_to()) == sample.end()) sample.clear();
  return sample;
}

std::vector<Region> propose_infinite_bar_regions(const DistributedItems& items,
                                                 Weighting weighting) {
  std::vector<Region> regions;
  for (size_t channel_index = 0; channel_index < items.channels.size(); ++channel_index) {
    DoubleVector births;
    for (const Measure& bars : sample_infinite_bars(items, items.channels[channel_index]))
      births.append_range(bars.coordinates);
    if (births.empty()) continue;
    for (Box& box : make_infinite_bar_boxes(std::move(births)))
      regions.push_back({channel_index, std::move(box), weighting});
  }
  return regions;
}

}  // namespace ballast
