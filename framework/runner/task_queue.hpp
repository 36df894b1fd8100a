#pragma once

#include <ballast/parallel/communicator.hpp>

#include <filesystem>
#include <optional>

namespace ballast {

/// Distributes tasks among groups of ranks by work stealing. A group runs the tasks that their
/// estimated costs assign to it, in order, and then takes unstarted tasks from the ends of other
/// groups' lists. It claims a task by creating a file exclusively, which is atomic on NFS and
/// Lustre, so no group waits for another.
class TaskQueue {
 public:
  /// All groups pass the same `costs` and the same new, empty `claim_directory`.
  TaskQueue(std::span<const double> costs, size_t group_index, size_t group_count,
            std::filesystem::path claim_directory);

  /// Returns the index of the group's next task, or nullopt if all tasks are claimed. Collective
  /// over `group`.
  std::optional<size_t> claim_next_task(const Communicator& group);

  /// Returns the total cost of the tasks that are assigned to this group.
  [[nodiscard]] double get_assigned_cost() const { return assigned_cost_; }

 private:
  enum class ClaimResult { claimed, taken, failed };

  [[nodiscard]] ClaimResult try_claim(size_t task_index) const;
  std::optional<size_t> claim_on_root();

  std::filesystem::path claim_directory_;
  size_t group_index_;
  /// The tasks that this group has not tried to claim, by the group that they are assigned to.
  std::vector<std::vector<size_t>> tasks_by_group_;
  size_t next_position_ = 0;
  size_t victim_offset_ = 1;
  double assigned_cost_ = 0;
};

}  // namespace ballast
