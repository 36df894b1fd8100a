#include <ballast/core/threads.hpp>
#include <ballast/parallel/collectives.hpp>

#include <numeric>

namespace ballast {

Range own_share(const Communicator& communicator, size_t count) {
  return {count * communicator.rank() / communicator.size(),
          count * (communicator.rank() + 1) / communicator.size()};
}

Range compute_global_range(const Communicator& communicator, size_t count) {
  const auto counts = communicator.all_gather(std::vector{count});
  const size_t offset = std::reduce(counts.data(), counts.data() + communicator.rank());
  return {offset, offset + count};
}

void check_stop_request(const Communicator& communicator) {
  communicator.run_and_sync_errors(throw_if_stop_requested);
}

size_t all_reduce_max(const Communicator& communicator, size_t local_value) {
  return std::ranges::max(communicator.all_gather(std::vector{local_value}));
}

std::vector<std::string> all_gather_strings(const Communicator& communicator,
                                            const std::vector<std::string>& local_strings) {
  std::vector<char> characters;
  std::vector<size_t> sizes;
  for (const std::string& text : local_strings) {
    characters.append_range(text);
    sizes.push_back(text.size());
  }
  characters = communicator.all_gather(characters);
  std::vector<std::string> strings;
  for (const char* cursor = characters.data(); const size_t size : communicator.all_gather(sizes)) {
    strings.emplace_back(cursor, size);
    cursor += size;
  }
  return strings;
}

std::vector<double> exchange_values(const Communicator& communicator,
                                    const std::function<void(size_t, std::vector<double>&)>& pack) {
  std::vector<double> send_buffer;
  std::vector<size_t> counts;
  for (size_t rank = 0; rank < communicator.size(); ++rank) {
    const size_t previous_size = send_buffer.size();
    pack(rank, send_buffer);
    counts.push_back(send_buffer.size() - previous_size);
  }
  if (communicator.size() == 1) return send_buffer;
  std::vector<double> receive_buffer;
  communicator.all_to_all<double>(send_buffer, counts, receive_buffer);
  return receive_buffer;
}

}  // namespace ballast
