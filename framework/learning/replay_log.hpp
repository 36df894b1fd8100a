#pragma once

#include <ballast/core/data_tree.hpp>

#include <cstring>
#include <memory>
#include <optional>
#include <span>

namespace ballast {

/// The checkpoint of a task: the results of its searches, in order. Tasks are deterministic, so a
/// resumed run that replays the results reaches the same state without searching, and no estimator
/// has to serialise its own state. The results are equal on all ranks, so a log is valid for any
/// rank count.
///
/// Copies share their state, which is not thread-safe. A default-constructed log records nothing.
class ReplayLog {
 public:
  ReplayLog() = default;
  /// Replays `data`, the result of `get_data()` in an earlier run of the same task. It may be
  /// empty.
  explicit ReplayLog(Int64Vector data);

  /// Returns the next recorded result if there is one; otherwise calls `search` and records the
  /// vector that it returns. That entry replaces the entries of any nested calls.
  template <class Search>
  auto get_or_compute(const Search& search) const -> decltype(search()) {
    if (!state_) return search();
    decltype(search()) result;
    using Value = typename decltype(result)::value_type;
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) % word_bytes == 0);
    if (const auto recorded = read_entry()) {
      result.resize(recorded->size_bytes() / sizeof(Value));
      if (!result.empty())
        std::memcpy(static_cast<void*>(result.data()), recorded->data(), recorded->size_bytes());
      return result;
    }
    const size_t entry_offset = begin_entry();
    result = search();
    end_entry(entry_offset, std::as_bytes(std::span(result)));
    return result;
  }

  [[nodiscard]] const Int64Vector& get_data() const;

 private:
  struct State;
  static constexpr size_t word_bytes = sizeof(std::int64_t);

  [[nodiscard]] std::optional<std::span<const std::int64_t>> read_entry() const;
  [[nodiscard]] size_t begin_entry() const;
  void end_entry(size_t entry_offset, std::span<const std::byte> result) const;

  std::shared_ptr<State> state_;
};

}  // namespace ballast
