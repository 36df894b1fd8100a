#pragma once

#include <chrono>
#include <cstdio>
#include <string>

namespace ballast {

/// Reports the progress and the estimated remaining time of one phase of a run: as a progress bar
/// on a terminal, and as periodic lines in a log.
class ProgressReporter {
 public:
  /// If `stream` is null, it only measures the elapsed time.
  ProgressReporter(std::string phase, std::FILE* stream);
  ~ProgressReporter();
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;

  /// `progress` is the completed fraction, in [0, 1].
  void update(double progress);
  void finish();
  [[nodiscard]] double get_elapsed_seconds() const;

 private:
  void erase_bar();

  std::string phase_;
  std::FILE* stream_;
  bool is_terminal_;
  bool is_bar_drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_report_seconds_ = 0;
};

/// Formats `seconds` as, for example, "42 s" or "3 min 5 s".
std::string format_duration(double seconds);

}  // namespace ballast
