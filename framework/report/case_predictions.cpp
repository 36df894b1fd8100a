#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/case_predictions.hpp>
#include <ballast/statistics/content_index.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Returns the class index of each of `labels` or, without `classes`, its value; NaN if it has none.
DoubleVector parse_targets(const StringVector& labels, const StringVector& classes) {
  std::map<std::string, double> class_indices;
  for (size_t k = 0; k < classes.size(); ++k) class_indices[classes[k]] = static_cast<double>(k);
  DoubleVector targets;
  for (const std::string& label : labels) {
    const auto found = class_indices.find(label);
    targets.push_back(classes.empty()                ? parse_double(label).value_or(not_a_number)
                      : found != class_indices.end() ? found->second
                                                     : not_a_number);
  }
  return targets;
}

std::vector<size_t> read_group_ids(const hdf5::Group& items, size_t item_count) {
  const StringVector names = read_arrays(items, {"group"}).get_strings("group");
  std::vector<LabelledItem> grouped_items;
  std::map<std::string, size_t> first_items;
  for (size_t i = 0; i < item_count; ++i) {
    grouped_items.push_back(
        {i, 0, names.at(i).empty() ? i : first_items.try_emplace(names[i], i).first->second});
  }
  if (items.contains("first_copy")) {
    grouped_items = merge_duplicate_groups(
        grouped_items,
        read_arrays(items, {"first_copy"}).get_indices("first_copy", item_count, item_count));
  }
  std::vector<size_t> groups(item_count);
  for (const LabelledItem& item : grouped_items) groups[item.item_index] = item.group;
  return groups;
}

void append_fold(RepeatPredictions& repeat, const hdf5::Group& task,
                 const CasePredictions& held_out) {
  const DataTree fold = read_arrays(task, {"test_items", "predictions"});
  const size_t count = fold.arrays.at("predictions").size();
  if (count == 0) return;
  const DoubleVector values =
      held_out.classes.empty() ? fold.get_doubles("predictions")
                               : parse_targets(fold.get_strings("predictions"), held_out.classes);
  const auto items = fold.get_indices("test_items", count, held_out.targets.size());
  FoldPredictions& predictions = repeat.predictions;
  for (size_t i = 0; i < count; ++i) {
    if (!held_out.classes.empty() && std::isnan(held_out.targets[items[i]] + values[i]))
      throw InputError("{}: the label or the prediction of item {} is not one of 'classes'",
                       task.format_path("predictions"), items[i]);
    predictions.y_true.push_back(held_out.targets[items[i]]);
  }
  repeat.items.append_range(items);
  predictions.y_pred.append_range(values);
  predictions.y_baseline.resize(repeat.items.size());
  if (!held_out.classes.empty()) {
    predictions.scores.append_range(
        read_arrays(task, {"scores"}).get_doubles("scores", count * held_out.classes.size()));
  }
}

}  // namespace

CasePredictions CasePredictions::read(const CaseResults& results) {
  constexpr size_t max_repeat_count = 10;
  constexpr size_t max_task_count = 100;  // exceeded to complete a repeat
  CasePredictions held_out;
  const hdf5::Group group = results.get_group();
  if (group.contains("classes"))
    held_out.classes = read_arrays(group, {"classes"}).get_strings("classes");
  if (const auto found = std::ranges::find(held_out.classes, results.positive_class);
      found != held_out.classes.end())
    held_out.positive_class = found - held_out.classes.begin();
  const DataTree items = read_arrays(group.open_group("items"), {"id", "label"});
  held_out.ids = items.get_strings("id");
  held_out.targets = parse_targets(items.get_strings("label"), held_out.classes);
  held_out.groups = read_group_ids(group.open_group("items"), held_out.targets.size());
  held_out.fold_count = std::max<size_t>(std::ranges::count(results.scores.at("repeat"), 0), 1);
  for (size_t t = 0; t < results.get_task_count(); ++t) {
    if (t % held_out.fold_count == 0) {
      if (t >= max_task_count || held_out.repeats.size() == max_repeat_count) break;
      held_out.repeats.emplace_back();
    }
    append_fold(held_out.repeats.back(), results.get_task(t), held_out);
  }
  return held_out;
}

}  // namespace ballast
