#include <ballast/estimators/evaluation.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

// Throws an InputError unless each class has at least `min_count` groups in `labelled_items`.
void require_groups_per_class(size_t min_count, const Labels& labels,
                              std::span<const LabelledItem> labelled_items,
                              const ConfigNode& option, std::string_view qualifier,
                              std::string_view hint) {
  const auto group_counts = count_groups_by_stratum(labelled_items);
  const size_t rarest_stratum = std::ranges::min_element(group_counts) - group_counts.begin();
  if (group_counts[rarest_stratum] >= min_count) return;
  const size_t item_count =
      std::ranges::count(labelled_items, rarest_stratum, &LabelledItem::stratum);
  const std::string size_description =
      group_counts[rarest_stratum] == item_count
          ? fmt::format("{} item{}", item_count, item_count == 1 ? "" : "s")
          : fmt::format("{} group{} ({} items)", group_counts[rarest_stratum],
                        group_counts[rarest_stratum] == 1 ? "" : "s", item_count);
  option.throw_error(fmt::format("{} has only {}{}, but this split requires {}; {}",
                                 labels.classes.empty()
                                     ? "the data"
                                     : fmt::format("class '{}'", labels.classes[rarest_stratum]),
                                 size_description, qualifier, min_count, hint));
}

// Every split requires one training group and one test group of each class.
void require_two_groups_per_class(const Labels& labels, const ConfigNode& option) {
  require_groups_per_class(
      2, labels, labels.labelled_items, option, "",
      labels.classes.empty()
          ? "add data"
          : "exclude the class or, if the labels are continuous values, set 'experiment: regress'");
}

std::vector<LabelledItem> group_duplicates(const Labels& labels, const ContentIndex& index,
                                           const ConfigNode& option) {
  std::vector<LabelledItem> labelled_items =
      merge_duplicate_groups(labels.labelled_items, index.first_occurrences);
  require_groups_per_class(2, labels, labelled_items, option, " once identical items are grouped",
                           "add distinct items");
  return labelled_items;
}

Evaluation make_leave_one_out(const ConfigNode& options, const Labels& labels,
                              std::span<const ItemMetadata> /*items*/) {
  require_two_groups_per_class(labels, options);
  return {options["repeats"].as_size(), count_groups(labels.labelled_items), 1,
          [&labels, options](Seed /*seed*/, size_t fold, const ContentIndex& index) {
            return make_leave_one_group_out_split(group_duplicates(labels, index, options), fold);
          }};
}

Evaluation make_cross_validation(const ConfigNode& options, const Labels& labels,
                                 std::span<const ItemMetadata> items) {
  const size_t fold_count = options["folds"].as_size();
  // One fold per group is leave-one-out, regardless of the class sizes.
  if (fold_count == count_groups(labels.labelled_items))
    return make_leave_one_out(options, labels, items);
  require_two_groups_per_class(labels, options);
  require_groups_per_class(fold_count, labels, labels.labelled_items, options["folds"], "",
                           "lower 'folds' in 'evaluation', or use 'evaluation: leave_one_out'");
  return {options["repeats"].as_size(), fold_count, 1 - divide_as_double(1, fold_count),
          [&labels, options, fold_count](Seed seed, size_t fold, const ContentIndex& index) {
            return make_stratified_folds(group_duplicates(labels, index, options), fold_count, seed)
                .at(fold);
          }};
}

Evaluation make_holdout(const ConfigNode& options, const Labels& labels,
                        std::span<const ItemMetadata> /*items*/) {
  require_two_groups_per_class(labels, options);
  return {options["repeats"].as_size(), 1, 1 - options["test_fraction"].as_double(),
          [&labels, options](Seed seed, size_t /*fold*/, const ContentIndex& index) {
            return make_stratified_holdout(group_duplicates(labels, index, options),
                                           options["test_fraction"].as_double(), seed);
          }};
}

void require_training_items(const Split& split, const Labels& labels, const ConfigNode& options,
                            std::string_view qualifier) {
  if (split.train.empty())
    options.throw_error(fmt::format("the given split has no labelled training item{}", qualifier));
  if (labels.classes.empty()) return;
  const auto class_sizes = labels.count_by_class(split.train);
  if (const auto empty_class = std::ranges::find(class_sizes, 0);
      empty_class != class_sizes.end()) {
    options.throw_error(fmt::format("class '{}' has no training item in the given split{}",
                                    labels.classes[empty_class - class_sizes.begin()], qualifier));
  }
}

// Removes from the training set the duplicates of test items. The test set is unchanged, so that
// scores remain comparable with published ones.
Split remove_test_duplicates(Split split, const ContentIndex& index) {
  std::vector<bool> is_in_test_set(index.first_occurrences.size());
  for (const size_t item : split.test) is_in_test_set[index.first_occurrences[item]] = true;
  std::erase_if(split.train,
                [&](size_t item) -> bool { return is_in_test_set[index.first_occurrences[item]]; });
  return split;
}

