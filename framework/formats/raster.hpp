#pragma once

#include <ballast/formats/source.hpp>
#include <ballast/measure/item.hpp>

#include <span>

// PNG and TIFF files.
namespace ballast {

inline constexpr size_t max_raster_pixel_count = size_t{1} << 26;
/// The limit on the size of a file, and of the buffer into which a part of it is decoded.
inline constexpr size_t max_raster_bytes = size_t{1} << 30;

/// Returns the luminance of a PNG or TIFF file or, if `splits_colours`, its red, green and blue
/// images. The pages of a TIFF file are the first axis of a volume.
std::vector<Image> read_raster(const Source& source, bool splits_colours);

/// Converts decoded rows to the result of `read_raster`. Memory grows with the rows that are added,
/// so a corrupt header cannot cause a large allocation.
class RasterBuilder {
 public:
  explicit RasterBuilder(bool splits_colours) : images_(splits_colours ? 3 : 1) {}

  /// Throws an InputError if the extents multiply to more than `max_raster_pixel_count`.
  void set_shape(size_t page_count, size_t row_count, size_t column_count);
  /// `samples` has `band_count` values per pixel: grey or red, green, blue; then optionally alpha.
  void add_row(std::span<const double> samples, size_t band_count);
  /// Alpha is dropped, unless the colour is constant and alpha is not: then it is the image.
  std::vector<Image> take_images() &&;

 private:
  std::vector<Image> images_;
  std::vector<double> first_colour_;
  bool has_constant_colour_ = true;
  std::vector<double> alphas_;  // collected while `has_constant_colour_`
};

/// Both decoders take the contents of a file, and throw an InputError if they are invalid.
void decode_png(std::string_view bytes, RasterBuilder& builder);
void decode_tiff(std::string_view bytes, RasterBuilder& builder);

}  // namespace ballast
