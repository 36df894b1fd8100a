#include <ballast/core/exit_hook.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/runner/signals.hpp>

#include <semaphore.h>
#include <sysexits.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace ballast {
namespace {

// A launcher kills all ranks when one exits, so the root, which prints the message, exits first.
// mpirun then needs another second to shut down.
std::chrono::milliseconds get_stop_timeout(bool is_root) {
  if (read_launcher_environment().process_count == 1) return std::chrono::seconds(1);
  return std::chrono::milliseconds(is_root ? 500 : 700);
}

// Never destroyed: a signal may arrive during static destruction.
std::stop_source* signal_stop_source = nullptr;
std::atomic<int> final_exit_status = -1;
sem_t signal_semaphore;

void handle_stop_signal(int /*signal*/) {
  signal_stop_source->request_stop();  // lock-free, since no stop_callback is registered
  sem_post(&signal_semaphore);
}

void run_watchdog(bool is_root, std::chrono::milliseconds timeout) {
  while (sem_wait(&signal_semaphore) != 0) {
  }
  std::this_thread::sleep_for(timeout);
  run_exit_hooks();
  if (final_exit_status >= 0) _exit(final_exit_status);
  if (is_root) {
    // Bypasses stdio, whose lock the interrupted thread may hold.
    const std::string message = std::string(isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "") +
                                "ballast: " + stop_signal_message + '\n';
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
  }
  _exit(EX_TEMPFAIL);
}

}  // namespace

std::stop_token install_stop_handlers(bool is_root) {
  signal_stop_source = new std::stop_source;
  sem_init(&signal_semaphore, 0, 0);
  std::thread(run_watchdog, is_root, get_stop_timeout(is_root)).detach();
  struct sigaction action{};
  action.sa_handler = handle_stop_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM}) sigaction(signal, &action, nullptr);
  for (const int signal : {SIGINT, SIGHUP}) {
    // Background jobs and nohup ignore these signals; keep them ignored.
    struct sigaction inherited_action{};
    sigaction(signal, nullptr, &inherited_action);
    if (inherited_action.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  return signal_stop_source->get_token();
}

void set_final_exit_status(int status) {
  final_exit_status = status;
  block_if_exiting();
}

}  // namespace ballast
