#include <ballast/formats/hdf5/compact_array.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

namespace ballast::hdf5 {
namespace {

constexpr size_t min_compact_size = 256;
constexpr size_t max_fixed_string_length = 32;
// The index of a compressed array takes 2 KB, and a large one is slow to write and to load.
constexpr size_t min_compressed_bytes = 4096;
constexpr size_t max_compressed_bytes = size_t{1} << 23;

template <class Narrow, class Wide>
CompactArray convert_values(const std::vector<Wide>& values, hid_t type, bool is_compressible) {
  CompactArray compact{Handle(H5Tcopy(type)),
                       std::vector<std::byte>(values.size() * sizeof(Narrow)), is_compressible};
  for (std::byte* output = compact.bytes.data(); const Wide value : values) {
    const auto narrow_value = static_cast<Narrow>(value);
    std::memcpy(output, &narrow_value, sizeof(Narrow));
    output += sizeof(Narrow);
  }
  return compact;
}

CompactArray make_unchanged_array() { return {Handle(H5I_INVALID_HID)}; }

CompactArray compact_values(const Int64Vector& values) {
  const auto [low, high] = std::ranges::minmax(values);
  const auto fits = [&]<class Narrow>(Narrow /*tag*/) {
    return std::in_range<Narrow>(low) && std::in_range<Narrow>(high);
  };
  if (fits(std::uint8_t{})) return convert_values<std::uint8_t>(values, H5T_NATIVE_UINT8, true);
  if (fits(std::int16_t{})) return convert_values<std::int16_t>(values, H5T_NATIVE_INT16, true);
  if (fits(std::int32_t{})) return convert_values<std::int32_t>(values, H5T_NATIVE_INT32, true);
  return make_unchanged_array();
}

// Floating-point numbers compress only if they repeat, which a prefix of them shows.
CompactArray compact_values(const DoubleVector& values) {
  std::vector<std::uint64_t> prefix(std::min<size_t>(values.size(), 2048));
  std::memcpy(prefix.data(), values.data(), prefix.size() * sizeof(double));
  std::ranges::sort(prefix);
  const bool has_repeats = 2 * std::ranges::unique(prefix).size() > prefix.size();
  const bool is_single_precision = std::ranges::all_of(values, [](double value) {
    return std::isinf(value) || (std::abs(value) <= std::numeric_limits<float>::max() &&
                                 static_cast<float>(value) == value);
  });
  if (is_single_precision) return convert_values<float>(values, H5T_NATIVE_FLOAT, has_repeats);
  return has_repeats ? convert_values<double>(values, H5T_NATIVE_DOUBLE, true)
                     : make_unchanged_array();
}

CompactArray compact_values(const StringVector& strings) {
  size_t width = 1;
  for (const std::string& text : strings) width = std::max(width, text.size());
  if (width > max_fixed_string_length) return make_unchanged_array();
  CompactArray compact{Handle(H5Tcopy(H5T_C_S1)), std::vector<std::byte>(strings.size() * width),
                       true};
  H5Tset_size(compact.type, width);
  H5Tset_strpad(compact.type, H5T_STR_NULLPAD);
  H5Tset_cset(compact.type, H5T_CSET_UTF8);
  for (size_t i = 0; i < strings.size(); ++i)
    std::ranges::copy(std::as_bytes(std::span(strings[i])), &compact.bytes[i * width]);
  return compact;
}

}  // namespace

CompactArray make_compact_array(const Array& array) {
  if (array.size() < min_compact_size) return make_unchanged_array();
  CompactArray compact =
      std::visit([](const auto& values) { return compact_values(values); }, array.values);
  compact.is_compressible &= min_compressed_bytes <= compact.bytes.size() &&
                             compact.bytes.size() <= max_compressed_bytes &&
                             H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0;
  return compact;
}

}  // namespace ballast::hdf5
