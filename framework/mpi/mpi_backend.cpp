#include <ballast/mpi/mpi_backend.hpp>
#include <ballast/parallel/communicator.hpp>

#include <mpi.h>

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

// MPI counts are `int`, so longer messages are sent in chunks.
constexpr size_t max_chunk_bytes = size_t{1} << 30;

template <class Byte, class Function>
void for_each_chunk(std::span<Byte> bytes, const Function& function) {
  for (size_t offset = 0; offset < bytes.size(); offset += max_chunk_bytes) {
    function(bytes.data() + offset,
             checked_cast<int>(std::min(max_chunk_bytes, bytes.size() - offset)));
  }
}

void reduce_argmax(void* input, void* output, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    const ScoredCandidate& candidate = static_cast<const ScoredCandidate*>(input)[i];
    ScoredCandidate& best = static_cast<ScoredCandidate*>(output)[i];
    if (candidate.is_better_than(best)) best = candidate;
  }
}

struct ArgmaxReduction {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;

  ArgmaxReduction() {
    MPI_Type_contiguous(sizeof(ScoredCandidate), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(reduce_argmax, /*commute=*/1, &operation);
  }
};

class MpiBackend final : public Backend {
 public:
  /// Takes ownership of `handle`. A single rank gets the serial backend, which makes no MPI call.
  static std::shared_ptr<Backend> make(MPI_Comm handle) {
    auto backend = std::make_shared<MpiBackend>(handle);
    return backend->size_ == 1 ? make_serial_backend() : backend;
  }

  explicit MpiBackend(MPI_Comm handle) : handle_(handle) {
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
  }
  MpiBackend(const MpiBackend&) = delete;
  MpiBackend& operator=(const MpiBackend&) = delete;
  ~MpiBackend() override {
    if (is_mpi_active()) MPI_Comm_free(&handle_);
  }

  [[nodiscard]] size_t get_rank() const override { return rank_; }
  [[nodiscard]] size_t get_size() const override { return size_; }

  void broadcast(std::span<std::byte> bytes, size_t root) override {
    for_each_chunk(bytes, [&](std::byte* chunk, int size) {
      MPI_Bcast(chunk, size, MPI_BYTE, checked_cast<int>(root), handle_);
    });
  }

  void all_gather(std::span<const std::byte> local_bytes, const ResizeFunction& resize) override {
    std::vector<std::uint64_t> offsets(size_ + 1);
    const std::uint64_t local_size = local_bytes.size();
    MPI_Allgather(&local_size, 1, MPI_UINT64_T, &offsets[1], 1, MPI_UINT64_T, handle_);
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::byte* const buffer = resize(offsets.back());
    std::ranges::copy(local_bytes, buffer + offsets[rank_]);
    if (offsets.back() > max_chunk_bytes) {
      for (int r = 0; r < size_; ++r) broadcast({buffer + offsets[r], buffer + offsets[r + 1]}, r);
      return;
    }
    const std::vector<int> displacements(offsets.begin(), offsets.end());
    std::vector<int> sizes(size_ + 1);
    std::adjacent_difference(displacements.begin(), displacements.end(), sizes.begin());
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer, &sizes[1], displacements.data(), MPI_BYTE,
                   handle_);
  }

  void all_to_all(std::span<const std::byte> send_buffer, std::span<const size_t> byte_counts,
                  const ResizeFunction& resize) override {
    const std::vector<std::uint64_t> send_sizes(byte_counts.begin(), byte_counts.end());
    std::vector<std::uint64_t> receive_sizes(size_);
    MPI_Alltoall(send_sizes.data(), 1, MPI_UINT64_T, receive_sizes.data(), 1, MPI_UINT64_T,
                 handle_);
    std::byte* receive_buffer = resize(std::reduce(receive_sizes.begin(), receive_sizes.end()));
    std::vector<MPI_Request> requests;
    for (int peer = 0; peer < size_; ++peer) {
      for_each_chunk(std::span(receive_buffer, receive_sizes[peer]),
                     [&](std::byte* chunk, int size) {
                       MPI_Irecv(chunk, size, MPI_BYTE, peer, 0, handle_, &requests.emplace_back());
                     });
      for_each_chunk(send_buffer.first(send_sizes[peer]), [&](const std::byte* chunk, int size) {
        MPI_Isend(chunk, size, MPI_BYTE, peer, 0, handle_, &requests.emplace_back());
      });
      receive_buffer += receive_sizes[peer];
      send_buffer = send_buffer.subspan(send_sizes[peer]);
    }
    MPI_Waitall(checked_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

  void abort(int exit_status) override { MPI_Abort(MPI_COMM_WORLD, exit_status); }

  void all_reduce_argmax(std::span<ScoredCandidate> candidates) override {
    static const ArgmaxReduction reduction;
    MPI_Allreduce(MPI_IN_PLACE, candidates.data(), checked_cast<int>(candidates.size()),
                  reduction.type, reduction.operation, handle_);
  }

  size_t all_reduce_sum(size_t local_value) override {
    std::uint64_t sum = local_value;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, handle_);
    return sum;
  }

  std::shared_ptr<Backend> split(size_t colour) override {
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Comm_split(handle_, checked_cast<int>(colour), 0, &handle);
    return make(handle);
  }

  std::shared_ptr<Backend> split_by_host() override {
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle);
    return make(handle);
  }

  void notify_all() override {
    for (int peer = 0; peer < size_; ++peer)
      MPI_Isend(nullptr, 0, MPI_BYTE, peer, 0, handle_, &notifications_.emplace_back());
  }

  bool has_notification() override {
    // A probe that finds nothing makes progress on pending messages, which a second one then sees.
    int has_message = 0;
    for (int attempt = 0; attempt < 2 && has_message == 0; ++attempt)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, handle_, &has_message, MPI_STATUS_IGNORE);
    return has_message != 0;
  }

  void complete_notifications(size_t count) override {
    for (; count > 0; --count)
      MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, handle_, MPI_STATUS_IGNORE);
    MPI_Waitall(checked_cast<int>(notifications_.size()), notifications_.data(),
                MPI_STATUSES_IGNORE);
    notifications_.clear();
  }

 private:
  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
  std::vector<MPI_Request> notifications_;
};

}  // namespace

bool is_mpi_active() {
  int is_initialised = 0;
  int is_finalised = 0;
  MPI_Initialized(&is_initialised);
  MPI_Finalized(&is_finalised);
  return is_initialised != 0 && is_finalised == 0;
}

Communicator Communicator::world() {
  if (!is_mpi_active()) return {};
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &handle);
  return Communicator(MpiBackend::make(handle));
}

}  // namespace ballast
