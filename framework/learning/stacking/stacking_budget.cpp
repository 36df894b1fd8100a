#include <ballast/learning/stacking/stacking_budget.hpp>
#include <ballast/measure/local_features.hpp>

#include <algorithm>

namespace ballast {

StackingProblemSize StackingProblemSize::from_training_set(const TrainingSet& training_set) {
  const DistributedItems& items = training_set.items;
  StackingProblemSize size{training_set.size(), training_set.class_count};
  for (const Channel& channel : items.channels) {
    // Random boxes cover a line or a plane densely.
    if (channel.kind != Kind::cloud || channel.axes.size() < 3) continue;
    if (is_pixel_cloud(channel)) continue;  // the search would take most of the time
    size_t point_count = 0;
    for (const Item* item : items.local_items) point_count += item->get_point_count(channel.name);
    size.searchable_point_count =
        std::max(size.searchable_point_count,
                 divide_as_double(items.communicator.all_reduce_sum(point_count), size.item_count));
  }
  return size;
}

StackingBudget choose_stacking_budget(const StackingProblemSize& size) {
  // Boosting beats a forest only with many items, and grows a tree for each class.
  constexpr size_t min_boosted_item_count = 1000;
  constexpr size_t max_boosted_class_count = 6;
  // Only a large item can have a population that is too rare for random boxes.
  constexpr double min_searched_point_count = 1000;
  const bool uses_boosting =
      size.item_count >= min_boosted_item_count && size.class_count <= max_boosted_class_count;
  return {.forest_tree_count = 400,
          .max_boosting_round_count = uses_boosting ? size_t{350} : 0,
          .max_sparse_region_count = 10,
          .uses_search = size.searchable_point_count >= min_searched_point_count,
          .has_two_ridges = size.item_count < min_boosted_item_count};
}

}  // namespace ballast
