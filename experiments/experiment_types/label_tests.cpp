#include <ballast/analysis/permutation_test.hpp>
#include <ballast/analysis/region_test.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/statistics/row_sums.hpp>

#include "experiment_types/class_sample.hpp"
#include "experiment_types/experiment_types.hpp"
#include "experiment_types/single_task.hpp"

namespace ballast {
namespace {

std::string describe_label_test(const LabelTestSettings& settings, const Dataset& dataset) {
  const std::string design = settings.describe_design(dataset.items);
  return settings.labels.describe() +
         (settings.is_association() ? "; the label is numeric, so association is tested" : "") +
         (design.empty() ? "" : "; " + design);
}

void add_test_sample(DataTree& result, const TestSample& sample,
                     const LabelTestSettings& settings) {
  result.arrays["included_items"] = make_int64_array(sample.list_item_indices());
  auto& metrics = result.groups["metrics"].attributes;
  if (sample.items.size() < settings.labels.labelled_items.size())
    metrics["included_items"] = static_cast<double>(sample.items.size());
  if (sample.group_size > 0) metrics["items_per_group"] = static_cast<double>(sample.group_size);
  for (const auto& [channel, point_count] : sample.point_counts) {
    metrics[sample.point_counts.size() == 1 ? "points_per_item" : "points_per_item_" + channel] =
        static_cast<double>(point_count);
  }
}

class PermutationTestExperiment : public SingleTaskExperiment {
 public:
  explicit PermutationTestExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  [[nodiscard]] std::string describe() const override { return description_; }

  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const RepresentationTransformer& transformer = settings_.transformer;
    DatasetSize dataset_size = get_dataset_size();
    dataset_size.item_count = settings_.labels.labelled_items.size();
    const MemoryEstimate null_distribution_memory{.replicated_bytes = 3 * sizeof(double) *
                                                                      settings_.permutation_count};
    // All representations, plus the class means on each thread, which can be as large as all their
    // operands together.
    if (transformer.capabilities.has_average && !transformer.is_euclidean() &&
        !settings_.is_association() && !settings_.is_adjusted) {
      const size_t copy_count =
          1 + (transformer.estimate_extra_bytes(dataset_size.mean_point_count) > 0
                   ? get_thread_count()
                   : 0);
      return add_item_state_memory(
          null_distribution_memory +
          MemoryEstimate{.replicated_bytes =
                             copy_count * transformer.estimate_representation_bytes(dataset_size)});
    }
    // For each labelling of a batch and each item: its class, its index in that class, and its
    // operand.
    const MemoryEstimate batch_memory{
        .replicated_bytes = 4 * sizeof(double) * labelling_batch_size * dataset_size.item_count};
    return add_item_state_memory(null_distribution_memory + batch_memory +
                                 transformer.estimate_pairwise_memory(dataset_size, dataset_size));
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    PermutationTestOutput output =
        run_permutation_test(context, get_source(context), get_pipeline(), settings_);
    PermutationTestResult& test = output.result;
    DataTree result{.attributes = {{"statistic", test.statistic_name}, {"design", test.design}}};
    result.arrays["null_distribution"] = {std::move(test.null_distribution)};
    result.groups["fitted"] = std::move(output.pipeline_state);
    result.groups["representation"] = std::move(output.representation_state);
    result.groups["metrics"].attributes = {{"p_value", test.p_value},
                                           {"statistic", test.statistic}};
    add_test_sample(result, test.test_sample, settings_);
    return result;
  }

 private:
  PermutationTestSettings settings_;
  std::string description_ = describe_label_test(settings_, get_dataset());
};

class RegionTestExperiment : public SingleTaskExperiment {
 public:
  explicit RegionTestExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset()) {}

  [[nodiscard]] std::string describe() const override { return description_; }

  // The mass matrix is stored by rows and, for the transpose, in a send and a receive buffer.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const size_t matrix_bytes =
        sizeof(double) * settings_.labels.labelled_items.size() *
        (settings_.sampler_options.box_count + settings_.sampler_options.ball_count);
    const MemoryEstimate test_memory{3 * matrix_bytes, 2 * sizeof(RowIndexList::value_type) *
                                                           resample_batch_size * get_item_count()};
    return add_item_state_memory(
        test_memory + estimate_search_memory(get_dataset_size(), settings_.labels.classes.size(),
                                             settings_.max_searched_region_count));
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    RegionTestOutput output =
        run_region_test(context, get_source(context), get_pipeline(), settings_);
    RegionTestResult& test = output.result;
    DataTree result{.attributes = {{"design", test.design}},
                    .arrays = {{"classes", {test.classes}},
                               {"class_means", std::move(test.class_means).to_array()},
                               {"statistics", {test.statistics}},
                               {"p_values", {test.p_values}},
                               {"is_searched", {test.is_searched}},
                               {"tested_item_counts", {test.tested_item_counts}}}};
    result.groups["fitted"] = output.fitted.pipeline_state;
    result.groups["input"] = to_tree(get_dataset().channels);
    result.groups["reading"] = get_dataset().input_schema;
    result.groups["channels"] = to_tree(output.region_set.space);
    result.groups["regions"] = to_tree(output.region_set.regions);
    const TopRegions top = select_top_regions(output);
    result.arrays["top_region_indices"] = make_int64_array(top.indices);
    result.groups["top_regions"] = to_tree(top.regions);
    result.groups["metrics"].attributes = {
        {"p_value", test.p_value},
        {"differing_regions", static_cast<double>(test.differing_region_count)}};
    result.groups["sample"] = sample_class_points(output.fitted.items, output.class_labels,
                                                  output.class_labels.list_labelled_indices(),
                                                  settings_.seed.with("report"));
    add_test_sample(result, test.test_sample, settings_);
    return result;
  }

 private:
  RegionTestSettings settings_;
  std::string description_ = describe_label_test(settings_, get_dataset());
};

}  // namespace

Component<ExperimentFactory> make_permutation_test_component() {
  return {get_analysis_declaration("permutation_test"), make_experiment<PermutationTestExperiment>};
}

Component<ExperimentFactory> make_region_test_component() {
  return {get_analysis_declaration("region_test"), make_experiment<RegionTestExperiment>};
}

}  // namespace ballast
