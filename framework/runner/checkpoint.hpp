#pragma once

#include <ballast/runner/task_context.hpp>

namespace ballast {

/// A file that persists an unfinished task's replay log between invocations.
class Checkpoint {
 public:
  Checkpoint(std::filesystem::path file, const RunOptions& run_options)
      : file_(std::move(file)),
        interval_seconds_(run_options.checkpoint_interval_seconds),
        log_(run_options.log) {}

  /// Runs `task` from its saved replay log, which is saved again periodically and on interruption.
  /// Each rank calls `on_safe_point`, which must not communicate; if it throws, all ranks stop.
  /// Collective over the ranks of `context`.
  void run(TaskContext& context, const std::function<void(double progress)>& on_safe_point,
           const std::function<void()>& task) const;

  /// Removes the file. Call it after the task's result is stored.
  void remove() const { std::filesystem::remove(file_); }

 private:
  [[nodiscard]] Int64Vector load() const;
  void save(const Int64Vector& data) const;

  std::filesystem::path file_;
  size_t interval_seconds_;
  std::FILE* log_;
};

}  // namespace ballast
