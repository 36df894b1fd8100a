#include "experiment_types/region_sample.hpp"

#include <ballast/estimators/model_rules.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/point_sample.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_sampled_region_count = 5;
constexpr size_t max_viewed_axis_count = 6;
constexpr size_t max_points_per_stratum = 4000;  // of one region, over all its views and classes

// The points of each class on one or two axes of a region.
struct RegionView {
  size_t region_index = 0;
  std::vector<size_t> axes;
  size_t max_point_count = 0;  // per stratum, over all classes
  std::vector<Measure> class_points;
};

// Returns both axes of a planar channel. Otherwise, returns the bounded axes in pairs, starting
// with those that exclude most of `points`.
std::vector<std::vector<size_t>> choose_view_axes(const Region& region, const Measure& points) {
  if (!is_drawable(region)) return {};
  std::vector<size_t> axes = make_iota(points.dimension);
  std::erase_if(axes, [&](size_t axis) {
    const Interval side = project_region(region, axis);
    return side.low == infinity || (points.dimension > 2 && !side.is_bounded());
  });
  if (axes.empty()) return {};
  if (axes.size() <= 2) return {axes};
  DoubleVector exclusions(points.dimension);
  for (const size_t axis : axes) exclusions[axis] = compute_exclusion(region, points, axis);
  std::ranges::stable_sort(axes, std::greater(), [&](size_t axis) { return exclusions[axis]; });
  axes.resize(std::min(axes.size(), max_viewed_axis_count));
  std::vector<std::vector<size_t>> pairs;
  for (size_t i = 0; i < axes.size(); i += 2) {
    const size_t other_axis = axes[(i + 1) % axes.size()];
    pairs.push_back({std::min(axes[i], other_axis), std::max(axes[i], other_axis)});
  }
  return pairs;
}

// Returns up to `max_count` of the sorted `indices`, in increasing order.
std::vector<size_t> sample_items(std::span<const size_t> indices, size_t max_count, Seed seed) {
  std::vector<size_t> sampled;
  for (const size_t position : Random(seed).sample_indices(max_count, indices.size()))
    sampled.push_back(indices[position]);
  std::ranges::sort(sampled);
  return sampled;
}

// Returns the training items whose points are sampled, by class; in regression, by tercile.
std::vector<std::vector<size_t>> sample_class_items(const Labels& labels,
                                                    std::span<const size_t> training_items,
                                                    Seed seed) {
  const Labels classes =
      labels.classes.empty() ? labels.split_into_terciles(training_items) : labels;
  std::vector<std::vector<size_t>> class_items(
      std::min(classes.classes.size(), max_drawn_class_count));
  for (const size_t index : training_items) {
    if (classes.get_class_index(index) < class_items.size())
      class_items[classes.get_class_index(index)].push_back(index);
  }
  for (size_t k = 0; k < class_items.size(); ++k)
    class_items[k] = sample_items(class_items[k], 160 / class_items.size(), seed.with(k));
  return class_items;
}

// Concatenates the class samples of all ranks into a ragged array.
DataTree gather_view(const Communicator& communicator, const RegionView& view) {
  DoubleVector coordinates;
  DoubleVector weights;
  Int64Vector offsets{0};
  for (const Measure& points : view.class_points) {
    coordinates.append_range(communicator.all_gather(points.coordinates));
    weights.append_range(communicator.all_gather(points.weights));
    offsets.push_back(std::ssize(weights));
  }
  return {.arrays = {{"axis_indices", make_int64_array(view.axes)},
                     {"points", {std::move(coordinates), view.axes.size()}},
                     {"weights", {std::move(weights)}},
                     {"offsets", {std::move(offsets)}}}};
}

}  // namespace

DataTree sample_regions(const DistributedItems& items, const Labels& labels, const FoldResult& fold,
                        const DataTree& class_sample, Seed seed,
                        const std::function<void(size_t, Item&)>& preprocess) {
  const std::vector<RuleFormatter> formatters = make_rule_formatters(fold.model);
  std::vector<Region> regions;
  for (const Rule& rule : list_top_rules(fold.model, max_sampled_region_count))
    regions.push_back(to_model_region(rule.printed.region, formatters[rule.region.channel], 1));
  if (regions.empty()) return {};
  const auto class_items = sample_class_items(labels, fold.split.train, seed.with("classes"));
  std::vector<RegionView> views;
  for (size_t r = 0; r < regions.size(); ++r) {
    const DataTree& sample = class_sample.get_group(std::to_string(regions[r].channel));
    const auto view_axes =
        choose_view_axes(regions[r], {items.channels[regions[r].channel].axes.size(),
                                      sample.get_doubles("points"), sample.get_doubles("weights")});
    for (const std::vector<size_t>& axes : view_axes) {
      views.push_back({r, axes, max_points_per_stratum / view_axes.size(),
                       std::vector(class_items.size(), Measure{axes.size()})});
    }
  }
  // Fitted stages run again on each item, so fewer items are affordable with them.
  const size_t max_item_count = preprocess ? 250 : 1000;
  std::vector<size_t> mass_items = sample_items(fold.split.train, max_item_count, seed.with(0));
  mass_items.append_range(sample_items(fold.split.test, max_item_count, seed.with(1)));
  std::ranges::sort(mass_items);

  const MassEvaluator evaluator(get_region_predictor(fold.model).get_space(), regions);
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  DoubleVector masses;
  items.communicator.run_and_sync_errors([&] {
    for (size_t index = local_range.begin; index < local_range.end; ++index) {
      const auto has_item = [&](const auto& list) {
        return std::ranges::binary_search(list, index);
      };
      const size_t k = std::ranges::find_if(class_items, has_item) - class_items.begin();
      if (k == class_items.size() && !has_item(mass_items)) continue;
      const Item* item = items.local_items[index - local_range.begin];
      Item preprocessed;
      if (preprocess) {
        preprocessed = *std::exchange(item, &preprocessed);
        preprocess(index, preprocessed);
      }
      if (has_item(mass_items)) masses.append_range(evaluator.evaluate(*item));
      for (size_t v = 0; v < views.size() && k < class_items.size(); ++v) {
        const Region& region = regions[views[v].region_index];
        const Channel& channel = items.channels[region.channel];
        Measure points = sample_near_region(
            item->get(channel.name), channel.kind, region, views[v].axes,
            ceil_div(views[v].max_point_count, class_items.size() * class_items[k].size()),
            seed.with("points").with(index).with(v));
        for (double& weight : points.weights) weight /= static_cast<double>(class_items[k].size());
        append_points(views[v].class_points[k], points);
      }
    }
  });
  DataTree result{.arrays = {{"items", make_int64_array(mass_items)},
                             {"masses", {items.communicator.all_gather(masses), regions.size()}}},
                  .groups = {{"regions", to_tree(regions)}}};
  for (const RegionView& view : views) {
    auto& region_views = result.groups[std::to_string(view.region_index)].groups;
    region_views.emplace(std::to_string(region_views.size()),
                         gather_view(items.communicator, view));
  }
  return result;
}

}  // namespace ballast
