#include "mpi4py_backend.hpp"

#include <ballast/core/threads.hpp>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace ballast::python {
namespace {

// MPI counts and displacements are `int`, so a longer message is sent in chunks.
constexpr size_t max_message_bytes = size_t{1} << 26;

template <class T>
nb::object make_memoryview(std::span<T> values) {
  static char empty_buffer = 0;
  const void* const data = values.empty() ? static_cast<const void*>(&empty_buffer) : values.data();
  PyObject* const view = PyMemoryView_FromMemory(static_cast<char*>(const_cast<void*>(data)),
                                                 checked_cast<Py_ssize_t>(values.size_bytes()),
                                                 std::is_const_v<T> ? PyBUF_READ : PyBUF_WRITE);
  if (view == nullptr) throw nb::python_error();
  return nb::steal(view);
}

// Returns mpi4py's specification of a buffer with `byte_counts[r]` bytes for each rank r.
template <class Byte>
nb::tuple make_vector_message(std::span<Byte> bytes, const std::vector<size_t>& byte_counts) {
  return nb::make_tuple(make_memoryview(bytes), byte_counts, "B");
}

// The consecutive segments of a buffer, one per rank, from which chunks are taken in rounds.
template <class Byte>
class SegmentCursor {
 public:
  SegmentCursor(Byte* data, std::span<const size_t> segment_sizes) {
    for (const size_t size : segment_sizes) {
      segments_.emplace_back(data, size);
      data += size;
    }
  }

  // Removes and returns up to `max_size` bytes from the front of each segment.
  std::vector<std::span<Byte>> take_chunks(size_t max_size) {
    std::vector<std::span<Byte>> chunks;
    for (std::span<Byte>& segment : segments_) {
      chunks.push_back(segment.first(std::min(max_size, segment.size())));
      segment = segment.subspan(chunks.back().size());
    }
    return chunks;
  }

 private:
  std::vector<std::span<Byte>> segments_;
};

class Mpi4pyBackend final : public Backend {
 public:
  Mpi4pyBackend(nb::handle comm, CollectiveRunner run_collective)
      : comm_(comm), run_collective_(std::move(run_collective)) {
    run_collective_([&] {
      rank_ = nb::cast<size_t>(comm_.attr("Get_rank")());
      size_ = nb::cast<size_t>(comm_.attr("Get_size")());
    });
  }

  [[nodiscard]] size_t get_rank() const override { return rank_; }
  [[nodiscard]] size_t get_size() const override { return size_; }

  void broadcast(std::span<std::byte> bytes, size_t root) override {
    run_collective_([&] { broadcast_chunks(bytes, root); });
  }

  void all_gather(std::span<const std::byte> local_bytes, const ResizeFunction& resize) override {
    run_collective_([&] { gather_bytes(local_bytes, resize); });
  }

  void all_to_all(std::span<const std::byte> send_buffer, std::span<const size_t> byte_counts,
                  const ResizeFunction& resize) override {
    run_collective_([&] { exchange_bytes(send_buffer, byte_counts, resize); });
  }

  void abort(int exit_status) override {
    run_collective_([&] { comm_.attr("Abort")(exit_status); });
  }

 private:
  void broadcast_chunks(std::span<std::byte> bytes, size_t root) {
    for (size_t offset = 0; offset < bytes.size(); offset += max_message_bytes) {
      const auto chunk = bytes.subspan(offset, std::min(max_message_bytes, bytes.size() - offset));
      comm_.attr("Bcast")(make_memoryview(chunk), root);
    }
  }

  void gather_bytes(std::span<const std::byte> local_bytes, const ResizeFunction& resize) {
    const std::vector<size_t> byte_counts = gather_size(local_bytes.size());
    const size_t total_size = std::reduce(byte_counts.begin(), byte_counts.end());
    const std::span buffer(resize(total_size), total_size);
    if (total_size <= max_message_bytes) {
      comm_.attr("Allgatherv")(make_memoryview(local_bytes),
                               make_vector_message(buffer, byte_counts));
      return;
    }
    const auto segments = SegmentCursor(buffer.data(), byte_counts).take_chunks(total_size);
    std::ranges::copy(local_bytes, segments[rank_].begin());
    for (size_t root = 0; root < size_; ++root) broadcast_chunks(segments[root], root);
  }

