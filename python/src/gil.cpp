#include "gil.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace ballast::python {
namespace {

std::atomic<size_t> exit_guard_count = 0;

void exit_if_guarded(int exit_status, void* /*argument*/) {
  if (exit_guard_count == 0) return;
  std::fflush(nullptr);
  _exit(exit_status);
}

}  // namespace

void ExitGuard::install_handler() {
  // Exit handlers run in reverse order, so this one is registered when Python has shut down.
  Py_AtExit([] { on_exit(exit_if_guarded, nullptr); });
}

ExitGuard::ExitGuard() { ++exit_guard_count; }

ExitGuard::~ExitGuard() { --exit_guard_count; }

void GilRelease::run_with_gil(const std::function<void()>& function) const {
  acquire();
  try {
    function();
  } catch (...) {
    PyEval_SaveThread();
    throw;
  }
  PyEval_SaveThread();
}

void GilRelease::acquire() const {
  // During shutdown, Python before 3.14 calls pthread_exit here, and unwinding through nanobind
  // would abort. Later versions block the thread, as this destructor does.
  struct UnwindBlocker {
    bool is_unwinding = true;
    ~UnwindBlocker() {
      while (is_unwinding) pause();  // NOLINT(bugprone-infinite-loop)
    }
  } blocker;
  PyEval_RestoreThread(thread_state_);
  blocker.is_unwinding = false;
}

}  // namespace ballast::python
