#include <ballast/parallel/backend.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace ballast {
namespace {

template <class T>
std::vector<T> gather_values(Backend& backend, std::span<T> local_values) {
  std::vector<T> values(local_values.size() * backend.get_size());
  backend.all_gather(std::as_bytes(local_values), [&](size_t /*byte_count*/) {
    return std::as_writable_bytes(std::span(values)).data();
  });
  return values;
}

[[noreturn]] void throw_unsupported(const std::string& operation) {
  throw std::logic_error("this Backend does not implement " + operation);
}

class SerialBackend final : public Backend {
 public:
  [[nodiscard]] size_t get_rank() const override { return 0; }
  [[nodiscard]] size_t get_size() const override { return 1; }
  void broadcast(std::span<std::byte> /*bytes*/, size_t /*root*/) override {}
  void all_gather(std::span<const std::byte> local_bytes, const ResizeFunction& resize) override {
    std::ranges::copy(local_bytes, resize(local_bytes.size()));
  }
  void all_to_all(std::span<const std::byte> send_buffer, std::span<const size_t> byte_counts,
                  const ResizeFunction& resize) override {
    all_gather(send_buffer.first(byte_counts[0]), resize);
  }
  void abort(int exit_status) override { std::_Exit(exit_status); }
  void all_reduce_argmax(std::span<ScoredCandidate> /*candidates*/) override {}
  size_t all_reduce_sum(size_t local_value) override { return local_value; }
  std::shared_ptr<Backend> split(size_t /*colour*/) override { return make_serial_backend(); }
  std::shared_ptr<Backend> split_by_host() override { return make_serial_backend(); }
  void notify_all() override {}
  bool has_notification() override { return false; }
  void complete_notifications(size_t /*count*/) override {}
};

}  // namespace

void Backend::all_reduce_argmax(std::span<ScoredCandidate> candidates) {
  for (size_t i = 0; const ScoredCandidate& candidate : gather_values(*this, candidates)) {
    ScoredCandidate& best = candidates[i++ % candidates.size()];
    if (candidate.is_better_than(best)) best = candidate;
  }
}

size_t Backend::all_reduce_sum(size_t local_value) {
  const std::vector<size_t> values = gather_values(*this, std::span(&local_value, 1));
  return std::reduce(values.begin(), values.end());
}

std::shared_ptr<Backend> Backend::split(size_t /*colour*/) { throw_unsupported("split"); }
std::shared_ptr<Backend> Backend::split_by_host() { throw_unsupported("split_by_host"); }
void Backend::notify_all() { throw_unsupported("notify_all"); }
bool Backend::has_notification() { throw_unsupported("has_notification"); }
void Backend::complete_notifications(size_t /*count*/) {
  throw_unsupported("complete_notifications");
}

std::shared_ptr<Backend> make_serial_backend() { return std::make_shared<SerialBackend>(); }

}  // namespace ballast
