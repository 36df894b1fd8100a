#include <ballast/formats/file_format.hpp>
#include <ballast/formats/raster.hpp>

#include <algorithm>
#include <functional>

namespace ballast {
namespace {

std::string read_raster_bytes(const Source& source) {
  const auto check_byte_count = [](size_t byte_count) {
    if (byte_count > max_raster_bytes)
      throw InputError("the file exceeds the maximum of 1 GiB for an image; crop or downsample it");
  };
  ByteReader reader(source);
  if (source.member.empty() && std::filesystem::is_regular_file(source.file))
    check_byte_count(std::filesystem::file_size(source.file));
  std::string bytes;
  for (auto block = reader.read_block(); !block.empty(); block = reader.read_block()) {
    check_byte_count(bytes.size() + block.size());
    bytes += block;
  }
  return bytes;
}

// ITU-R BT.601. Equal components give exactly their value.
double compute_luminance(std::span<const double> rgb) {
  return rgb[1] + 0.299 * (rgb[0] - rgb[1]) + 0.114 * (rgb[2] - rgb[1]);
}

}  // namespace

void RasterBuilder::set_shape(size_t page_count, size_t row_count, size_t column_count) {
  if (static_cast<double>(page_count) * static_cast<double>(row_count) *
          static_cast<double>(column_count) >
      static_cast<double>(max_raster_pixel_count)) {
    throw InputError("the image has {}{} x {} pixels, but the maximum is {}; crop or downsample it",
                     page_count > 1 ? fmt::format("at least {} pages of ", page_count) : "",
                     column_count, row_count, max_raster_pixel_count);
  }
  for (Image& image : images_) image.shape = {page_count, row_count, column_count};
}

void RasterBuilder::add_row(std::span<const double> samples, size_t band_count) {
  const size_t colour_count = band_count < 3 ? 1 : 3;
  if (first_colour_.empty()) first_colour_.assign_range(samples.first(colour_count));
  for (size_t offset = 0; offset < samples.size(); offset += band_count) {
    const auto colour = samples.subspan(offset, colour_count);
    if (images_.size() == 1) {
      images_[0].values.push_back(colour_count == 1 ? colour[0] : compute_luminance(colour));
    } else {
      for (size_t band = 0; band < 3; ++band)
        images_[band].values.push_back(colour[colour_count == 1 ? 0 : band]);
    }
    has_constant_colour_ = has_constant_colour_ && std::ranges::equal(colour, first_colour_);
    if (has_constant_colour_ && band_count > colour_count)
      alphas_.push_back(samples[offset + colour_count]);
  }
}

std::vector<Image> RasterBuilder::take_images() && {
  if (alphas_.size() == images_[0].values.size() &&
      std::ranges::adjacent_find(alphas_, std::not_equal_to{}) != alphas_.end()) {
    for (Image& image : images_) image.values = alphas_;
  }
  return std::move(images_);
}

std::vector<Image> read_raster(const Source& source, bool splits_colours) {
  const std::string bytes = read_raster_bytes(source);
  RasterBuilder builder(splits_colours);
  // Images are often saved with the extension of another format.
  const FormatDescription description = identify_format("", bytes);
  if (description.format == FileFormat::png) {
    decode_png(bytes, builder);
  } else if (description.format == FileFormat::tiff) {
    decode_tiff(bytes, builder);
  } else if (description.format == FileFormat::unsupported) {
    throw InputError(description.format_error_message());
  } else {
    throw InputError(bytes.empty() ? "the file is empty"
                                   : "the file does not start with a PNG or TIFF signature");
  }
  return std::move(builder).take_images();
}

}  // namespace ballast
