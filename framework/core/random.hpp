#pragma once

#include <ballast/core/numeric.hpp>

#include <string_view>
#include <utility>
#include <vector>

namespace ballast {

inline constexpr std::uint64_t default_seed = 1;

/// Identifies a random stream: the user's seed, combined with keys such as a purpose, repeat, fold
/// or item index. A rank, thread or sweep point index is never a key, so results do not depend on
/// them.
class Seed {
 public:
  explicit Seed(std::uint64_t value) : value_(value) {}

  [[nodiscard]] Seed with(std::string_view purpose) const;
  [[nodiscard]] Seed with(std::uint64_t index) const;
  [[nodiscard]] std::uint64_t get_value() const { return value_; }

 private:
  std::uint64_t value_;
};

/// The SplitMix64 generator. It implements its own distributions, because those of the standard
/// library differ between vendors.
class Random {
 public:
  explicit Random(Seed seed) : state_(seed.get_value()) {}

  std::uint64_t next_uint64() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(next_uint64() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double normal();

  /// Returns a uniform integer in [0, `bound`), with a bias below `bound` / 2^64.
  size_t uniform_index(size_t bound) {
    return static_cast<size_t>((static_cast<__uint128_t>(next_uint64()) * bound) >> 64);
  }

  /// Samples `count` integers from [0, `bound`) without replacement, in increasing order. Returns
  /// the entire range if `count` >= `bound`.
  std::vector<size_t> sample_indices(size_t count, size_t bound);

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[uniform_index(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ballast
