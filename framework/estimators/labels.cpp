#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/labels.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr size_t max_class_count = 1000;

StringVector list_sorted_classes(std::span<const ItemMetadata> items) {
  std::set<std::string> distinct_labels;
  for (const ItemMetadata& item : items) distinct_labels.insert(item.label);
  return sort_class_labels({distinct_labels.begin(), distinct_labels.end()});
}

std::vector<LabelledItem> collect_labelled_items(std::span<const ItemMetadata> items) {
  std::map<std::string, size_t> first_index_by_group;
  std::vector<LabelledItem> labelled_items;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].label.empty()) continue;
    const std::string& group = items[i].group;
    labelled_items.push_back(
        {i, 0, group.empty() ? i : first_index_by_group.try_emplace(group, i).first->second});
  }
  if (labelled_items.empty()) throw InputError("none of the {} items has a label", items.size());
  return labelled_items;
}

struct NumericLabels {
  DoubleVector distinct_values;  // increasing; empty unless every label is a finite number
  size_t unit_count = 0;         // groups and ungrouped items, counted once per label

  [[nodiscard]] bool are_mostly_distinct() const {
    constexpr size_t min_value_count = 5;
    return distinct_values.size() >= min_value_count && 2 * distinct_values.size() > unit_count;
  }
};

NumericLabels parse_numeric_labels(std::span<const ItemMetadata> items) {
  std::set<double> values;
  std::set<std::pair<double, std::string_view>> groups;
  size_t unit_count = 0;
  for (const ItemMetadata& item : items) {
    if (item.label.empty()) continue;
    const double value = parse_double(item.label).value_or(not_a_number);
    if (!std::isfinite(value)) return {};
    values.insert(value);
    if (item.group.empty() || groups.emplace(value, item.group).second) ++unit_count;
  }
  return {{values.begin(), values.end()}, unit_count};
}

}  // namespace

bool has_continuous_labels(std::span<const ItemMetadata> items) {
  constexpr size_t max_level_count = 10;
  const NumericLabels labels = parse_numeric_labels(items);
  const DoubleVector& values = labels.distinct_values;
  if (labels.are_mostly_distinct()) return true;
  if (values.size() <= max_level_count) return false;
  const auto has_gap = [](double a, double b) { return b != a + 1; };
  return (values[0] != 0 && values[0] != 1) ||
         std::ranges::adjacent_find(values, has_gap) != values.end();
}

Labels Labels::from_class_labels(std::span<const ItemMetadata> items) {
  Labels labels{list_sorted_classes(items), DoubleVector(items.size(), not_a_number),
                collect_labelled_items(items)};
  if (labels.classes.size() == 1) {
    throw InputError("all labelled items are of one class, '{}'; at least two are required",
                     labels.classes[0]);
  }
  if (labels.classes.size() > max_class_count) {
    throw InputError(
        "the labels form {} classes, above the maximum of {}; check the label column, or use "
        "'experiment: regress'",
        labels.classes.size(), max_class_count);
  }
  for (LabelledItem& labelled_item : labels.labelled_items) {
    labelled_item.stratum =
        std::ranges::find(labels.classes, items[labelled_item.item_index].label) -
        labels.classes.begin();
    labels.targets[labelled_item.item_index] = static_cast<double>(labelled_item.stratum);
  }
  return labels;
}

Labels Labels::from_numeric_labels(std::span<const ItemMetadata> items) {
  Labels labels{{}, DoubleVector(items.size(), not_a_number), collect_labelled_items(items)};
  for (const LabelledItem& labelled_item : labels.labelled_items) {
    const ItemMetadata& item = items[labelled_item.item_index];
    const double value = labels.targets[labelled_item.item_index] =
        parse_double(item.label).value_or(not_a_number);
    if (!std::isfinite(value)) {
      throw InputError(
          "item '{}' has the label '{}', but regression requires finite numbers; use 'experiment: "
          "classify' for classes",
          item.id, item.label);
    }
  }
  return labels;
}

Labels Labels::make_for_classification(std::span<const ItemMetadata> items) {
  Labels labels = from_class_labels(items);
  if (const NumericLabels numeric = parse_numeric_labels(items); numeric.are_mostly_distinct()) {
    throw InputError(
        "the labels of {} items are {} distinct numbers, too many to be classes; use 'experiment: "
        "regress'",
        labels.labelled_items.size(), numeric.distinct_values.size());
  }
  return labels;
}

