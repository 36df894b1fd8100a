#include <ballast/measure/sorting.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>

namespace ballast {
namespace {

// Maps doubles to integers in the same order. Adding 0 converts -0 to +0.
std::uint64_t to_sortable_bits(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | INT64_MIN));
}

// Sorts `indices`, which must be increasing, by their `keys`. Two counting passes sort by the
// leading bits in which the keys differ. That separates nearly all keys without branch
// mispredictions; each remaining run of equal prefixes is sorted recursively.
void radix_sort(std::span<const double> keys, std::span<Index> indices) {
  constexpr size_t insertion_sort_threshold = 24;
  const size_t count = indices.size();
  if (count <= insertion_sort_threshold) {
    for (size_t i = 1; i < count; ++i) {
      const Index index = indices[i];
      size_t position = i;
      for (; position > 0 && keys[index] < keys[indices[position - 1]]; --position)
        indices[position] = indices[position - 1];
      indices[position] = index;
    }
    return;
  }
  const auto buffer = std::make_unique_for_overwrite<std::uint64_t[]>(2 * count);
  const std::span entries(buffer.get(), count);
  const std::span scratch(buffer.get() + count, count);
  std::uint64_t min_key = UINT64_MAX;
  std::uint64_t max_key = 0;
  for (size_t i = 0; i < count; ++i) {
    const std::uint64_t key = entries[i] = to_sortable_bits(keys[indices[i]]);
    min_key = std::min(min_key, key);
    max_key = std::max(max_key, key);
  }
  if (min_key == max_key) return;
  // Wider digits scatter more slowly, but leave fewer equal prefixes in a large array.
  const int digit_bits =
      std::min(static_cast<int>(std::bit_width(count)), count > 50'000 ? 13 : 11);
  const int shift =
      std::max(static_cast<int>(std::bit_width(max_key - min_key)) - 2 * digit_bits, 0);

  // From here on, an entry is an index in bits 0 to 31, and the digits in bits 32 and 48 onwards.
  const size_t bucket_count = size_t{1} << digit_bits;
  std::vector<Index> counts(2 * bucket_count);
  const std::span low_offsets(counts.data(), bucket_count);
  const std::span high_offsets(counts.data() + bucket_count, bucket_count);
  for (size_t i = 0; i < count; ++i) {
    const std::uint64_t prefix = (entries[i] - min_key) >> shift;
    const std::uint64_t low_digit = prefix & (bucket_count - 1);
    const std::uint64_t high_digit = prefix >> digit_bits;
    ++low_offsets[low_digit];
    ++high_offsets[high_digit];
    entries[i] = high_digit << 48 | low_digit << 32 | indices[i];
  }
  std::exclusive_scan(low_offsets.begin(), low_offsets.end(), low_offsets.begin(), Index{0});
  std::exclusive_scan(high_offsets.begin(), high_offsets.end(), high_offsets.begin(), Index{0});
  for (const std::uint64_t entry : entries) scratch[low_offsets[entry >> 32 & 0xffff]++] = entry;
  for (const std::uint64_t entry : scratch) entries[high_offsets[entry >> 48]++] = entry;

  for (size_t i = 0; i < count; ++i) indices[i] = static_cast<Index>(entries[i]);
  for (size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && (entries[end] ^ entries[begin]) >> 32 == 0) ++end;
    if (end - begin > 1) radix_sort(keys, indices.subspan(begin, end - begin));
  }
}

}  // namespace

std::vector<Index> argsort(std::span<const double> keys) {
  std::vector<Index> order = make_iota<Index>(checked_cast<Index>(keys.size()));
  if (!std::ranges::is_sorted(keys)) radix_sort(keys, order);
  return order;
}

std::vector<Index> invert_permutation(std::span<const Index> order) {
  std::vector<Index> inverse(order.size());
  for (Index position = 0; position < order.size(); ++position) inverse[order[position]] = position;
  return inverse;
}

}  // namespace ballast
