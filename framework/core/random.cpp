#include <ballast/core/random.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace ballast {

Seed Seed::with(std::uint64_t index) const {
  return Seed(Random(Seed(Random(*this).next_uint64() ^ index)).next_uint64());
}

Seed Seed::with(std::string_view purpose) const {
  Seed seed = with(purpose.size());
  for (const unsigned char byte : purpose) seed = seed.with(byte);
  return seed;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<size_t> Random::sample_indices(size_t count, size_t bound) {
  if (count >= bound) return make_iota(bound);
  // Floyd's algorithm: one random draw for each sampled index.
  std::vector<std::uint64_t> bitmap(ceil_div(bound, 64));
  for (size_t max_index = bound - count; max_index < bound; ++max_index) {
    size_t index = uniform_index(max_index + 1);
    if ((bitmap[index / 64] >> (index % 64) & 1) != 0) index = max_index;
    bitmap[index / 64] |= std::uint64_t{1} << (index % 64);
  }
  std::vector<size_t> indices(count);
  auto next = indices.begin();
  for (size_t word_index = 0; word_index < bitmap.size(); ++word_index) {
    for (auto remaining_bits = bitmap[word_index]; remaining_bits != 0;
         remaining_bits &= remaining_bits - 1) {
      *next++ = 64 * word_index + std::countr_zero(remaining_bits);
    }
  }
  return indices;
}

}  // namespace ballast
