#pragma once

#include <stop_token>

namespace ballast {

inline constexpr const char* stop_signal_message =
    "stopped by a signal; rerun the same command to resume from the saved work";

/// Makes SIGUSR1, SIGUSR2, SIGTERM, SIGINT and SIGHUP trigger the returned token. If the process is
/// still running about one second later, a watchdog thread runs the exit hooks and exits with
/// status 75, printing a message if `is_root`. Call it once.
std::stop_token install_stop_handlers(bool is_root);

/// Records that the command has finished: the watchdog then exits with `status` and prints nothing.
void set_final_exit_status(int status);

}  // namespace ballast
