#include <ballast/analysis/diagram_limit.hpp>
#include <ballast/analysis/rademacher.hpp>
#include <ballast/analysis/stability.hpp>

#include "experiment_types/experiment_types.hpp"
#include "experiment_types/single_task.hpp"

// The experiments that measure the quantities in the paper's theorems.
namespace ballast {
namespace {

class StabilityExperiment : public SingleTaskExperiment {
 public:
  explicit StabilityExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const StabilityOutput output =
        run_stability(context, get_source(context), get_pipeline(), settings_);
    DataTree result{.arrays = {{"distances", {output.distances}}},
                    .groups = {{"fitted", output.pipeline_state},
                               {"representation", output.representation_state}}};
    add_class_metrics(result, "distance", output.mean_distances);
    return result;
  }

 private:
  StabilitySettings settings_;
};

class RademacherExperiment : public SingleTaskExperiment {
 public:
  explicit RademacherExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_pipeline()) {}

  // The radius search visits all points, so every rank stores them: as measures, pooled, and sorted
  // by distance on each thread.
  [[nodiscard]] MemoryRequirement estimate_memory() const override {
    const size_t sign_bytes = sizeof(double) * get_item_count() * settings_.draw_count;
    return add_item_state_memory(
        {.replicated_bytes =
             sign_bytes + (3 + get_thread_count()) * get_dataset_size().compute_total_bytes()});
  }

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const RademacherOutput output =
        run_rademacher(context, get_source(context), get_pipeline(), settings_);
    DataTree result{.arrays = {{"correlations", {output.correlations}}},
                    .groups = {{"fitted", output.pipeline_state}}};
    result.groups["metrics"].attributes = {{"complexity", output.complexity},
                                           {"standard_error", output.standard_error},
                                           {"mean_mass", output.mean_mass},
                                           {"rms_mass", output.rms_mass},
                                           {"constant", output.constant}};
    return result;
  }

 private:
  RademacherSettings settings_;
};

class DiagramLimitExperiment : public SingleTaskExperiment {
 public:
  explicit DiagramLimitExperiment(const SweepPoint& sweep_point)
      : SingleTaskExperiment(sweep_point), settings_(get_config(), get_dataset(), get_pipeline()) {}

  [[nodiscard]] DataTree run(const Task& /*task*/, TaskContext& context) const override {
    const DiagramLimitOutput output =
        run_diagram_limit(context, get_source(context), get_pipeline(), settings_);
    DataTree result{.attributes = {{"rate", settings_.limit.rate}},
                    .arrays = {{"rescaled_masses", {output.rescaled_masses}}},
                    .groups = {{"fitted", output.pipeline_state}}};
    add_class_metrics(result, "mass", output.mean_masses);
    add_class_metrics(result, "ratio", output.ratios);
    add_class_metrics(result, "integral", output.integrals);
    return result;
  }

 private:
  DiagramLimitSettings settings_;
};

}  // namespace

Component<ExperimentFactory> make_stability_component() {
  return {get_analysis_declaration("stability"), make_experiment<StabilityExperiment>};
}

Component<ExperimentFactory> make_rademacher_component() {
  return {get_analysis_declaration("rademacher"), make_experiment<RademacherExperiment>};
}

Component<ExperimentFactory> make_diagram_limit_component() {
  return {get_analysis_declaration("diagram_limit"), make_experiment<DiagramLimitExperiment>};
}

}  // namespace ballast
