#include <ballast/core/error.hpp>
#include <ballast/learning/distributed_items.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ballast {

Measure sample_points(const DistributedItems& items, const Channel& channel, size_t max_count,
                      Seed seed) {
  size_t local_point_count = 0;
  for (const Item* item : items.local_items)
    local_point_count += item->get_point_count(channel.name);

  const auto sampled_indices =
      Random(seed).sample_indices(max_count, items.communicator.all_reduce_sum(local_point_count));

  Measure local_sample{channel.axes.size()};
  size_t offset = compute_global_range(items.communicator, local_point_count).begin;
  auto cursor = std::ranges::lower_bound(sampled_indices, offset);
  Measure buffer;
  for (const Item* item : items.local_items) {
    const size_t first = std::exchange(offset, offset + item->get_point_count(channel.name));
    if (cursor == sampled_indices.end() || *cursor >= offset) continue;
    const Measure& measure = item->get(channel.name, buffer);
    for (; cursor != sampled_indices.end() && *cursor < offset; ++cursor) {
      const auto point = measure.get_point(*cursor - first);
      const double weight = measure.weights[*cursor - first];
      if (weight > 0 && std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) {
        local_sample.add(point, weight);
      }
    }
  }
  return {local_sample.dimension, items.communicator.all_gather(local_sample.coordinates),
          items.communicator.all_gather(local_sample.weights)};
}

std::vector<Measure> sample_channels(const DistributedItems& items, size_t max_count, Seed seed) {
  std::vector<Measure> samples;
  for (const Channel& channel : items.channels) {
    samples.push_back(sample_points(items, channel, max_count, seed.with(channel.name)));
  }
  return samples;
}

DistributedItems select_items(const DistributedItems& items, std::span<const size_t> indices) {
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  DistributedItems subset{items.communicator, items.channels};
  for (const size_t i : indices) {
    if (local_range.begin <= i && i < local_range.end)
      subset.local_items.push_back(items.local_items[i - local_range.begin]);
  }
  return subset;
}

DataTree to_tree(const DistributedItems& items) {
  DataTree tree;
  for (const Channel& channel : items.channels) {
    DoubleVector points;
    DoubleVector weights;
    Int64Vector sizes;
    for (const Item* item : items.local_items) {
      const Measure& measure = item->get(channel.name);
      points.append_range(measure.coordinates);
      weights.append_range(measure.weights);
      sizes.push_back(std::ssize(measure.weights));
    }
    auto& arrays = tree.groups[channel.name].arrays;
    arrays["points"] = {items.communicator.all_gather(points), channel.axes.size()};
    arrays["weights"] = {items.communicator.all_gather(weights)};
    arrays["sizes"] = {items.communicator.all_gather(sizes)};
  }
  return tree;
}

std::vector<Item> deserialise_items(const DataTree& tree, const Channels& channels) {
  std::vector<Item> items(tree.get_group(channels.front().name).get_int64s("sizes").size());
  for (const Channel& channel : channels) {
    const DataTree& group = tree.get_group(channel.name);
    const size_t dimension = channel.axes.size();
    const DoubleVector& weights = group.get_doubles("weights");
    const DoubleVector& points = group.get_doubles("points", weights.size() * dimension);
    const auto sizes = group.get_indices("sizes", items.size(), weights.size() + 1);
    for (size_t i = 0, offset = 0; i < items.size(); offset += sizes[i++]) {
      const size_t end = offset + sizes[i];
      if (end > weights.size())
        throw InputError(
            "corrupt model: the item sizes require at least {} points, but {} are stored", end,
            weights.size());
      items[i].set(channel.name,
                   Measure{dimension,
                           {points.data() + offset * dimension, points.data() + end * dimension},
                           {weights.data() + offset, weights.data() + end}});
    }
  }
  return items;
}

// Each measure is serialised as its size, its coordinates and its weights.
std::vector<Item> fetch_items(const DistributedItems& items, Range requested_range) {
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  const auto requested_ranges = items.communicator.all_gather(std::vector{requested_range});
  const DoubleVector received =
      exchange_values(items.communicator, [&](size_t rank, DoubleVector& values) {
        const Range overlap = requested_ranges[rank].clamp_to(local_range);
        for (size_t i = overlap.begin; i < overlap.end; ++i) {
          for (const Channel& channel : items.channels) {
            const Measure& measure = items.local_items[i - local_range.begin]->get(channel.name);
            values.push_back(static_cast<double>(measure.size()));
            values.append_range(measure.coordinates);
            values.append_range(measure.weights);
          }
        }
      });
  std::vector<Item> fetched(requested_range.size());
  const double* cursor = received.data();
  for (Item& item : fetched) {
    for (const Channel& channel : items.channels) {
      const auto size = static_cast<size_t>(*cursor);
      const double* const points = cursor + 1;
      const double* const weights = points + size * channel.axes.size();
      cursor = weights + size;
      item.set(channel.name, Measure{channel.axes.size(), {points, weights}, {weights, cursor}});
    }
  }
  return fetched;
}

}  // namespace ballast
