#include <ballast/formats/binary.hpp>
#include <ballast/formats/raster.hpp>

#include <png.h>

#include <cstring>
#include <memory>
#include <new>

namespace ballast {
namespace {

// libpng requires that this callback does not return. Its state is owned by PngHandles.
[[noreturn]] void throw_png_error(png_structp /*png*/, png_const_charp message) {
  throw InputError("the PNG file is corrupt: {}", message);
}

void ignore_png_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void read_png_bytes(png_structp png, png_bytep destination, size_t byte_count) {
  auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (byte_count > unread.size()) png_error(png, "it is truncated");
  std::memcpy(destination, unread.data(), byte_count);
  unread.remove_prefix(byte_count);
}

struct PngHandles {
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_png_warning);
  png_infop info = png_create_info_struct(png);

  PngHandles() = default;
  PngHandles(const PngHandles&) = delete;
  PngHandles& operator=(const PngHandles&) = delete;
  ~PngHandles() { png_destroy_read_struct(&png, &info, nullptr); }
};

}  // namespace

void decode_png(std::string_view bytes, RasterBuilder& builder) {
  const PngHandles handles;
  const auto& [png, info] = handles;
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &bytes, read_png_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // `set_shape` has the limit
  // Skips all ancillary chunks except tRNS: text and colour profiles are not decompressed.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, info);
  const size_t row_count = png_get_image_height(png, info);
  const size_t column_count = png_get_image_width(png, info);
  builder.set_shape(1, row_count, column_count);

  png_set_expand(png);  // palettes to RGB, 1 to 4 bits to 8, and tRNS to alpha
  const int pass_count = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const size_t band_count = png_get_channels(png, info);
  const size_t sample_bytes = png_get_bit_depth(png, info) / 8U;
  const size_t row_bytes = png_get_rowbytes(png, info);
  // Each pass of an interlaced file adds pixels to the rows of the previous passes.
  const size_t row_stride = pass_count > 1 ? row_bytes : 0;
  const auto buffer =
      std::make_unique_for_overwrite<char[]>(row_stride * (row_count - 1) + row_bytes);
  std::vector<double> samples;
  for (int pass = 1; pass <= pass_count; ++pass) {
    for (size_t row = 0; row < row_count; ++row) {
      char* const row_data = &buffer[row * row_stride];
      png_read_row(png, reinterpret_cast<png_bytep>(row_data), nullptr);
      if (pass < pass_count) continue;
      samples.resize(column_count * band_count);
      for (size_t i = 0; i < samples.size(); ++i) {
        samples[i] = static_cast<double>(
            decode_unsigned(row_data + i * sample_bytes, sample_bytes, std::endian::big));
      }
      builder.add_row(samples, band_count);
    }
  }
  png_read_end(png, nullptr);  // verifies the remaining checksums
}

}  // namespace ballast