  void exchange_bytes(std::span<const std::byte> send_buffer, std::span<const size_t> byte_counts,
                      const ResizeFunction& resize) {
    std::vector<size_t> receive_counts(size_);
    comm_.attr("Alltoall")(make_memoryview(byte_counts),
                           make_memoryview(std::span(receive_counts)));
    SegmentCursor sources(send_buffer.data(), byte_counts);
    SegmentCursor targets(resize(std::reduce(receive_counts.begin(), receive_counts.end())),
                          receive_counts);
    const size_t chunk_size = max_message_bytes / size_;
    const size_t max_segment_size = std::ranges::max(gather_size(std::ranges::max(byte_counts)));
    for (size_t offset = 0; offset < max_segment_size; offset += chunk_size)
      exchange_chunks(sources.take_chunks(chunk_size), targets.take_chunks(chunk_size));
  }

  std::vector<size_t> gather_size(size_t local_size) {
    std::vector<size_t> sizes(size_);
    comm_.attr("Allgather")(make_memoryview(std::span(&local_size, 1)),
                            make_memoryview(std::span(sizes)));
    return sizes;
  }

  // Sends `sources[r]` to each rank r, and receives `targets[r]` from it.
  void exchange_chunks(const std::vector<std::span<const std::byte>>& sources,
                       const std::vector<std::span<std::byte>>& targets) {
    std::vector<std::byte> send_buffer;
    std::vector<size_t> send_counts;
    std::vector<size_t> receive_counts;
    for (size_t peer = 0; peer < size_; ++peer) {
      send_buffer.append_range(sources[peer]);
      send_counts.push_back(sources[peer].size());
      receive_counts.push_back(targets[peer].size());
    }
    std::vector<std::byte> receive_buffer(
        std::reduce(receive_counts.begin(), receive_counts.end()));
    comm_.attr("Alltoallv")(make_vector_message(std::span(send_buffer), send_counts),
                            make_vector_message(std::span(receive_buffer), receive_counts));
    const std::byte* received = receive_buffer.data();
    for (const std::span<std::byte> target : targets) {
      std::copy_n(received, target.size(), target.begin());
      received += target.size();
    }
  }

  nb::handle comm_;
  CollectiveRunner run_collective_;
  size_t rank_ = 0;
  size_t size_ = 1;
};

}  // namespace

RankStatus exchange_status(nb::handle comm, RankStatus local_status) {
  std::vector<RankStatus> statuses(nb::cast<size_t>(comm.attr("Get_size")()));
  comm.attr("Allgather")(make_memoryview(std::span(&local_status, 1)),
                         make_memoryview(std::span(statuses)));
  return std::ranges::max(statuses);
}

std::shared_ptr<Backend> make_mpi4py_backend(nb::handle comm, CollectiveRunner run_collective) {
  return std::make_shared<Mpi4pyBackend>(comm, std::move(run_collective));
}

size_t compute_default_rank_threads(const Communicator& communicator) {
  struct Affinity {
    std::array<char, 128> host_name{};
    cpu_set_t mask{};
  } local;
  gethostname(local.host_name.data(), local.host_name.size());
  sched_getaffinity(0, sizeof(local.mask), &local.mask);
  const auto shares_cores = [&](const Affinity& other) {
    return other.host_name == local.host_name && CPU_EQUAL(&other.mask, &local.mask);
  };
  const auto rank_count =
      std::ranges::count_if(communicator.all_gather(std::vector{local}), shares_cores);
  return std::clamp<size_t>(CPU_COUNT(&local.mask) / rank_count, 1, get_thread_count());
}

}  // namespace ballast::python
