#include <ballast/core/error.hpp>
#include <ballast/formats/binary.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/npy.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t max_header_bytes = size_t{1} << 20;
constexpr double max_npy_value_count = 0x1p31;

struct Dtype {
  char kind;  // NumPy's dtype.kind
  size_t size;
  std::endian byte_order;

  double operator()(const char* bytes) const {
    const std::uint64_t bits = decode_unsigned(bytes, size, byte_order);
    if (kind == 'f') return decode_float(bits, size);
    if (kind != 'i') return static_cast<double>(bits);
    const size_t unused_bits = 64 - 8 * size;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  }
};

// Returns the header, a Python dictionary literal.
std::string read_header(ByteReader& reader) {
  const std::string magic = reader.read(8, "the header");
  if (!magic.starts_with("\x93NUMPY"))
    reader.throw_error("not an NPY file; write one with numpy.save");
  const size_t length_bytes = magic[6] == 1 ? 2 : 4;
  const size_t header_bytes = decode_unsigned(reader.read(length_bytes, "the header").data(),
                                              length_bytes, std::endian::little);
  if (header_bytes > max_header_bytes)
    reader.throw_error("corrupt header: its declared length exceeds 1 MiB");
  return reader.read(header_bytes, "the header");
}

// Returns the text of `header` from the value of `key` onwards.
std::string_view find_header_value(std::string_view header, std::string_view key,
                                   const ByteReader& reader) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos)
    reader.throw_error(fmt::format("the header has no key '{}'", key));
  return trim(header.substr(colon + 1));
}

Dtype parse_dtype(std::string_view text, const ByteReader& reader) {
  const std::string_view type = text.substr(0, text.find(','));  // '<f8'
  constexpr std::array<std::string_view, 12> supported_types{"b1", "i1", "i2", "i4", "i8", "u1",
                                                             "u2", "u4", "u8", "f2", "f4", "f8"};
  if (type.size() != 5 || !std::ranges::contains(supported_types, type.substr(2, 2))) {
    reader.throw_error(fmt::format(
        "unsupported dtype {}; save a single numeric array, such as numpy.asarray(a, dtype=float)",
        type.substr(0, 40)));
  }
  return {type[2], static_cast<size_t>(type[3] - '0'),
          type[1] == '>' ? std::endian::big : std::endian::little};
}

std::vector<size_t> parse_shape(std::string_view text, const ByteReader& reader) {
  if (!text.starts_with('(')) reader.throw_error("the header has no valid shape");
  Cells tokens;
  split_tokens(text.substr(1, text.find(')') - 1), tokens);
  std::vector<size_t> shape;
  double value_count = 1;
  for (const std::string_view token : tokens) {
    double extent = 0;
    if (!try_parse_double(token, extent) || !(extent >= 0) || extent != std::trunc(extent))
      reader.throw_error("the header's shape: expected an integer >= 0, found " +
                         quote_text(token));
    value_count *= std::max(extent, 1.0);
    if (value_count > max_npy_value_count)
      reader.throw_error("the array exceeds the maximum of 2^31 values");
    shape.push_back(static_cast<size_t>(extent));
  }
  return shape;
}

}  // namespace

Image read_npy(const Source& source) {
  ByteReader reader(source);
  const std::string header = read_header(reader);
  const Dtype dtype = parse_dtype(find_header_value(header, "descr", reader), reader);
  const bool is_fortran_order =
      find_header_value(header, "fortran_order", reader).starts_with("True");
  Image array{parse_shape(find_header_value(header, "shape", reader), reader)};
  size_t value_count = 1;
  for (const size_t extent : array.shape) value_count *= extent;
  const std::string data = reader.read(value_count * dtype.size, "the array");
  if (!reader.read_block().empty())
    reader.throw_error("the file has trailing bytes after the array");

  array.values.resize(value_count);
  for (size_t storage_index = 0; storage_index < value_count; ++storage_index) {
    size_t row_major_index = is_fortran_order ? 0 : storage_index;
    for (size_t axis = 0, remainder = storage_index; is_fortran_order && axis < array.shape.size();
         ++axis) {
      row_major_index = row_major_index * array.shape[axis] + remainder % array.shape[axis];
      remainder /= array.shape[axis];
    }
    array.values[row_major_index] = dtype(&data[storage_index * dtype.size]);
  }
  return array;
}

}  // namespace ballast
