#include "experiment_types/single_task.hpp"

#include <fmt/core.h>

namespace ballast {

Experiment::MemoryRequirement SingleTaskExperiment::add_item_state_memory(
    MemoryEstimate estimate) const {
  return {estimate + MemoryEstimate{.replicated_bytes = get_item_count() * item_state_bytes}};
}

void SingleTaskExperiment::write_sweep_point(const hdf5::Group& group,
                                             const DataTree& /*task*/) const {
  const hdf5::Group task_group = group.open_group("tasks/0");
  for (const std::string& name : task_group.list_children()) {
    if (!task_group.is_group(name)) group.create_link(name, "tasks/0/" + name);
  }
}

std::string SingleTaskExperiment::describe() const {
  return fmt::format("{} items", get_item_count());
}

void add_class_metrics(DataTree& result, const std::string& name, const LabelMeans& means) {
  for (const auto& [label, mean] : means) {
    const std::string suffix = means.size() == 1 || label.empty() ? "" : "_" + label;
    result.groups["metrics"].attributes[name + suffix] = mean;
  }
}

}  // namespace ballast
