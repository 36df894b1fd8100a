#pragma once

#include <ballast/analysis/declarations.hpp>
#include <ballast/analysis/label_means.hpp>
#include <ballast/runner/experiment.hpp>
#include <ballast/runner/memory.hpp>

namespace ballast {

/// An experiment whose single task runs an analysis and stores its result.
class SingleTaskExperiment : public Experiment {
 public:
  [[nodiscard]] std::vector<Task> list_tasks() const final { return {{}}; }
  /// Links the task's arrays into `group`, the HDF5 group of the sweep point.
  void write_sweep_point(const hdf5::Group& group, const DataTree& task_result) const final;
  [[nodiscard]] std::string describe() const override;

 protected:
  /// `sweep_point` must outlive this object.
  explicit SingleTaskExperiment(const SweepPoint& sweep_point) : sweep_point_(sweep_point) {}

  [[nodiscard]] DatasetSize get_dataset_size() const {
    return estimate_dataset_size(sweep_point_, sweep_point_.candidates.front());
  }
  /// Returns `estimate` plus the per-item state that every rank replicates.
  [[nodiscard]] MemoryRequirement add_item_state_memory(MemoryEstimate estimate) const;

  [[nodiscard]] const SweepPoint& get_sweep_point() const { return sweep_point_; }
  [[nodiscard]] const ConfigNode& get_config() const { return sweep_point_.get_config(); }
  [[nodiscard]] const Dataset& get_dataset() const { return sweep_point_.dataset->data; }
  [[nodiscard]] size_t get_item_count() const { return get_dataset().items.size(); }
  [[nodiscard]] const Pipeline& get_pipeline() const {
    return *sweep_point_.candidates.front().pipeline;
  }
  [[nodiscard]] const ItemSource& get_source(TaskContext& context) const {
    return context.get_item_source(sweep_point_);
  }

 private:
  const SweepPoint& sweep_point_;
};

/// Adds the metric `name` to `result` if `means` has one class, else `name_<label>` for each class.
void add_class_metrics(DataTree& result, const std::string& name, const LabelMeans& means);

}  // namespace ballast
