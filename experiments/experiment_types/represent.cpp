#include <ballast/analysis/vectors.hpp>
#include <ballast/api/transformer_file.hpp>
#include <ballast/runner/row_files.hpp>
#include <ballast/statistics/row_sums.hpp>

#include "experiment_types/experiment_types.hpp"
#include "experiment_types/single_task.hpp"

namespace ballast {
namespace {

class RepresentExperiment : public SingleTaskExperiment {
 public:
  explicit RepresentExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  // The vector matrix is stored by rows and, for the transpose, in a send and a receive buffer.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const size_t vector_bytes =
        sizeof(double) * settings_.vectoriser.get_transformer().vector_length;
    return add_item_state_memory(
        {3 * vector_bytes * get_item_count(),
         2 * vector_bytes * settings_.labels.classes.size() +
             sizeof(ScoredCandidate) * settings_.resample_count +
             sizeof(RowIndexList::value_type) * resample_batch_size * get_item_count()});
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    RepresentOutput output =
        run_represent(context.make_phase(0, 0.9), get_source(context), get_pipeline(), settings_);
    DataTree result{
        .arrays = {{"classes", {output.class_means.classes}},
                   {"class_means", std::move(output.class_means.means).to_array()},
                   {"band_half_widths", {output.class_means.band_half_widths}},
                   {"channel_names", {get_channel_names(get_pipeline().get_output_channels())}}}};
    result.groups[transformer_tree_type] = make_transformer_tree(
        get_config(), get_dataset(), output.fitted.pipeline_state, output.representation_state);
    result.groups["fitted"] = output.fitted.pipeline_state;
    result.groups["representation"] = std::move(output.representation_state);
    result.groups["metrics"].attributes["vector_length"] =
        static_cast<double>(output.vectors.get_column_count());
    write_row_files(context.task_directory, "vectors", output.vectors, result);
    if (const auto summaries =
            compute_diagram_summaries(context.make_phase(0.9, 1), output.fitted.items)) {
      result.arrays["summary_names"] = {summaries->names};
      write_row_files(context.task_directory, "summaries", summaries->values, result);
    }
    return result;
  }

 private:
  RepresentSettings settings_;
};

}  // namespace

Component<ExperimentFactory> make_represent_component() {
  return {get_analysis_declaration("represent"), make_experiment<RepresentExperiment>};
}

}  // namespace ballast
