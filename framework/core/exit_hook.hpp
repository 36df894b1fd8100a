#pragma once

#include <functional>

namespace ballast {

/// Registers `action`, for the lifetime of this object, to run if the process exits without
/// unwinding after a stop signal. It then runs on another thread, while this one continues; the
/// constructor and the destructor block from that moment on.
class ExitHook {
 public:
  explicit ExitHook(std::function<void()> action);
  ~ExitHook();
  ExitHook(const ExitHook&) = delete;
  ExitHook& operator=(const ExitHook&) = delete;

 private:
  std::function<void()> action_;
};

/// Runs all registered actions, newest first. The caller must then terminate the process.
void run_exit_hooks();

/// Never returns once another thread has called `run_exit_hooks`.
void block_if_exiting();

}  // namespace ballast
