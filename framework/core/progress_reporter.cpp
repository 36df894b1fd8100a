#include <ballast/core/progress_reporter.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ballast {

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  const long rounded_seconds = std::lround(seconds);
  if (rounded_seconds < 60) return fmt::format("{} s", rounded_seconds);
  if (rounded_seconds < 3600)
    return fmt::format("{} min {} s", rounded_seconds / 60, rounded_seconds % 60);
  return fmt::format("{} h {} min", rounded_seconds / 3600, rounded_seconds / 60 % 60);
}

ProgressReporter::ProgressReporter(std::string phase, std::FILE* stream)
    : phase_(std::move(phase)),
      stream_(stream),
      is_terminal_(stream != nullptr && isatty(fileno(stream)) != 0) {}

ProgressReporter::~ProgressReporter() { erase_bar(); }

double ProgressReporter::get_elapsed_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressReporter::update(double progress) {
  const double elapsed = get_elapsed_seconds();
  // The interval between log lines grows with the elapsed time, so that a day-long phase writes
  // about 70 lines.
  const double min_interval = is_terminal_ ? 0.1 : std::max(10.0, last_report_seconds_ / 8);
  if (stream_ == nullptr || progress <= 0 || elapsed - last_report_seconds_ < min_interval) return;
  last_report_seconds_ = elapsed;
  progress = std::min(progress, 1.0);
  const std::string status = fmt::format("{:.0f}%, {} left", 100 * progress,
                                         format_duration(elapsed * (1 - progress) / progress));
  if (is_terminal_) {
    const std::string bar(static_cast<size_t>(20 * progress), '#');
    fmt::print(stream_, "\r\033[K{:.30} [{:<20}] {}", phase_, bar, status);
    is_bar_drawn_ = true;
  } else {
    fmt::print(stream_, "{}: {}\n", phase_, status);
  }
  std::fflush(stream_);
}

void ProgressReporter::finish() {
  erase_bar();
  if (stream_ != nullptr)
    fmt::print(stream_, "{}: done in {}\n", phase_, format_duration(get_elapsed_seconds()));
}

void ProgressReporter::erase_bar() {
  if (std::exchange(is_bar_drawn_, false)) std::fputs("\r\033[K", stream_);
}

}  // namespace ballast
