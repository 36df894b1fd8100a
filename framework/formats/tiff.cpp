#include <ballast/formats/binary.hpp>
#include <ballast/formats/raster.hpp>
#include <ballast/formats/tiff_handle.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

namespace ballast {
namespace {

// The tags of one page that determine its pixel values.
struct TiffPage {
  std::uint32_t row_count;
  std::uint32_t column_count;
  std::uint16_t band_count;
  std::uint16_t bit_count;
  std::uint16_t sample_format;
  std::uint16_t photometric;

  explicit TiffPage(const TiffHandle& tiff)
      : row_count(tiff.get_field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        column_count(tiff.get_field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
        band_count(tiff.get_field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        bit_count(tiff.get_field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        sample_format(tiff.get_field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        photometric(tiff.get_field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {}

  bool operator==(const TiffPage&) const = default;

  [[nodiscard]] std::string to_string() const {
    return fmt::format("{} x {} pixels of {} x {} bits (SampleFormat {}, Photometric {})",
                       column_count, row_count, band_count, bit_count, sample_format, photometric);
  }

  // Returns sample `index` of `row`. libtiff converts whole bytes to the native byte order; other
  // sizes are packed from the most significant bit.
  [[nodiscard]] double decode_sample(const char* row, size_t index) const {
    std::uint64_t bits = 0;
    if (const size_t byte_count = bit_count / 8U; bit_count % 8 == 0) {
      bits = decode_unsigned(row + index * byte_count, byte_count, std::endian::native);
      if (sample_format == SAMPLEFORMAT_IEEEFP) return decode_float(bits, byte_count);
    } else {
      for (size_t bit = index * bit_count; bit < (index + 1) * bit_count; ++bit)
        bits = bits << 1 | (static_cast<unsigned char>(row[bit / 8]) >> (7 - bit % 8) & 1U);
    }
    if (sample_format != SAMPLEFORMAT_INT) return static_cast<double>(bits);
    const int unused_bits = 64 - bit_count;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  }
};

void check_tiff_page(const TiffHandle& tiff, const TiffPage& page) {
  const bool is_supported =
      page.sample_format == SAMPLEFORMAT_IEEEFP
          ? page.bit_count == 16 || page.bit_count == 32 || page.bit_count == 64
          : page.sample_format <= SAMPLEFORMAT_VOID && page.bit_count > 0 && page.bit_count <= 64;
  if (!is_supported || page.row_count == 0 || page.column_count == 0)
    throw InputError("unsupported TIFF page of {}", page.to_string());
  if (tiff.get_field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    throw InputError("the TIFF tag ImageDepth is not supported; save one page per slice");
  if (page.photometric > PHOTOMETRIC_PALETTE) return;
  std::uint16_t extra_count = 0;
  const std::uint16_t* extra_types = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extra_types);
  const bool has_alpha = extra_count == 1 && extra_types[0] != EXTRASAMPLE_UNSPECIFIED;
  const int colour_count = page.photometric == PHOTOMETRIC_RGB ? 3 : 1;
  if (page.band_count != colour_count + (has_alpha ? 1 : 0)) {
    throw InputError(
        "the image has {} bands that are not grey or RGB with optional alpha; save each band as a "
        "file, and name it in the `channel` column of a file list",
        page.band_count);
  }
}

// ImageJ and OME-TIFF interleave channels, slices and frames in one sequence of pages.
void check_single_stack_axis(const std::string& description) {
  size_t axis_count = 0;
  for (const std::string_view key :
       {"\nchannels=", "\nslices=", "\nframes=", " SizeC=\"", " SizeZ=\"", " SizeT=\""}) {
    const size_t position = description.find(key);
    if (position == std::string::npos) continue;
    // OME counts the bands of an RGB page as channels.
    if (key == " SizeC=\"" && description.contains("SamplesPerPixel=\"3\"")) continue;
    if (std::strtol(&description[position + key.size()], nullptr, 10) > 1) ++axis_count;
  }
  if (axis_count > 1) {
    throw InputError(
        "the TIFF file is a hyperstack, with more than one of channels, slices and frames; save "
        "each channel or frame as a file");
  }
}

// Converts the stored samples of a row to intensities, and adds them to a RasterBuilder.
class TiffRowConverter {
 public:
  // `is_display_table` means that the palette or the inversion only styles the stored intensities.
  TiffRowConverter(TiffHandle& tiff, const TiffPage& page, bool is_display_table)
      : page_(page), max_value_(std::ldexp(1, page.bit_count) - 1) {
    if (is_display_table) page_.photometric = PHOTOMETRIC_MINISBLACK;
    if (page_.photometric != PHOTOMETRIC_PALETTE) return;
    std::array<const std::uint16_t*, 3> tables{};
    tiff.check_result(
        page.bit_count <= 16 && page.sample_format == SAMPLEFORMAT_UINT &&
        TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) == 1);
    for (size_t index = 0; index < size_t{1} << page.bit_count; ++index) {
      for (const std::uint16_t* table : tables) palette_.push_back(table[index]);
    }
    // Writers scale 8-bit colours by 256 or 257, or not at all.
    if (std::ranges::max(palette_) > 255)
      for (double& value : palette_) value = std::floor(value / 256);
  }

  void add_row(std::span<double> samples, RasterBuilder& builder) const {
    if (!palette_.empty()) {
      std::vector<double> colours;
      for (size_t i = 0; i < samples.size(); i += page_.band_count) {
        colours.append_range(std::span(palette_).subspan(3 * static_cast<size_t>(samples[i]), 3));
        if (page_.band_count > 1) colours.push_back(samples[i + 1]);
      }
      builder.add_row(colours, page_.band_count + 2U);
      return;
    }
    if (page_.photometric == PHOTOMETRIC_MINISWHITE && page_.sample_format == SAMPLEFORMAT_UINT) {
      for (size_t i = 0; i < samples.size(); i += page_.band_count)
        samples[i] = max_value_ - samples[i];
    }
    if (page_.bit_count < 8)  // as in PNG
      for (double& sample : samples) sample *= 255 / max_value_;
    builder.add_row(samples, page_.band_count);
  }

 private:
  TiffPage page_;
  double max_value_;
  std::vector<double> palette_;  // red, green and blue for each index
};

// Decodes a grey, RGB or palette page. A block is a tile or a strip, of one band or of all.
void decode_tiff_blocks(TiffHandle& tiff, const TiffPage& page, const TiffRowConverter& converter,
                        RasterBuilder& builder) {
  TIFF* const handle = tiff.get();
  const bool is_tiled = TIFFIsTiled(handle) != 0;
  const size_t block_width =
      is_tiled ? tiff.get_field<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.column_count;
  const size_t block_height =
      is_tiled ? tiff.get_field<std::uint32_t>(TIFFTAG_TILELENGTH)
               : std::min(tiff.get_field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page.row_count);
  const size_t row_bytes = is_tiled ? TIFFTileRowSize64(handle) : TIFFScanlineSize64(handle);
  tiff.check_result(block_width > 0 && block_height > 0 && row_bytes > 0);
  const bool is_planar =
      tiff.get_field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const size_t plane_count = is_planar ? page.band_count : 1;
  const size_t bands_per_block = page.band_count / plane_count;
  if (row_bytes > max_raster_bytes / block_height)
    throw InputError("a TIFF tile or strip of {} x {} pixels exceeds 1 GiB", block_width,
                     block_height);
  const auto buffer = std::make_unique_for_overwrite<char[]>(row_bytes * block_height);

  std::vector<double> samples;  // of the rows that one row of blocks covers
  const size_t row_length = size_t{page.column_count} * page.band_count;
  for (size_t top = 0; top < page.row_count; top += block_height) {
    const size_t row_count = std::min(block_height, page.row_count - top);
    const auto byte_count = static_cast<tmsize_t>(row_count * row_bytes);
    for (size_t left = 0; left < page.column_count; left += block_width) {
      const size_t column_count = std::min(block_width, page.column_count - left);
      for (size_t plane = 0; plane < plane_count; ++plane) {
        const auto x = static_cast<std::uint32_t>(left);
        const auto y = static_cast<std::uint32_t>(top);
        const auto band = static_cast<std::uint16_t>(plane);
        tiff.check_result(byte_count ==
                          (is_tiled
                               ? TIFFReadEncodedTile(handle, TIFFComputeTile(handle, x, y, 0, band),
                                                     buffer.get(), byte_count)
                               : TIFFReadEncodedStrip(handle, TIFFComputeStrip(handle, y, band),
                                                      buffer.get(), byte_count)));
        samples.resize(row_count * row_length);
        for (size_t row = 0; row < row_count; ++row) {
          double* const output = &samples[row * row_length + left * page.band_count + plane];
          for (size_t i = 0; i < column_count * bands_per_block; ++i)
            output[i * plane_count] = page.decode_sample(&buffer[row * row_bytes], i);
        }
      }
    }
    for (size_t row = 0; row < row_count; ++row)
      converter.add_row(std::span(samples).subspan(row * row_length, row_length), builder);
  }
}

// Decodes YCbCr, CMYK or L*a*b* with libtiff's conversion to 8-bit RGB.
void decode_tiff_as_rgb(TiffHandle& tiff, const TiffPage& page, RasterBuilder& builder) {
  const size_t pixel_count = size_t{page.row_count} * page.column_count;
  const auto pixels = std::make_unique_for_overwrite<std::uint32_t[]>(pixel_count);
  tiff.check_result(TIFFReadRGBAImageOriented(
                        tiff.get(), page.column_count, page.row_count, pixels.get(),
                        tiff.get_field<std::uint16_t>(TIFFTAG_ORIENTATION), /*stop=*/1) == 1);
  std::vector<double> samples;
  for (size_t i = 0; i < pixel_count; ++i) {
    for (const std::uint32_t value :
         {TIFFGetR(pixels[i]), TIFFGetG(pixels[i]), TIFFGetB(pixels[i])})
      samples.push_back(value);
    if ((i + 1) % page.column_count != 0) continue;
    builder.add_row(samples, 3);
    samples.clear();
  }
}

// Calls `visit(tiff)` at each page that is not a thumbnail, a pyramid level or a mask.
template <class Visitor>
void for_each_tiff_page(std::string_view bytes, const Visitor& visit) {
  TiffHandle tiff(bytes);
  while (true) {
    if ((tiff.get_field<std::uint32_t>(TIFFTAG_SUBFILETYPE) &
         (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      visit(tiff);
    if (TIFFLastDirectory(tiff.get()) != 0) return;
    tiff.check_result(TIFFReadDirectory(tiff.get()) == 1);
  }
}

}  // namespace

void decode_tiff(std::string_view bytes, RasterBuilder& builder) {
  std::vector<TiffPage> pages;
  std::string description;
  for_each_tiff_page(bytes, [&](const TiffHandle& tiff) {
    const TiffPage page = pages.emplace_back(tiff);
    if (page != pages.front()) {
      throw InputError("page {} has {}, but page 1 has {}; the pages of a volume must be equal",
                       pages.size(), page.to_string(), pages.front().to_string());
    }
    check_tiff_page(tiff, page);
    builder.set_shape(pages.size(), page.row_count, page.column_count);
    if (pages.size() == 1) description = tiff.get_field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  });
  if (pages.empty()) throw InputError("the TIFF file has no page at full resolution");
  if (pages.size() > 1) check_single_stack_axis(description);
  for_each_tiff_page(bytes, [&](TiffHandle& tiff) {
    const TiffPage& page = pages.front();
    if (page.photometric > PHOTOMETRIC_PALETTE) {
      decode_tiff_as_rgb(tiff, page, builder);
    } else {
      const TiffRowConverter converter(tiff, page, description.starts_with("ImageJ="));
      decode_tiff_blocks(tiff, page, converter, builder);
    }
  });
}

}  // namespace ballast
