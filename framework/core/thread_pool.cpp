#include <ballast/core/thread_pool.hpp>

#include <unistd.h>

#include <atomic>
#include <memory>
#include <thread>

namespace ballast {
namespace {

// Returns the first value other than `old_value`. Tree growing starts a loop every few
// microseconds, so it polls before it sleeps.
int wait_for_change(const std::atomic<int>& variable, int old_value) {
  constexpr int poll_count = 400;
  for (int i = 0; i < poll_count && variable == old_value; ++i) std::this_thread::yield();
  variable.wait(old_value);
  return variable;
}

class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() {
    is_stopping_ = true;
    wake_workers();
  }

  /// False in a forked child, which has none of the worker threads.
  [[nodiscard]] bool is_in_creating_process() const { return process_id_ == getpid(); }

  void run(int worker_count, const std::function<void()>& job) {
    while (std::ssize(workers_) < worker_count)
      workers_.emplace_back([this, generation = generation_.load()] { run_worker(generation); });
    job_ = &job;
    finished_count_ = 0;
    open_slot_count_ = worker_count;
    wake_workers();
    job();
    const int started_count = worker_count - open_slot_count_.exchange(0);
    for (int count = finished_count_; count < started_count;)
      count = wait_for_change(finished_count_, count);
  }

 private:
  void wake_workers() {
    ++generation_;
    generation_.notify_all();
  }

  bool try_claim_slot() {
    int count = open_slot_count_;
    while (count > 0 && !open_slot_count_.compare_exchange_weak(count, count - 1)) {
    }
    return count > 0;
  }

  void run_worker(int generation) {
    while (!is_stopping_) {
      generation = wait_for_change(generation_, generation);
      if (!try_claim_slot()) continue;
      (*job_)();
      ++finished_count_;
      finished_count_.notify_one();
    }
  }

  pid_t process_id_ = getpid();
  const std::function<void()>* job_ = nullptr;
  std::atomic<int> generation_ = 0;
  std::atomic<int> open_slot_count_ = 0;
  std::atomic<int> finished_count_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

struct ThreadPoolDeleter {
  void operator()(ThreadPool* pool) const {
    if (pool->is_in_creating_process()) delete pool;
  }
};

}  // namespace

void run_on_thread_pool(size_t worker_count, const std::function<void()>& job) {
  thread_local std::unique_ptr<ThreadPool, ThreadPoolDeleter> pool;
  if (!pool || !pool->is_in_creating_process()) pool.reset(new ThreadPool);
  pool->run(checked_cast<int>(worker_count), job);
}

}  // namespace ballast
