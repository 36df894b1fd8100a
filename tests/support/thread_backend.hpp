#pragma once

#include <ballast/parallel/communicator.hpp>

#include <algorithm>
#include <barrier>
#include <cstdlib>
#include <future>

namespace ballast::testing {

/// A Backend whose ranks are threads. Like a host program, it implements only the pure virtual
/// functions.
class ThreadBackend : public Backend {
 public:
  struct SharedState {
    explicit SharedState(size_t rank_count)
        : barrier(checked_cast<std::ptrdiff_t>(rank_count)),
          messages(rank_count, std::vector<std::span<const std::byte>>(rank_count)) {}

    std::barrier<> barrier;
    std::vector<std::vector<std::span<const std::byte>>> messages;  ///< by receiver, then sender
  };

  ThreadBackend(std::shared_ptr<SharedState> state, size_t rank)
      : state_(std::move(state)), rank_(rank) {}

  [[nodiscard]] size_t get_rank() const override { return rank_; }
  [[nodiscard]] size_t get_size() const override { return state_->messages.size(); }

  void broadcast(std::span<std::byte> bytes, size_t root) override {
    std::vector<std::byte> root_bytes;
    if (rank_ == root) root_bytes.assign_range(bytes);
    all_gather(root_bytes, [&](size_t /*byte_count*/) { return bytes.data(); });
  }

  void all_gather(std::span<const std::byte> local_bytes, const ResizeFunction& resize) override {
    for (auto& receiver_messages : state_->messages) receiver_messages[rank_] = local_bytes;
    receive_messages(resize);
  }

  void all_to_all(std::span<const std::byte> send_buffer, std::span<const size_t> byte_counts,
                  const ResizeFunction& resize) override {
    for (size_t receiver = 0; receiver < get_size(); ++receiver) {
      state_->messages[receiver][rank_] = send_buffer.first(byte_counts[receiver]);
      send_buffer = send_buffer.subspan(byte_counts[receiver]);
    }
    receive_messages(resize);
  }

  void abort(int exit_status) override { std::_Exit(exit_status); }

 private:
  void receive_messages(const ResizeFunction& resize) {
    state_->barrier.arrive_and_wait();
    size_t byte_count = 0;
    for (const auto message : state_->messages[rank_]) byte_count += message.size();
    std::byte* output = resize(byte_count);
    for (const auto message : state_->messages[rank_])
      output = std::ranges::copy(message, output).out;
    state_->barrier.arrive_and_wait();
  }

  std::shared_ptr<SharedState> state_;
  size_t rank_;
};

/// Calls `work(communicator)` on `rank_count` threads, and returns the future of each rank. `work`
/// must not use Boost.Test's assertions, which are not thread-safe.
template <class Work>
auto run_on_thread_ranks(size_t rank_count, const Work& work) {
  const auto state = std::make_shared<ThreadBackend::SharedState>(rank_count);
  std::vector<std::future<decltype(work(Communicator()))>> futures;
  for (size_t rank = 0; rank < rank_count; ++rank) {
    futures.push_back(std::async(std::launch::async, work,
                                 Communicator(std::make_shared<ThreadBackend>(state, rank))));
  }
  for (const auto& future : futures) future.wait();
  return futures;
}

}  // namespace ballast::testing