Labels Labels::make_for_permutation_test(std::span<const ItemMetadata> items, bool is_numeric) {
  Labels labels = is_numeric ? from_numeric_labels(items) : from_class_labels(items);
  if (is_numeric) {
    const DoubleVector values = parse_numeric_labels(items).distinct_values;
    if (values.size() < 2)
      throw InputError("all labels are {}; a test requires two distinct values", values.at(0));
    for (LabelledItem& labelled_item : labels.labelled_items) {
      labelled_item.stratum =
          std::ranges::lower_bound(values, labels.targets[labelled_item.item_index]) -
          values.begin();
    }
  }
  return labels;
}

Labels Labels::select_subset(std::span<const LabelledItem> selected) const {
  Labels labels{classes};
  for (const LabelledItem& labelled_item : selected) {
    labels.labelled_items.push_back(
        {labels.labelled_items.size(), labelled_item.stratum, labelled_item.group});
    labels.targets.push_back(targets[labelled_item.item_index]);
  }
  for (size_t k = 0; k < classes.size(); ++k) {
    if (std::ranges::contains(selected, k, &LabelledItem::stratum)) continue;
    throw InputError(
        "class '{}' has no item left to test: each is empty, lacks a covariate or a batch, or is a "
        "duplicate of an item of another class",
        classes[k]);
  }
  return labels;
}

Labels Labels::split_into_terciles(std::span<const size_t> item_indices) const {
  Labels labels{
      {}, DoubleVector(targets.size(), not_a_number), filter_labelled_items(item_indices)};
  std::vector<size_t> order(item_indices.begin(), item_indices.end());
  std::ranges::stable_sort(order, {}, [&](size_t item_index) { return targets[item_index]; });
  const size_t tercile_count = std::min<size_t>(3, order.size());
  for (size_t tercile = 0; tercile < tercile_count; ++tercile) {
    const size_t begin = tercile * order.size() / tercile_count;
    const size_t end = (tercile + 1) * order.size() / tercile_count;
    labels.classes.push_back(
        fmt::format("values {:.4g} to {:.4g}", targets[order[begin]], targets[order[end - 1]]));
    // Tied targets can give two terciles the same range.
    if (std::ranges::count(labels.classes, labels.classes.back()) > 1)
      labels.classes.back() += fmt::format(" (tercile {})", tercile + 1);
    for (size_t i = begin; i < end; ++i) labels.targets[order[i]] = static_cast<double>(tercile);
  }
  for (LabelledItem& labelled_item : labels.labelled_items)
    labelled_item.stratum = labels.get_class_index(labelled_item.item_index);
  return labels;
}

DoubleVector Labels::get_targets(std::span<const size_t> item_indices) const {
  DoubleVector values(item_indices.size());
  std::ranges::transform(item_indices, values.begin(),
                         [&](size_t item_index) { return targets[item_index]; });
  return values;
}

std::vector<size_t> Labels::list_labelled_indices() const {
  std::vector<size_t> item_indices(labelled_items.size());
  std::ranges::transform(labelled_items, item_indices.begin(), &LabelledItem::item_index);
  return item_indices;
}

std::vector<LabelledItem> Labels::filter_labelled_items(
    std::span<const size_t> item_indices) const {
  std::vector<LabelledItem> filtered;
  std::ranges::copy_if(labelled_items, std::back_inserter(filtered),
                       [&](const LabelledItem& labelled_item) {
                         return std::ranges::binary_search(item_indices, labelled_item.item_index);
                       });
  return filtered;
}

std::vector<size_t> Labels::count_by_class(std::span<const size_t> item_indices) const {
  std::vector<size_t> sizes(classes.size());
  for (const size_t item_index : item_indices) ++sizes[get_class_index(item_index)];
  return sizes;
}

std::string Labels::describe() const {
  std::string text = fmt::format("{} items", labelled_items.size());
  if (!classes.empty()) text += fmt::format(" in {} classes", classes.size());
  const size_t unlabelled_count = targets.size() - labelled_items.size();
  if (unlabelled_count > 0) text += fmt::format("; {} unlabelled excluded", unlabelled_count);
  return text;
}

StringVector sort_class_labels(StringVector labels) {
  std::erase(labels, "");
  std::ranges::sort(labels);
  const auto parse_label = [](const std::string& label) {
    return parse_double(label).value_or(not_a_number);
  };
  if (std::ranges::none_of(
          labels, [&](const std::string& label) { return std::isnan(parse_label(label)); }))
    std::ranges::stable_sort(labels, {}, parse_label);
  return labels;
}

}  // namespace ballast
