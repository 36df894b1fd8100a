#pragma once

#include <ballast/core/numeric.hpp>

#include <functional>
#include <memory>
#include <span>

namespace ballast {

/// The operand of `all_reduce_argmax`. The highest `score` wins; ties go to the lowest `id`.
struct ScoredCandidate {
  double score = -infinity;
  std::uint64_t id = std::numeric_limits<std::uint64_t>::max();

  [[nodiscard]] bool is_better_than(const ScoredCandidate& other) const {
    return score > other.score || (score == other.score && id < other.id);
  }
};

/// The transport of a Communicator: collectives on bytes. A host program with its own transport
/// implements the pure virtual functions, which are sufficient for the whole API.
class Backend {
 public:
  /// Resizes the receive buffer to `byte_count` and returns its address.
  using ResizeFunction = std::function<std::byte*(size_t byte_count)>;

  virtual ~Backend() = default;

  [[nodiscard]] virtual size_t get_rank() const = 0;
  [[nodiscard]] virtual size_t get_size() const = 0;
  /// The size of `bytes` is equal on all ranks.
  virtual void broadcast(std::span<std::byte> bytes, size_t root) = 0;
  /// Receives the concatenation of all ranks' `local_bytes`, in rank order.
  virtual void all_gather(std::span<const std::byte> local_bytes, const ResizeFunction& resize) = 0;
  /// Sends the next `byte_counts[r]` bytes of `send_buffer` to each rank r, and receives in rank
  /// order.
  virtual void all_to_all(std::span<const std::byte> send_buffer,
                          std::span<const size_t> byte_counts, const ResizeFunction& resize) = 0;
  /// Terminates all ranks.
  virtual void abort(int exit_status) = 0;

  // The default reductions use `all_gather`.
  virtual void all_reduce_argmax(std::span<ScoredCandidate> candidates);
  virtual size_t all_reduce_sum(size_t local_value);

  // Only the runner needs the remaining functions. The defaults throw std::logic_error.
  virtual std::shared_ptr<Backend> split(size_t colour);
  virtual std::shared_ptr<Backend> split_by_host();
  /// Sends an empty message to every rank, without blocking.
  virtual void notify_all();
  virtual bool has_notification();
  /// Receives `count` notifications, and completes those that this rank sent.
  virtual void complete_notifications(size_t count);
};

/// Returns the backend of a single process, which needs no MPI.
std::shared_ptr<Backend> make_serial_backend();

}  // namespace ballast
