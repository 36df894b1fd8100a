#include "worker_thread.hpp"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace ballast::python {

// std::counting_semaphore yields before it blocks, which costs a time slice on a busy machine.
struct WorkerThread::State {
  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> job;
  bool should_exit = false;

  // Returns an empty function if the thread should exit.
  std::function<void()> wait_for_job() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return should_exit || job; });
    return should_exit ? nullptr : std::exchange(job, {});
  }
};

WorkerThread::WorkerThread() : state_(std::make_shared<State>()), process_id_(getpid()) {
  std::thread([state = state_] {
    while (const std::function<void()> job = state->wait_for_job()) job();
  }).detach();
}

WorkerThread::~WorkerThread() {
  if (!is_in_creating_process()) return;  // the mutex may have been locked during `fork`
  const std::scoped_lock lock(state_->mutex);
  state_->should_exit = true;
  state_->changed.notify_one();
}

void WorkerThread::start(std::function<void()> job) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->job = std::move(job);
  }
  state_->changed.notify_one();
}

bool WorkerThread::is_in_creating_process() const { return process_id_ == getpid(); }

}  // namespace ballast::python
