#include <ballast/parallel/partitioning.hpp>
#include <ballast/runner/task_queue.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace ballast {

TaskQueue::TaskQueue(std::span<const double> costs, size_t group_index, size_t group_count,
                     std::filesystem::path claim_directory)
    : claim_directory_(std::move(claim_directory)),
      group_index_(group_index),
      tasks_by_group_(group_count) {
  const std::vector<size_t> groups = assign_jobs(costs, group_count);
  for (size_t t = 0; t < costs.size(); ++t) {
    tasks_by_group_[groups[t]].push_back(t);
    if (groups[t] == group_index) assigned_cost_ += costs[t];
  }
}

TaskQueue::ClaimResult TaskQueue::try_claim(size_t task_index) const {
  const std::filesystem::path file = claim_directory_ / std::to_string(task_index);
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return errno == EEXIST ? ClaimResult::taken : ClaimResult::failed;
  close(descriptor);
  return ClaimResult::claimed;
}

// A task whose file cannot be created stays with the group that it is assigned to.
std::optional<size_t> TaskQueue::claim_on_root() {
  const size_t group_count = tasks_by_group_.size();
  const std::vector<size_t>& assigned_tasks = tasks_by_group_[group_index_];
  while (next_position_ < assigned_tasks.size()) {
    // No group takes the first task of another.
    const bool is_reserved = next_position_ == 0 || group_count == 1;
    const size_t task_index = assigned_tasks[next_position_++];
    if (is_reserved || try_claim(task_index) != ClaimResult::taken) return task_index;
  }
  // With victims at power-of-two offsets, at most log2(`group_count`) groups try to claim a task.
  for (; victim_offset_ < group_count; victim_offset_ *= 2) {
    std::vector<size_t>& tasks = tasks_by_group_[(group_index_ + victim_offset_) % group_count];
    while (tasks.size() > 1) {
      const size_t task_index = tasks.back();
      tasks.pop_back();
      if (try_claim(task_index) == ClaimResult::claimed) return task_index;
    }
  }
  return std::nullopt;
}

std::optional<size_t> TaskQueue::claim_next_task(const Communicator& group) {
  size_t task_index = group.is_root() ? claim_on_root().value_or(SIZE_MAX) : 0;
  group.broadcast_in_place(std::span(&task_index, 1), 0);
  return task_index == SIZE_MAX ? std::nullopt : std::optional(task_index);
}

}  // namespace ballast
