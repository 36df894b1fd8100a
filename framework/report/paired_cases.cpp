#include <ballast/config/yaml.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/paired_cases.hpp>
#include <ballast/statistics/content_index.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Returns the contribution to the metric of each test item of a single split, averaged over the
// model seeds.
DoubleVector compute_item_scores(const CaseResults& case_results, size_t task_count,
                                 const StringVector& true_labels) {
  DoubleVector means(true_labels.size());
  for (size_t t = 0; t < task_count; ++t) {
    const DataTree task = read_arrays(case_results.get_task(t), {"predictions"});
    const auto* predicted_labels = std::get_if<StringVector>(&task.arrays.at("predictions").values);
    if (task.arrays.at("predictions").size() != true_labels.size())
      throw InputError("{}: the number of predictions differs from the number of test items",
                       case_results.get_task(t).format_path("predictions"));
    for (size_t i = 0; i < true_labels.size(); ++i) {
      means[i] += predicted_labels != nullptr
                      ? static_cast<double>((*predicted_labels)[i] == true_labels[i])
                      : std::abs(task.get_doubles("predictions")[i] -
                                 parse_double(true_labels[i]).value_or(not_a_number));
    }
  }
  for (double& mean : means) mean /= static_cast<double>(task_count);
  return means;
}

PairedTestResult run_paired_item_test(const CaseResults& first, const CaseResults& second,
                                      size_t task_count) {
  const DataTree items = read_arrays(first.get_group().open_group("items"), {"label", "group"});
  const DataTree task = read_arrays(first.get_task(0), {"test_items"});
  StringVector true_labels;
  std::vector<LabelledItem> labelled_items;
  std::map<std::string, size_t> first_item_by_group;
  for (const size_t item : task.get_indices("test_items", task.get_int64s("test_items").size(),
                                            items.get_strings("label").size())) {
    true_labels.push_back(items.get_strings("label")[item]);
    const std::string& group = items.get_strings("group").at(item);
    labelled_items.push_back(
        {item, 0,
         group.empty() ? item : first_item_by_group.try_emplace(group, item).first->second});
  }
  if (const hdf5::Group items_group = first.get_group().open_group("items");
      items_group.contains("first_copy")) {
    const size_t item_count = items.get_strings("label").size();
    labelled_items = merge_duplicate_groups(
        labelled_items,
        read_arrays(items_group, {"first_copy"}).get_indices("first_copy", item_count, item_count));
  }
  std::vector<size_t> groups(labelled_items.size());
  std::ranges::transform(labelled_items, groups.begin(), &LabelledItem::group);
  DoubleVector differences = compute_item_scores(first, task_count, true_labels);
  std::ranges::transform(differences, compute_item_scores(second, task_count, true_labels),
                         differences.begin(), std::minus());
  return run_paired_t_test(differences, groups);
}

}  // namespace

const CaseComparator::EvaluationDesign& CaseComparator::get_design(
    const CaseResults& case_results) {
  const auto [found, is_new] = designs_.try_emplace(&case_results);
  if (!is_new || case_results.get_task_count() == 0 ||
      !case_results.get_task(0).contains("test_items"))
    return found->second;
  const ConfigNode config = case_results.read_config();
  EvaluationDesign& design = found->second;
  design.data_digest =
      DataTree{.attributes = case_results.get_group().open_group("items").read_attributes()}
          .get_string("digest");
  design.split_key = case_results.root.format_path("") + design.data_digest;
  for (const char* key : {"experiment", "seed", "evaluation"}) {
    if (const ConfigNode* value = config.find(key)) design.split_key += '\n' + to_flow_yaml(*value);
  }
  return design;
}

const CaseComparator::SplitSummary& CaseComparator::get_splits(const CaseResults& case_results) {
  SplitSummary& splits = splits_[get_design(case_results).split_key];
  if (splits.digests.empty()) {
    const DataTree items = read_arrays(case_results.get_group().open_group("items"), {"label"});
    splits.labelled_item_count =
        items.get_strings("label").size() - std::ranges::count(items.get_strings("label"), "");
  }
  while (splits.digests.size() < case_results.get_task_count()) {
    const DataTree task = read_arrays(case_results.get_task(splits.digests.size()), {"test_items"});
    const Int64Vector& test_items = task.get_int64s("test_items");
    splits.digests.push_back(compute_digest(
        {reinterpret_cast<const char*>(test_items.data()), std::span(test_items).size_bytes()}));
    splits.test_sizes.push_back(test_items.size());
  }
  return splits;
}

std::optional<CaseComparator::Comparison> CaseComparator::compare(const CaseResults& first,
                                                                  const CaseResults& second,
                                                                  const std::string& metric) {
  if (!first.metrics.contains(metric) || !second.metrics.contains(metric)) return std::nullopt;
  if (depends_on_positive_class(metric) && first.positive_class != second.positive_class)
    return std::nullopt;
  const std::string& data_digest = get_design(first).data_digest;
  if (data_digest.empty() || data_digest != get_design(second).data_digest) return std::nullopt;
  const size_t task_count = std::min(first.get_task_count(), second.get_task_count());
  const SplitSummary& splits = get_splits(first);
  const auto digests = std::span(splits.digests).first(task_count);
  if (!std::ranges::equal(digests, std::span(get_splits(second).digests).first(task_count)))
    return std::nullopt;

  const auto score_member = first.pseudovalues.empty() || second.pseudovalues.empty()
                                ? &CaseResults::scores
                                : &CaseResults::pseudovalues;
  DoubleVector differences;
  double mean_test_size = 0;
  for (size_t t = 0; t < task_count; ++t) {
    differences.push_back((first.*score_member).at(metric).at(t) -
                          (second.*score_member).at(metric).at(t));
    mean_test_size += divide_as_double(splits.test_sizes[t], task_count);
  }
  const bool has_one_split = std::cmp_equal(std::ranges::count(digests, digests[0]), task_count);
  if (!has_one_split) {
    return Comparison{
        run_corrected_resampled_t_test(
            differences,
            mean_test_size / (static_cast<double>(splits.labelled_item_count) - mean_test_size)),
        "Differences over several splits are tested with Nadeau and Bengio's corrected resampled t "
        "test, on the splits that both methods ran."};
  }
  if (metric != "accuracy" && metric != "mae") {
    return Comparison{{compute_mean_and_stddev(differences).mean},
                      "On a single split only accuracy and mae, which are means over items, are "
                      "tested."};
  }
  return Comparison{run_paired_item_test(first, second, task_count),
                    "Differences on a single split are tested with a paired t test over its test "
                    "items, each averaged over the seeds, with each group as one unit; the result "
                    "is conditional on that training set."};
}

std::string format_difference(const PairedTestResult& test, const std::string& metric) {
  const double scale = get_display_scale(metric);
  const auto format_value = [&](double value) {
    return fmt::format(fmt::runtime(scale == 1 ? "{:+.3g}" : "{:+.1f}"), scale * value);
  };
  if (std::isnan(test.difference)) return "n/a";
  if (std::isnan(test.half_width)) return format_value(test.difference);
  return fmt::format("{} ({} to {})", format_value(test.difference),
                     format_value(test.difference - test.half_width),
                     format_value(test.difference + test.half_width));
}

}  // namespace ballast
