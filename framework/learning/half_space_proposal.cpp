#include <ballast/learning/half_space_proposal.hpp>
#include <ballast/regions/half_space_sampler.hpp>
#include <ballast/regions/linear_filter.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

struct SampledResponse {
  size_t family_index;
  double value;
};

DoubleVector compute_mean_point_counts(const DistributedItems& items, size_t item_count) {
  DoubleVector mean_counts;
  for (const Channel& channel : items.channels) {
    size_t local_count = 0;
    for (const Item* item : items.local_items) local_count += item->get_point_count(channel.name);
    mean_counts.push_back(
        divide_as_double(items.communicator.all_reduce_sum(local_count), item_count));
  }
  return mean_counts;
}

// Returns, for each family, the sorted finite responses at random steps in its window of random
// items. Every rank draws all random numbers, and evaluates those of its own items.
std::vector<DoubleVector> sample_responses(const DistributedItems& items, size_t item_count,
                                           std::span<const HalfSpaceFamily> families, Seed seed) {
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  std::vector<SampledResponse> local_responses;
  std::vector<DoubleVector> mean_points(items.local_items.size() * items.channels.size());
  Random random(seed);
  for (size_t f = 0; f < families.size(); ++f) {
    const HalfSpaceFamily& family = families[f];
    for (size_t r = 0; r < family.threshold_count; ++r) {
      const size_t item_index = random.uniform_index(item_count);
      const double position = random.uniform();
      if (item_index < local_range.begin || item_index >= local_range.end) continue;
      const size_t local_index = item_index - local_range.begin;
      const Measure& measure =
          items.local_items[local_index]->get(items.channels[family.channel].name);
      const auto [begin, end] = find_window_steps(family.window, measure.size());
      if (begin == end) continue;
      DoubleVector& mean_point = mean_points[local_index * items.channels.size() + family.channel];
      if (mean_point.empty()) mean_point = compute_mean_point(measure);
      const double value = family.filter->compute_response(
          measure, mean_point,
          begin + static_cast<size_t>(position * static_cast<double>(end - begin)));
      if (std::isfinite(value)) local_responses.push_back({f, value});
    }
  }
  std::vector<DoubleVector> responses(families.size());
  for (size_t f = 0; f < families.size(); ++f) responses[f].reserve(families[f].threshold_count);
  for (const auto [family_index, value] : items.communicator.all_gather(local_responses))
    responses[family_index].push_back(value + 0.0);  // adding 0.0 turns -0 into 0
  for (DoubleVector& values : responses) std::ranges::sort(values);
  return responses;
}

void append_family_regions(const HalfSpaceFamily& family, const DoubleVector& sorted_responses,
                           std::vector<Region>& regions) {
  if (sorted_responses.empty()) return;
  // A threshold is slightly above a response, so that the membership of the points that are tied
  // with that response does not depend on rounding.
  const double range = sorted_responses.back() - sorted_responses.front();
  const double margin = 1e-4 * (range > 1e-6 * family.input_scale ? range : family.input_scale);
  double previous_threshold = -infinity;
  for (const double response : sorted_responses) {
    const double threshold = response + margin;
    if (threshold <= previous_threshold + margin || !std::isfinite(threshold)) continue;
    regions.push_back(
        {family.channel, HalfSpace{family.filter, family.window, threshold}, family.weighting});
    previous_threshold = threshold;
  }
}

}  // namespace

std::vector<Region> propose_half_spaces(const DistributedItems& items,
                                        std::span<const Measure> samples,
                                        const RegionSamplerOptions& options, Seed seed) {
  if (options.half_space_count + options.filter_count == 0) return {};
  const size_t item_count = items.communicator.all_reduce_sum(items.local_items.size());
  const std::vector<HalfSpaceFamily> families = sample_half_space_families(
      items.channels, samples, compute_mean_point_counts(items, item_count), options,
      seed.with("half_spaces"));
  const std::vector<DoubleVector> responses =
      sample_responses(items, item_count, families, seed.with("half_space_thresholds"));
  std::vector<Region> regions;
  regions.reserve(options.half_space_count + options.filter_count);
  for (size_t f = 0; f < families.size(); ++f)
    append_family_regions(families[f], responses[f], regions);
  return regions;
}

}  // namespace ballast
