#pragma once

#include <ballast/parallel/backend.hpp>

#include <string>
#include <vector>

namespace ballast {

struct Context;

/// Cumulative communication counters of one communicator on this rank, for cost models.
struct CommunicationStats {
  size_t collective_count = 0;
  /// Received by every rank: broadcasts, gathers and reductions
  size_t replicated_bytes = 0;
  size_t exchanged_bytes = 0;  ///< sent by this rank in all-to-alls, including to itself
};

/// Typed collectives over a Backend. No operation adds floating-point numbers, so no result depends
/// on the number of ranks.
class Communicator {
 public:
  /// This process alone, without MPI.
  Communicator();
  explicit Communicator(std::shared_ptr<Backend> backend);
  /// Returns all MPI ranks, or this process alone if MPI is not initialised. Defined in mpi/.
  static Communicator world();
  /// Allows a communicator to be passed for a Context with default settings.
  operator Context() const;

  /// Returns a communicator of the ranks that pass the same `colour`.
  [[nodiscard]] Communicator split(size_t colour) const;
  /// Returns a communicator of the ranks that share memory with this one.
  [[nodiscard]] Communicator split_by_host() const;

  [[nodiscard]] size_t rank() const { return rank_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] Backend& get_backend() const { return *backend_; }
  [[nodiscard]] CommunicationStats get_stats() const;

  /// Copies the vector or string `values` from rank `root` to every rank, resizing it.
  template <class Sequence>
  void broadcast(Sequence& values, size_t root = 0) const {
    size_t count = values.size();
    broadcast_bytes(std::as_writable_bytes(std::span(&count, 1)), root);
    values.resize(count);
    broadcast_in_place(std::span(values), root);
  }

  /// Broadcasts `values` from rank `root`. Its size must be equal on all ranks.
  template <class T>
  void broadcast_in_place(std::span<T> values, size_t root) const {
    broadcast_bytes(std::as_writable_bytes(values), root);
  }

  /// Returns the concatenation of all ranks' `local_values`, in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const std::vector<T>& local_values) const {
    std::vector<T> gathered;
    gather_bytes(std::as_bytes(std::span(local_values)), make_resize_function(gathered));
    return gathered;
  }

  /// Sends `counts[r]` values of `send_buffer` to each rank r, and fills `receive_buffer` in rank
  /// order.
  template <class T>
  void all_to_all(std::span<const T> send_buffer, std::span<const size_t> counts,
                  std::vector<T>& receive_buffer) const {
    exchange_bytes(std::as_bytes(send_buffer), counts, sizeof(T),
                   make_resize_function(receive_buffer));
  }

  /// Replaces each of `candidates` by the best one that any rank has at that index.
  void all_reduce_argmax(std::span<ScoredCandidate> candidates) const;
  [[nodiscard]] size_t all_reduce_sum(size_t local_value) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the error
  /// of the lowest such rank; see `throw_collective_error` for the types. Other errors take
  /// precedence over Interrupted. On a single rank, the exception propagates unchanged.
  void run_and_sync_errors(const std::function<void()>& work) const;
  /// Like `run_and_sync_errors`, but only the root runs `work`.
  void run_on_root(const std::function<void()>& work) const;

  /// Returns whether every rank has thrown `error`, so that its handler may communicate.
  [[nodiscard]] bool is_collective(const std::exception& error) const;
  /// Runs `work`, which may communicate. Other ranks may be blocked on a rank that throws, so an
  /// error that is not collective is printed and aborts the job.
  void run_or_abort(const std::function<void()>& work) const;

 private:
  struct Counters;
  using ResizeFunction = Backend::ResizeFunction;

  template <class T>
  static ResizeFunction make_resize_function(std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    return [&values](size_t byte_count) {
      values.resize(byte_count / sizeof(T));
      return std::as_writable_bytes(std::span(values)).data();
    };
  }

  void broadcast_bytes(std::span<std::byte> bytes, size_t root) const;
  void gather_bytes(std::span<const std::byte> local_bytes, const ResizeFunction& resize) const;
  void exchange_bytes(std::span<const std::byte> send_buffer, std::span<const size_t> counts,
                      size_t value_size, const ResizeFunction& resize) const;

  std::shared_ptr<Backend> backend_;
  std::shared_ptr<Counters> counters_;
  size_t rank_ = 0;
  size_t size_ = 1;
};

}  // namespace ballast
