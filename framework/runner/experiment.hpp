#pragma once

#include <ballast/config/component.hpp>
#include <ballast/learning/memory_estimate.hpp>
#include <ballast/runner/task_context.hpp>

namespace ballast {

/// A unit of work that is independent of all other tasks.
struct Task {
  size_t repeat = 0;
  size_t fold = 0;
  double cost = 1;
};

/// The group of the first task's result whose contents the results store in the sweep point's
/// group.
inline constexpr const char* sweep_point_group = "sweep_point";

/// The interface of an experiment type, bound to one sweep point.
class Experiment {
 public:
  virtual ~Experiment() = default;

  [[nodiscard]] virtual std::vector<Task> list_tasks() const = 0;

  /// Runs `task`. The tree returned on the root becomes the task's group in the results, and the
  /// attributes of its group `metrics` go into the tables. Collective over the ranks of `context`.
  [[nodiscard]] virtual DataTree run(const Task& task, TaskContext& context) const = 0;

  /// Writes additional data to the sweep point's HDF5 group, given the result of its first task.
  virtual void write_sweep_point(const hdf5::Group& /*group*/,
                                 const DataTree& /*first_task*/) const {}

  /// Returns the channels that the results copy from the cache to the group `measures`.
  [[nodiscard]] virtual Channels list_cached_measures() const { return {}; }

  /// The memory that a task requires in addition to its items.
  struct MemoryRequirement {
    MemoryEstimate bytes;
    /// False if the task streams the items one chunk at a time; `bytes` then includes the chunk.
    bool keeps_items_in_memory = true;
  };
  [[nodiscard]] virtual MemoryRequirement estimate_memory() const { return {}; }

  /// Returns a one-line description of the data for the log, such as the class count and the
  /// excluded items.
  [[nodiscard]] virtual std::string describe() const = 0;
};

/// The experiment holds a reference to `sweep_point`. Throws an InputError if its config or data is
/// invalid for the experiment type.
using ExperimentFactory = std::unique_ptr<Experiment>(const SweepPoint& sweep_point);
using ExperimentTable = ComponentRegistry<ExperimentFactory>;

/// The ExperimentFactory of `ExperimentType`.
template <class ExperimentType>
std::unique_ptr<Experiment> make_experiment(const SweepPoint& sweep_point) {
  return std::make_unique<ExperimentType>(sweep_point);
}

}  // namespace ballast
