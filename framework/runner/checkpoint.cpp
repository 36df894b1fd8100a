#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/exit_hook.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/core/progress_reporter.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/runner/checkpoint.hpp>

#include <experimental/scope>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <mutex>

namespace ballast {
namespace {

// A copy of the replay log at a recent safe point, which the watchdog thread can save.
class ReplayLogSnapshot {
 public:
  void update(const Int64Vector& data, double seconds) {
    const std::scoped_lock lock(mutex_);
    data_ = data;
    // Copying takes at most about 1% of the time.
    next_update_seconds_ = seconds + 2e-7 * static_cast<double>(data.size());
  }

  [[nodiscard]] bool is_due(double seconds) const { return seconds >= next_update_seconds_; }

  Int64Vector get_data() {
    const std::scoped_lock lock(mutex_);
    return data_;
  }

 private:
  std::mutex mutex_;
  Int64Vector data_;
  double next_update_seconds_ = 0;
};

}  // namespace

Int64Vector Checkpoint::load() const {
  if (!has_valid_checksum(file_)) return {};
  if (log_ != nullptr) fmt::print(log_, "resuming a fit from its checkpoint\n");
  const std::string bytes =
      read_file_head(file_, std::filesystem::file_size(file_) - compute_digest("").size());
  Int64Vector data(bytes.size() / sizeof(std::int64_t));
  std::memcpy(data.data(), bytes.data(), std::span(data).size_bytes());
  return data;
}

// Writes raw bytes, since the watchdog thread cannot use the HDF5 layer.
void Checkpoint::save(const Int64Vector& data) const {
  if (data.empty()) return;
  write_file_atomically(file_, [&](const std::filesystem::path& temporary_file) {
    std::ofstream out(temporary_file, std::ios::binary);
    out << std::string_view(reinterpret_cast<const char*>(data.data()),
                            std::span(data).size_bytes());
    out.close();
    if (!out) throw_write_error(file_);
    append_checksum(temporary_file, file_);
  });
}

void Checkpoint::run(TaskContext& context, const std::function<void(double)>& on_safe_point,
                     const std::function<void()>& task) const {
  const Communicator& communicator = context.communicator;
  Int64Vector data;
  communicator.run_on_root([&] { data = load(); });
  communicator.broadcast(data);
  context.replay_log = ReplayLog(std::move(data));

  const ProgressReporter timer("", nullptr);
  double last_save_seconds = 0;
  ReplayLogSnapshot snapshot;
  const ExitHook final_save([&] { save(snapshot.get_data()); });
  context.on_progress = [&](double progress) {
    if (communicator.is_root() && snapshot.is_due(timer.get_elapsed_seconds()))
      snapshot.update(context.replay_log.get_data(), timer.get_elapsed_seconds());
    on_safe_point(progress);
    if (!communicator.is_root() ||
        timer.get_elapsed_seconds() - last_save_seconds < static_cast<double>(interval_seconds_))
      return;
    save(context.replay_log.get_data());
    last_save_seconds = timer.get_elapsed_seconds();
  };
  const std::experimental::scope_exit reset_callback([&] { context.on_progress = nullptr; });
  try {
    context.report_progress(0);
    task();
  } catch (const Interrupted& error) {
    if (communicator.is_collective(error))
      communicator.run_on_root([&] { save(context.replay_log.get_data()); });
    throw;
  }
}

}  // namespace ballast
