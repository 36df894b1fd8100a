#include <ballast/statistics/splits.hpp>

#include <algorithm>
#include <map>

namespace ballast {
namespace {

struct Group {
  std::vector<size_t> item_indices;
  std::map<size_t, size_t> stratum_counts;
  size_t majority_stratum = 0;
};

std::vector<Group> collect_groups(std::span<const LabelledItem> items) {
  std::map<size_t, size_t> index_by_group;
  std::vector<Group> groups;
  for (const LabelledItem& item : items) {
    const auto [entry, is_new] = index_by_group.try_emplace(item.group, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].item_indices.push_back(item.item_index);
    ++groups[entry->second].stratum_counts[item.stratum];
  }
  for (Group& group : groups) {
    group.majority_stratum = std::ranges::max_element(group.stratum_counts, {}, [](auto& count) {
                               return count.second;
                             })->first;
  }
  return groups;
}

std::map<size_t, std::vector<Group>> shuffle_groups_by_stratum(std::span<const LabelledItem> items,
                                                               Seed seed) {
  std::vector<Group> groups = collect_groups(items);
  Random(seed).shuffle(groups);
  std::map<size_t, std::vector<Group>> strata;
  for (Group& group : groups) strata[group.majority_stratum].push_back(std::move(group));
  return strata;
}

Split make_split(std::vector<size_t> test_indices, std::span<const LabelledItem> items) {
  Split split{.test = std::move(test_indices)};
  std::ranges::sort(split.test);
  for (const LabelledItem& item : items) {
    if (!std::ranges::binary_search(split.test, item.item_index))
      split.train.push_back(item.item_index);
  }
  std::ranges::sort(split.train);
  return split;
}

}  // namespace

std::vector<Split> make_stratified_folds(std::span<const LabelledItem> items, size_t fold_count,
                                         Seed seed) {
  struct Fold {
    std::vector<size_t> item_indices;
    std::map<size_t, size_t> stratum_counts;
  };
  std::vector<Fold> folds(fold_count);
  for (const auto& [stratum, groups] : shuffle_groups_by_stratum(items, seed)) {
    for (const Group& group : groups) {
      // Prefer an empty fold; then the fold with the fewest items in this group's strata; then the
      // smallest.
      const auto compute_assignment_cost = [&](Fold& fold) {
        size_t overlap = 0;
        for (const auto& [item_stratum, count] : group.stratum_counts)
          overlap += count * fold.stratum_counts[item_stratum];
        return std::pair(overlap, fold.item_indices.size());
      };
      Fold& fold = *std::ranges::min_element(folds, {}, compute_assignment_cost);
      fold.item_indices.append_range(group.item_indices);
      for (const auto& [item_stratum, count] : group.stratum_counts)
        fold.stratum_counts[item_stratum] += count;
    }
  }
  std::vector<Split> splits;
  splits.reserve(fold_count);
  for (Fold& fold : folds) splits.push_back(make_split(std::move(fold.item_indices), items));
  return splits;
}

Split make_stratified_holdout(std::span<const LabelledItem> items, double test_fraction,
                              Seed seed) {
  std::vector<size_t> test_indices;
  const auto strata = shuffle_groups_by_stratum(items, seed);
  for (const auto& [stratum, groups] : strata) {
    double remaining_test_size = 0;
    for (const Group& group : groups)
      remaining_test_size += static_cast<double>(group.item_indices.size());
    remaining_test_size *= test_fraction;
    for (size_t g = 0; g + 1 < groups.size(); ++g) {
      const auto size = static_cast<double>(groups[g].item_indices.size());
      if (g > 0 && size > 2 * remaining_test_size) break;
      test_indices.append_range(groups[g].item_indices);
      remaining_test_size -= size;
    }
  }
  // If groups span several strata, every stratum may be the majority stratum of only one group.
  if (test_indices.empty() && strata.size() > 1)
    test_indices = strata.begin()->second.front().item_indices;
  return make_split(std::move(test_indices), items);
}

Split make_leave_one_group_out_split(std::span<const LabelledItem> items, size_t group_index) {
  std::vector<Group> groups = collect_groups(items);
  groups.resize(std::max(groups.size(), group_index + 1));
  return make_split(std::move(groups[group_index].item_indices), items);
}

size_t count_groups(std::span<const LabelledItem> items) { return collect_groups(items).size(); }

std::vector<size_t> count_groups_by_stratum(std::span<const LabelledItem> items) {
  std::vector<size_t> counts;
  for (const Group& group : collect_groups(items)) {
    for (const auto& [stratum, count] : group.stratum_counts) {
      counts.resize(std::max(counts.size(), stratum + 1));
      ++counts[stratum];
    }
  }
  return counts;
}

}  // namespace ballast
