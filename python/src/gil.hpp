#pragma once

#include "bindings.hpp"

#include <functional>

namespace ballast::python {

/// Marks native code as running without the GIL, until destruction. If the process exits in the
/// meantime, it skips the static destructors, which would free data that this code uses.
class ExitGuard {
 public:
  /// Installs the exit handler. Called once, with the GIL.
  static void install_handler();

  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();
};

/// Releases the GIL until destruction. Unlike `nb::gil_scoped_release`, it does not abort the
/// process if the thread is a daemon and the interpreter has shut down.
class GilRelease {
 public:
  GilRelease() : thread_state_(PyEval_SaveThread()) {}
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() { acquire(); }

  /// Calls `function` with the GIL. Valid only on the thread that constructed this object.
  void run_with_gil(const std::function<void()>& function) const;

 private:
  void acquire() const;

  PyThreadState* thread_state_;
  ExitGuard exit_guard_;
};

/// Returns `function()`, which must not use Python objects. For short calls, as it ignores Ctrl-C.
template <class Function>
auto run_without_gil(const Function& function) {
  const GilRelease gil_release;
  return function();
}

/// Runs pending signal handlers, and throws the exception that one raises. Requires the GIL.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace ballast::python
