#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>

namespace ballast::python {

/// A detached thread that runs one job at a time. It is reused, because each thread has its own
/// pool for `parallel_for`.
class WorkerThread {
 public:
  WorkerThread();
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;
  /// Does not block: the thread exits after its current job.
  ~WorkerThread();

  /// Starts `job`, which must not throw. The previous job must have started.
  void start(std::function<void()> job);

  /// False in a forked child, which does not have the thread.
  [[nodiscard]] bool is_in_creating_process() const;

 private:
  struct State;

  std::shared_ptr<State> state_;
  pid_t process_id_;
};

}  // namespace ballast::python
