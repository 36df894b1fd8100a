#include <ballast/analysis/distances.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/runner/row_files.hpp>

#include "experiment_types/experiment_types.hpp"
#include "experiment_types/single_task.hpp"

namespace ballast {
namespace {

// Reads any range of items from the cache of a sweep point, which must outlive it.
class StreamedItemSource final : public ItemSource {
 public:
  explicit StreamedItemSource(const SweepPoint& sweep_point)
      : ItemSource({sweep_point.dataset, &sweep_point.dataset->data},
                   {0, sweep_point.dataset->data.items.size()}),
        sweep_point_(sweep_point) {}

  [[nodiscard]] std::vector<Item> load(const Pipeline& pipeline, Range range) const override {
    return sweep_point_.get_cache(pipeline).load(range);
  }

 private:
  const SweepPoint& sweep_point_;
};

class DistancesExperiment : public SingleTaskExperiment {
 public:
  explicit DistancesExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_pipeline()) {
    if (!sweep_point.comparison) return;
    against_source_ = std::make_unique<StreamedItemSource>(*sweep_point.comparison);
    against_ = {.source = against_source_.get(),
                .pipeline = sweep_point.comparison->candidates.front().pipeline.get(),
                .is_streamed = true};
    check_against_channels(get_config()["against"], get_pipeline(), *against_->pipeline);
  }

  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const DatasetSize row_dataset_size = get_dataset_size();
    const auto& against = get_sweep_point().comparison;
    return add_item_state_memory(settings_.transformer.estimate_pairwise_memory(
        row_dataset_size,
        against ? estimate_dataset_size(*against, against->candidates.front()) : row_dataset_size));
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    DataTree result;
    DistanceOutput output = run_distances(
        context, get_source(context), get_pipeline(), settings_, against_,
        [&](const std::string& name, const DistributedMatrix& matrix, bool /*is_last_use*/) {
          write_row_files(context.task_directory, name, matrix, result);
        });
    result.groups["fitted"] = std::move(output.pipeline_state);
    result.groups["representation"] = std::move(output.representation_state);
    result.groups["metrics"].attributes["mean_distance"] = output.mean_distance;
    if (output.kernel_width) result.attributes["width"] = *output.kernel_width;
    if (against_source_) {
      StringVector ids;
      for (const ItemMetadata& item : against_source_->get_dataset().items) ids.push_back(item.id);
      result.arrays["against_ids"] = {ids};
    }
    return result;
  }

 private:
  DistanceSettings settings_;
  std::unique_ptr<const ItemSource> against_source_;
  std::optional<AgainstItems> against_;
};

}  // namespace

Component<ExperimentFactory> make_distances_component() {
  ComponentDeclaration declaration = get_analysis_declaration("distances");
  declaration.options.insert(
      declaration.options.begin() + 1,
      {"against", accepts::optional(get_dataset_types().make_value_type()), "~",
       "A second dataset, whose items go through the same pipeline and become the columns."});
  return {std::move(declaration), make_experiment<DistancesExperiment>};
}

}  // namespace ballast
