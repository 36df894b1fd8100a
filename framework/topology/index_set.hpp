#pragma once

#include <ballast/measure/sorting.hpp>

#include <bit>

namespace ballast {

/// A set of indices below `bound`, stored as a hierarchical bitset. Each operation reads one 64-bit
/// word per level.
class IndexSet {
 public:
  explicit IndexSet(size_t bound) {
    do {
      bound = ceil_div(bound + 1, 64);
      levels_.emplace_back(bound);
    } while (bound > 1);
  }

  [[nodiscard]] bool empty() const { return levels_.back()[0] == 0; }

  /// The set must not be empty.
  [[nodiscard]] Index find_max() const {
    Index index = 0;
    for (size_t level = levels_.size(); level-- > 0;) {
      index = 64 * index + 63 - std::countl_zero(levels_[level][index]);
    }
    return index;
  }

  /// Erases `index` if the set contains it, and inserts it otherwise.
  void toggle(Index index) {
    for (std::vector<std::uint64_t>& words : levels_) {
      const std::uint64_t bit = std::uint64_t{1} << (index % 64);
      index /= 64;
      words[index] ^= bit;
      if ((words[index] & ~bit) != 0) return;
    }
  }

 private:
  std::vector<std::vector<std::uint64_t>> levels_;
};

}  // namespace ballast
