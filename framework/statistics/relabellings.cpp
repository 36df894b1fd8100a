#include <ballast/core/error.hpp>
#include <ballast/statistics/relabellings.hpp>

#include <algorithm>

namespace ballast {

Relabellings::Relabellings(std::span<const LabelledItem> items, size_t permutation_count, Seed seed,
                           LabelScale scale)
    : size_(permutation_count + 1), seed_(seed) {
  std::map<size_t, size_t> index_by_group;
  double labelling_count = 1;  // A multinomial coefficient, which is an integer after every step.
  for (const LabelledItem& item : items) {
    const auto [group_entry, is_new] =
        index_by_group.try_emplace(item.group, index_by_group.size());
    group_indices_.push_back(group_entry->second);
    if (is_new) {
      group_labels_.push_back(item.stratum);
      group_counts_by_class_.resize(std::max(get_class_count(), item.stratum + 1));
      labelling_count =
          divide_as_double(labelling_count * static_cast<double>(index_by_group.size()),
                           ++group_counts_by_class_[item.stratum]);
    } else if (group_labels_[group_entry->second] != item.stratum) {
      throw InputError(
          "the item at index {} has a different label from the rest of its group; labels are "
          "permuted by group, so each group must have one label",
          item.item_index);
    }
  }
  const size_t empty_count = std::ranges::count(group_counts_by_class_, 0);
  if (get_class_count() < empty_count + 2 || (scale == LabelScale::nominal && empty_count > 0))
    throw InputError(
        "a test requires at least 2 classes, each with at least 1 item; got {} non-empty and {} "
        "empty classes",
        get_class_count() - empty_count, empty_count);
  if (scale == LabelScale::ordinal) {
    for (size_t count_below = 0; const size_t count : group_counts_by_class_) {
      class_ranks_.push_back(divide_as_double(2 * count_below + count, 2 * index_by_group.size()));
      count_below += count;
    }
  }
  is_exhaustive_ = labelling_count <= static_cast<double>(size_);
  if (is_exhaustive_) size_ = static_cast<size_t>(labelling_count);
}

Labelling Relabellings::operator[](size_t index) const {
  Labelling labels = group_labels_;
  if (!is_exhaustive_) {
    if (index > 0) Random(seed_.with(index)).shuffle(labels);
    return expand_to_items(labels);
  }
  // Unranks `index` in lexicographic order: the fraction of the labellings that start with a class
  // equals that class's fraction of the remaining groups.
  std::vector<size_t> remaining_counts = group_counts_by_class_;
  size_t labelling_count = size_;
  for (size_t s = 0; s < labels.size(); ++s) {
    const auto count_starting_with = [&](size_t g) {
      return labelling_count * remaining_counts[g] / (labels.size() - s);
    };
    size_t g = 0;
    for (; index >= count_starting_with(g); ++g) index -= count_starting_with(g);
    labelling_count = count_starting_with(g);
    --remaining_counts[labels[s] = g];
  }
  return expand_to_items(labels);
}

Labelling Relabellings::expand_to_items(const Labelling& group_labels) const {
  Labelling labels(group_indices_.size());
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = group_labels[group_indices_[i]];
  return labels;
}

DoubleVector Relabellings::get_label_ranks(const Labelling& labelling) const {
  DoubleVector label_ranks(labelling.size());
  for (size_t i = 0; i < labelling.size(); ++i) label_ranks[i] = class_ranks_[labelling[i]];
  return label_ranks;
}

}  // namespace ballast
