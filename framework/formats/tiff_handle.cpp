#include <ballast/core/error.hpp>
#include <ballast/formats/raster.hpp>
#include <ballast/formats/tiff_handle.hpp>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <new>

namespace ballast {
namespace {

TiffHandle::Stream& get_tiff_stream(void* pointer) {
  return *static_cast<TiffHandle::Stream*>(pointer);
}

tmsize_t read_tiff_bytes(thandle_t pointer, void* destination, tmsize_t byte_count) {
  TiffHandle::Stream& stream = get_tiff_stream(pointer);
  if (stream.position >= stream.bytes.size()) return 0;
  const size_t copied_count = stream.bytes.copy(static_cast<char*>(destination),
                                                static_cast<size_t>(byte_count), stream.position);
  stream.position += copied_count;
  return static_cast<tmsize_t>(copied_count);
}

toff_t seek_tiff_stream(thandle_t pointer, toff_t offset, int origin) {
  TiffHandle::Stream& stream = get_tiff_stream(pointer);
  if (origin == SEEK_CUR) offset += stream.position;
  if (origin == SEEK_END) offset += stream.bytes.size();
  return stream.position = offset;
}

int record_tiff_error(TIFF* /*tiff*/, void* pointer, const char* /*module*/, const char* format,
                      va_list arguments) {
  std::string& message = get_tiff_stream(pointer).error_message;
  std::array<char, 256> text{};
  if (message.empty() && std::vsnprintf(text.data(), text.size(), format, arguments) > 0)
    message = text.data();
  return 1;  // suppresses the global handler, which prints
}

int record_tiff_warning(TIFF* tiff, void* pointer, const char* module, const char* format,
                        va_list arguments) {
  const std::string_view name = module == nullptr ? "" : module;
  if (name != "JPEGLib" && !name.starts_with("Fax")) return 1;
  get_tiff_stream(pointer).has_corrupt_pixels = true;
  return record_tiff_error(tiff, pointer, module, format, arguments);
}

}  // namespace

TiffHandle::TiffHandle(std::string_view bytes) : stream_{bytes} {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), static_cast<tmsize_t>(max_raster_bytes));
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), record_tiff_error, &stream_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), record_tiff_warning, &stream_);
  handle_.reset(TIFFClientOpenExt(
      "TIFF", "r", &stream_, read_tiff_bytes,
      /*writeproc=*/[](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek_tiff_stream,
      /*closeproc=*/[](thandle_t) { return 0; },
      /*sizeproc=*/
      [](thandle_t pointer) -> toff_t { return get_tiff_stream(pointer).bytes.size(); }, nullptr,
      nullptr, options.get()));
  check_result(handle_ != nullptr);
}

void TiffHandle::check_result(bool has_succeeded) {
  if (!has_succeeded || stream_.has_corrupt_pixels) {
    throw InputError("the TIFF file is corrupt, truncated or unsupported{}{}",
                     stream_.error_message.empty() ? "" : ": ", stream_.error_message);
  }
  stream_.error_message.clear();  // libtiff recovers from errors in optional tags
}

}  // namespace ballast