Evaluation make_given_split(const ConfigNode& options, const Labels& labels,
                            std::span<const ItemMetadata> items) {
  Split split;
  for (const LabelledItem& labelled_item : labels.labelled_items) {
    const ItemMetadata& item = items[labelled_item.item_index];
    if (item.split == SplitAssignment::none) {
      options.throw_error(
          fmt::format("item '{}' is marked neither train nor test; add a 'split' column to the "
                      "dataset, or use holdout or cross_validation",
                      item.id));
    }
    if (item.split != items[labelled_item.group].split) {
      options.throw_error(
          fmt::format("group '{}' is in both the training and the test set of the given split "
                      "(items '{}' and '{}')",
                      item.group, items[labelled_item.group].id, item.id));
    }
    (item.split == SplitAssignment::train ? split.train : split.test)
        .push_back(labelled_item.item_index);
  }
  if (split.test.empty()) options.throw_error("the given split has no labelled test item");
  require_training_items(split, labels, options, "");
  return {options["repeats"].as_size(), 1,
          divide_as_double(split.train.size(), labels.labelled_items.size()),
          [&labels, options, split](Seed /*seed*/, size_t /*fold*/, const ContentIndex& index) {
            Split disjoint_split = remove_test_duplicates(split, index);
            require_training_items(disjoint_split, labels, options,
                                   " that is not a duplicate of a test item");
            return disjoint_split;
          }};
}

// A model is not trained on a subject or a duplicate of its test items, even from another batch.
Split make_batch_split(const Labels& labels, std::span<const ItemMetadata> items,
                       const std::string& batch, const ContentIndex& index) {
  const std::vector<LabelledItem> grouped_items =
      merge_duplicate_groups(labels.labelled_items, index.first_occurrences);
  Split split;
  std::set<size_t> test_groups;
  for (const LabelledItem& item : grouped_items) {
    if (items[item.item_index].batch != batch) continue;
    split.test.push_back(item.item_index);
    test_groups.insert(item.group);
  }
  for (const LabelledItem& item : grouped_items) {
    if (!test_groups.contains(item.group)) split.train.push_back(item.item_index);
  }
  return split;
}

Evaluation make_leave_one_batch_out(const ConfigNode& options, const Labels& labels,
                                    std::span<const ItemMetadata> items) {
  std::set<std::string> names;
  for (const LabelledItem& labelled_item : labels.labelled_items) {
    const ItemMetadata& item = items[labelled_item.item_index];
    if (item.batch.empty()) {
      options.throw_error(
          fmt::format("item '{}' has no batch; set `batch` in the dataset to a column with a value "
                      "for each item, or use cross_validation",
                      item.id));
    }
    names.insert(item.batch);
  }
  if (names.size() < 2)
    options.throw_error(
        fmt::format("all items are in the batch '{}'; use cross_validation", *names.begin()));
  const auto make_split = [&labels, options, items,
                           batches = StringVector(names.begin(), names.end())](
                              Seed /*seed*/, size_t fold, const ContentIndex& index) {
    Split split = make_batch_split(labels, items, batches.at(fold), index);
    std::string missing = split.train.empty() ? "item" : "";
    const auto class_sizes =
        labels.classes.empty() ? std::vector<size_t>() : labels.count_by_class(split.train);
    for (size_t k = 0; k < class_sizes.size(); ++k) {
      if (class_sizes[k] == 0) missing = fmt::format("item of class '{}'", labels.classes[k]);
    }
    if (missing.empty()) return split;
    options.throw_error(
        fmt::format("without the batch '{}' and its groups, no {} is left to train on; "
                    "cross_validation runs, but cannot separate the label from the batch",
                    batches[fold], missing));
  };
  // Rejects an impossible split before the items are loaded.
  ContentIndex distinct_items;
  distinct_items.first_occurrences = make_iota(items.size());
  for (size_t fold = 0; fold < names.size(); ++fold) make_split(Seed(0), fold, distinct_items);
  return {options["repeats"].as_size(), names.size(), 1 - divide_as_double(1, names.size()),
          make_split};
}

}  // namespace

const ComponentRegistry<EvaluationFactory>& get_evaluation_types() {
  using namespace accepts;
  static const ComponentRegistry<EvaluationFactory> table(
      "evaluation",
      {{{"cross_validation",
         "Stratified k-fold cross-validation. Groups and identical items stay in one fold.",
         {{"folds", integer(2, 10'000), "5", "The number of folds."}}},
        make_cross_validation},
       {{"holdout",
         "One stratified train/test split. Groups and identical items stay in the same set.",
         {{"test_fraction", number(0.001, 0.999), "0.3",
           "The fraction of each class in the test set."}}},
        make_holdout},
       {{"leave_one_out", "One fold per group, and one per item without a group.", {}},
        make_leave_one_out},
       {{"leave_one_batch_out",
         "One fold per `batch` of the dataset, in alphabetical order. The items of other batches "
         "that share a group with a test item, or duplicate one, are not trained on. The default "
         "if the dataset has a `batch`.",
         {}},
        make_leave_one_batch_out},
       {{"given_split",
         "The dataset's predefined split, without the training items that duplicate a test item. "
         "Repeats differ in the model's seed.",
         {}},
        make_given_split}},
      {{"repeats", integer(1, 10'000), "1", "The number of repeats, each with a different seed."},
       {"positive", optional(string()), "~",
        "The positive class for f1, sensitivity and specificity. With two classes, the default is "
        "the one whose name does not denote controls (0, false, healthy...), else the second in "
        "label order."},
       {"permutations", integer(0, 100'000), "0",
        "The number of times that the first repeat is rerun on permuted labels, for the metric "
        "permutation_p_value. Labels are permuted within batches, or within groups that have "
        "several."},
       {"select_folds", integer(2, 100), "3",
        "The number of inner cross-validation folds that `select` uses on the training set."},
       {"select_by", one_of({"accuracy", "balanced_accuracy"}), "accuracy",
        "The metric that `select` maximises in classification."}});
  return table;
}

}  // namespace ballast
