#pragma once

#include <ballast/core/threads.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

/// The resources of a computation. None of them changes its result.
struct Context {
  Communicator communicator;  ///< default: this process alone, without MPI
  size_t thread_count = 0;    ///< per rank; 0 is the default of `get_thread_count`
  /// A stop request on any rank makes the computation throw Interrupted on all ranks.
  std::stop_token stop_token;
  /// Called on the calling thread, and must not communicate. It is set on all ranks or on none. An
  /// exception that it throws ends the computation on all ranks.
  std::function<void(double progress)> on_progress;

  /// Applies `thread_count` and `stop_token` to the calling thread, until the result is destroyed.
  [[nodiscard]] ExecutionScope make_scope() const {
    return ExecutionScope(thread_count, stop_token);
  }

  /// Returns a copy for a phase that spans [`begin`, `end`] of this computation's progress.
  [[nodiscard]] Context make_phase(double begin, double end) const {
    return {communicator, thread_count, stop_token, scale_progress(on_progress, begin, end)};
  }

  /// A safe point: checks for a stop request, and calls `on_progress`. Collective.
  void report_progress(double progress) const {
    communicator.run_and_sync_errors([&] {
      if (on_progress) on_progress(progress);
      throw_if_stop_requested();
    });
  }

  /// Returns `report_progress` as a callback, which is empty if `on_progress` is.
  [[nodiscard]] ProgressCallback make_progress_callback() const {
    if (!on_progress) return {};
    return [context = *this](double progress) { context.report_progress(progress); };
  }
};

}  // namespace ballast
