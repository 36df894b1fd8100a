#pragma once

#include <tiffio.h>

#include <memory>
#include <string>
#include <string_view>

namespace ballast {

/// A libtiff handle on a file in memory. It records libtiff's errors instead of printing them.
class TiffHandle {
 public:
  /// `bytes` must outlive the handle.
  explicit TiffHandle(std::string_view bytes);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  [[nodiscard]] TIFF* get() const { return handle_.get(); }

  /// Returns the value of `tag` in the current directory, else its default, else `missing_value`.
  /// `T` must be the type that libtiff documents for the tag.
  template <class T>
  [[nodiscard]] T get_field(ttag_t tag, T missing_value = {}) const {
    TIFFGetFieldDefaulted(get(), tag, &missing_value);
    return missing_value;
  }

  /// Throws an InputError with libtiff's message unless `has_succeeded`, or if a codec has replaced
  /// corrupt data, which libtiff reports only as a warning.
  void check_result(bool has_succeeded);

  /// The state of libtiff's callbacks.
  struct Stream {
    std::string_view bytes;
    toff_t position = 0;
    std::string error_message;
    bool has_corrupt_pixels = false;
  };

 private:
  Stream stream_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
};

}  // namespace ballast
