#include <ballast/parallel/collective_error.hpp>
#include <ballast/parallel/communicator.hpp>
#include <ballast/parallel/context.hpp>

#include <fmt/core.h>

#include <atomic>

namespace ballast {

// Atomic, because threads may share a single-process communicator.
struct Communicator::Counters {
  std::atomic<size_t> collective_count = 0;
  std::atomic<size_t> replicated_bytes = 0;
  std::atomic<size_t> exchanged_bytes = 0;

  void add_collective(size_t byte_count) {
    ++collective_count;
    replicated_bytes += byte_count;
  }
};

Communicator::Communicator() : Communicator(make_serial_backend()) {}

Communicator::Communicator(std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)),
      counters_(std::make_shared<Counters>()),
      rank_(backend_->get_rank()),
      size_(backend_->get_size()) {}

Communicator::operator Context() const { return {.communicator = *this}; }

Communicator Communicator::split(size_t colour) const {
  return Communicator(backend_->split(colour));
}

Communicator Communicator::split_by_host() const { return Communicator(backend_->split_by_host()); }

CommunicationStats Communicator::get_stats() const {
  return {counters_->collective_count, counters_->replicated_bytes, counters_->exchanged_bytes};
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, size_t root) const {
  counters_->add_collective(bytes.size());
  backend_->broadcast(bytes, root);
}

void Communicator::gather_bytes(std::span<const std::byte> local_bytes,
                                const ResizeFunction& resize) const {
  counters_->add_collective(size_ * sizeof(size_t));  // the sizes are gathered first
  backend_->all_gather(local_bytes, [&](size_t byte_count) {
    counters_->add_collective(byte_count);
    return resize(byte_count);
  });
}

void Communicator::exchange_bytes(std::span<const std::byte> send_buffer,
                                  std::span<const size_t> counts, size_t value_size,
                                  const ResizeFunction& resize) const {
  counters_->add_collective(0);
  counters_->exchanged_bytes += send_buffer.size();
  std::vector<size_t> byte_counts;
  for (const size_t count : counts) byte_counts.push_back(count * value_size);
  backend_->all_to_all(send_buffer, byte_counts, resize);
}

void Communicator::all_reduce_argmax(std::span<ScoredCandidate> candidates) const {
  counters_->add_collective(candidates.size_bytes());
  backend_->all_reduce_argmax(candidates);
}

size_t Communicator::all_reduce_sum(size_t local_value) const {
  counters_->add_collective(sizeof(local_value));
  return backend_->all_reduce_sum(local_value);
}

void Communicator::run_and_sync_errors(const std::function<void()>& work) const {
  ErrorInfo error;
  ScoredCandidate first_failure;
  try {
    work();
  } catch (const std::exception&) {
    if (size_ == 1) throw;
    error = ErrorInfo::from_current_exception();
    first_failure = {error.type == ErrorInfo::Type::interrupted ? 0.0 : 1.0, rank_};
  }
  all_reduce_argmax({&first_failure, 1});
  if (first_failure.id >= size_) return;
  broadcast(error.message, first_failure.id);
  broadcast_in_place(std::span(&error.type, 1), first_failure.id);
  throw_collective_error(error);
}

void Communicator::run_on_root(const std::function<void()>& work) const {
  run_and_sync_errors([&] {
    if (is_root()) work();
  });
}

bool Communicator::is_collective(const std::exception& error) const {
  return size_ == 1 || dynamic_cast<const CollectiveError*>(&error) != nullptr;
}

void Communicator::run_or_abort(const std::function<void()>& work) const {
  try {
    work();
  } catch (const std::exception& exception) {
    if (is_collective(exception)) throw;
    const auto error = ErrorInfo::from_current_exception();
    fmt::print(stderr, "ballast: {}\n", error.message);
    backend_->abort(error.get_exit_status());
  }
}

}  // namespace ballast
