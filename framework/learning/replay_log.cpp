#include <ballast/learning/replay_log.hpp>

#include <algorithm>

namespace ballast {

// An entry consists of its nesting depth, the word count of its result, and the result. An entry
// deeper than the current depth is nested in a search that was interrupted.
struct ReplayLog::State {
  Int64Vector data;
  size_t cursor = 0;
  std::int64_t depth = 0;
};

ReplayLog::ReplayLog(Int64Vector data) : state_(std::make_shared<State>(State{std::move(data)})) {}

const Int64Vector& ReplayLog::get_data() const { return state_->data; }

std::optional<std::span<const std::int64_t>> ReplayLog::read_entry() const {
  auto& [data, cursor, depth] = *state_;
  if (cursor == data.size() || data[cursor] != depth) return std::nullopt;
  const auto result = std::span(data).subspan(cursor + 2, data[cursor + 1]);
  cursor += 2 + result.size();
  return result;
}

size_t ReplayLog::begin_entry() const {
  ++state_->depth;
  return state_->cursor;
}

void ReplayLog::end_entry(size_t entry_offset, std::span<const std::byte> result) const {
  auto& [data, cursor, depth] = *state_;
  const size_t word_count = result.size() / word_bytes;
  cursor = entry_offset + 2 + word_count;
  data.resize(cursor);
  data[entry_offset] = --depth;
  data[entry_offset + 1] = checked_cast<std::int64_t>(word_count);
  std::ranges::copy(result, std::as_writable_bytes(std::span(data).last(word_count)).begin());
}

}  // namespace ballast
