#include "worker_call.hpp"

#include <ballast/core/error.hpp>
#include <ballast/parallel/collective_error.hpp>

#include "gil.hpp"
#include "mpi4py_backend.hpp"
#include "worker_thread.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace ballast::python {
namespace {

using Clock = std::chrono::steady_clock;
using Collective = std::function<void()>;

constexpr std::chrono::milliseconds signal_check_interval(50);

// What the worker has published since the calling thread last looked.
struct WorkerEvents {
  DoubleVector progress_values;
  const Collective* collective = nullptr;  // the worker is blocked until this has run
  bool is_finished = false;

  [[nodiscard]] bool is_ready() const { return collective != nullptr || is_finished; }
};

// The state that the calling thread shares with the worker during a computation.
//
// The ranks exchange their status before each collective, at the end, and at each signal check.
// A rank that is interrupted reports so in its next exchange, which is then the last on all ranks.
// No MPI call is left unmatched, so the communicator remains usable.
class WorkerCall {
 public:
  explicit WorkerCall(const PythonContext& python_context)
      : comm_(python_context.comm),
        is_collective_(!comm_.is_none()),
        reports_progress_(!python_context.on_progress.is_none()),
        // The default depends on the affinity mask of the calling thread.
        thread_count_(python_context.thread_count > 0 || is_collective_
                          ? python_context.thread_count
                          : get_thread_count()) {}

  // Runs on the worker.
  void run(const Computation& computation) {
    try {
      computation(make_context());
    } catch (const CollectiveError&) {
      error_ = std::current_exception();
    } catch (...) {
      error_ = std::current_exception();
      is_error_local_ = is_collective_;
    }
    publish([&] { events_.is_finished = true; });
  }

  // Runs on the calling thread. Returns the worker's error, or throws if the call is cancelled.
  std::exception_ptr wait(nb::handle on_progress) {
    for (auto deadline = Clock::now() + signal_check_interval;;) {
      const WorkerEvents events = run_without_gil([&] { return wait_for_events(deadline); });
      handle_local_events(events, on_progress);
      if (!events.is_ready() && Clock::now() < deadline) continue;
      const bool is_ready = is_collective_ ? are_ranks_ready(events) : events.is_ready();
      if (is_ready && events.is_finished) return error_;
      if (is_ready) run_collective(*events.collective);
      deadline = Clock::now() + signal_check_interval;
    }
  }

  void cancel() {
    publish([&] { stop_source_.request_stop(); });
  }

 private:
  Context make_context() {
    Context context{.thread_count = thread_count_, .stop_token = stop_source_.get_token()};
    if (reports_progress_) {
      context.on_progress = [this](double progress) {
        publish([&] { events_.progress_values.push_back(progress); });
      };
    }
    if (!is_collective_) return context;
    context.communicator = Communicator(make_mpi4py_backend(
        comm_, [this](const Collective& collective) { request_collective(collective); }));
    const size_t default_thread_count = compute_default_rank_threads(context.communicator);
    if (context.thread_count == 0) context.thread_count = default_thread_count;
    return context;
  }

  void publish(const std::function<void()>& update) {
    {
      const std::scoped_lock lock(mutex_);
      update();
    }
    changed_.notify_all();
  }

  void request_collective(const Collective& collective) {
    publish([&] { events_.collective = &collective; });
    std::unique_lock lock(mutex_);
    changed_.wait(
        lock, [this] { return events_.collective == nullptr || stop_source_.stop_requested(); });
    if (std::exchange(events_.collective, nullptr) != nullptr)
      throw_collective_error({ErrorInfo::Type::interrupted, Interrupted().what()});
  }

  WorkerEvents wait_for_events(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline,
                        [this] { return events_.is_ready() || !events_.progress_values.empty(); });
    return {std::exchange(events_.progress_values, {}), events_.collective, events_.is_finished};
  }

  // Runs the callbacks and the signal handlers. Reports an error to the other ranks, and throws it.
  void handle_local_events(const WorkerEvents& events, nb::handle on_progress) const {
    try {
      for (const double progress : events.progress_values) on_progress(progress);
      check_signals();
    } catch (const nb::python_error& error) {
      const bool is_interrupt = error.matches(PyExc_KeyboardInterrupt);
      if (is_collective_)
        exchange_status(comm_, is_interrupt ? RankStatus::interrupted : RankStatus::failed);
      throw;
    }
    if (events.is_finished && is_error_local_) {
      exchange_status(comm_, RankStatus::failed);
      std::rethrow_exception(error_);
    }
  }

  [[nodiscard]] bool are_ranks_ready(const WorkerEvents& events) const {
    const RankStatus status =
        exchange_status(comm_, events.is_ready() ? RankStatus::ready : RankStatus::busy);
    if (status == RankStatus::interrupted) throw Interrupted();
    if (status == RankStatus::failed) throw std::runtime_error("another rank raised an exception");
    return status == RankStatus::ready;
  }

  void run_collective(const Collective& collective) {
    try {
      collective();
    } catch (const std::exception& error) {
      // The other ranks are blocked in this collective.
      fmt::print(stderr, "ballast: {}\n", error.what());
      comm_.attr("Abort")(1);
    }
    publish([&] { events_.collective = nullptr; });
  }

  ExitGuard exit_guard_;
  nb::handle comm_;  // dereferenced only on the calling thread
  bool is_collective_;
  bool reports_progress_;
  size_t thread_count_;
  std::stop_source stop_source_;

  std::mutex mutex_;
  std::condition_variable changed_;
  WorkerEvents events_;
  std::exception_ptr error_;
  bool is_error_local_ = false;  // the other ranks do not know of `error_`
};

}  // namespace

void run_on_worker(const PythonContext& python_context, Computation computation) {
  // Empty during a call, so a callback or a signal handler that computes gets another worker.
  static std::unique_ptr<WorkerThread> idle_worker;
  std::unique_ptr<WorkerThread> worker = std::move(idle_worker);
  if (!worker || !worker->is_in_creating_process()) worker = std::make_unique<WorkerThread>();

  const auto call = std::make_shared<WorkerCall>(python_context);
  worker->start([call, computation = std::move(computation)] { call->run(computation); });
  std::exception_ptr error;
  try {
    error = call->wait(python_context.on_progress);
  } catch (...) {
    call->cancel();
    throw;
  }
  idle_worker = std::move(worker);
  if (error) std::rethrow_exception(error);
}

}  // namespace ballast::python
