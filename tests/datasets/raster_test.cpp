#include <ballast/datasets/infer_dataset.hpp>
#include <ballast/formats/raster.hpp>

#include "dataset_fixture.hpp"
#include "program/cli_fixture.hpp"

namespace ballast::testing {
namespace {

std::filesystem::path get_image_path(const std::string& name) {
  return get_source_directory() / "tests/fixtures/images" / name;
}

// Returns `offset` + `factor` * (3 * row + column), the pattern of the fixtures.
DoubleVector make_ramp(double factor = 1, double offset = 0) {
  DoubleVector values;
  for (int row = 0; row < 18; ++row) {
    for (int column = 0; column < 20; ++column)
      values.push_back(offset + factor * (3 * row + column));
  }
  return values;
}

Image read_grey_fixture(const std::string& name) {
  return read_raster({get_image_path(name)}, false).at(0);
}

BOOST_FIXTURE_TEST_SUITE(raster, DatasetFixture)

BOOST_AUTO_TEST_CASE(grey_images_keep_their_values) {
  for (const auto& [name, factor] : std::map<std::string, double>{{"grey.png", 1},
                                                                  {"interlaced_16.png", 900},
                                                                  {"alpha_only.png", 1},
                                                                  {"inverted.tif", 1},
                                                                  {"big_endian_16.tif", 900},
                                                                  {"packed_12.tif", 50},
                                                                  {"signed.tif", -1},
                                                                  {"float.tif", 0.125},
                                                                  {"imagej.tif", 1},
                                                                  {"thumbnail.tif", 1}})
    BOOST_TEST((read_grey_fixture(name) == Image{{1, 18, 20}, make_ramp(factor)}), name);
}

BOOST_AUTO_TEST_CASE(binary_images_are_scaled_to_255) {
  DoubleVector expected = make_ramp();
  for (double& value : expected) value = value > 30 ? 255 : 0;
  for (const char* name : {"binary.png", "binary_fax.tif"})
    BOOST_TEST((read_grey_fixture(name).values == expected), name);
}

BOOST_AUTO_TEST_CASE(colour_images_give_components_or_luminance) {
  for (const std::string name : {"rgba.png", "palette.png", "palette.tif", "cmyk.tif", "tiled.tif",
                                 "planar.tif", "jpeg.tif"}) {
    BOOST_TEST_CONTEXT(name) {
      const double tolerance = name == "jpeg.tif" ? 3 : 1e-9;
      const std::vector<Image> images = read_raster({get_image_path(name)}, true);
      check_near(images.at(0).values, make_ramp(), tolerance);
      check_near(images.at(1).values, make_ramp(2), tolerance);
      check_near(images.at(2).values, make_ramp(-1, 255), tolerance);
      check_near(read_grey_fixture(name).values, make_ramp(0.299 + 2 * 0.587 - 0.114, 0.114 * 255),
                 tolerance);
    }
  }
}

BOOST_AUTO_TEST_CASE(tiff_pages_form_a_volume) {
  Image expected{{3, 18, 20}};
  for (const double offset : {0, 50, 100}) expected.values.append_range(make_ramp(1, offset));
  BOOST_CHECK(read_grey_fixture("pages.tif") == expected);
}

BOOST_AUTO_TEST_CASE(ambiguous_tiff_layouts_are_rejected) {
  check_throws_input_error([] { read_grey_fixture("unequal_pages.tif"); }, {"page 2 has 10 x 9"});
  check_throws_input_error([] { read_grey_fixture("hyperstack.tif"); }, {"hyperstack"});
  check_throws_input_error([] { read_grey_fixture("bands.tif"); }, {"5 bands"});
}

BOOST_AUTO_TEST_CASE(truncated_files_are_rejected) {
  for (const std::string name : {"interlaced_16.png", "pages.tif", "jpeg.tif", "planar.tif"}) {
    const std::string bytes = read_file(get_image_path(name));
    for (size_t length = 0; length + 16 < bytes.size(); length += 23) {
      write_file(name, bytes.substr(0, length));
      check_load_fails(fmt::format("{{type: files, path: {}}}", name), {name});
    }
  }
}

BOOST_AUTO_TEST_CASE(png_checksum_is_verified) {
  std::string bytes = read_file(get_image_path("grey.png"));
  bytes[bytes.find("IEND") - 5] ^= 1;
  write_file("a.png", bytes);
  check_load_fails("{type: files, path: a.png}", {"a.png", "corrupt", "CRC"});
}

BOOST_AUTO_TEST_CASE(pixel_limit_is_checked_before_decoding) {
  using namespace std::string_literals;
  write_file(
      "a.png",
      "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0\x08\0\0\0\0\x49\xef\x6f\x3f\0\0\0\0IDAT"s);
  check_load_fails("{type: files, path: a.png}", {"65536 x 65536", "maximum"});
}

BOOST_AUTO_TEST_CASE(contents_take_precedence_over_the_image_extension) {
  write_file("a.png", read_file(get_image_path("inverted.tif")));
  BOOST_CHECK(load("{type: files, path: a.png}").items.at(0).get<Image>("image") ==
              (Image{{18, 20}, make_ramp()}));
  write_file("a.png", "\xFF\xD8\xFF\xE0");
  check_load_fails("{type: files, path: a.png}", {"a.png", "JPEG", "not supported"});
}

BOOST_AUTO_TEST_CASE(init_splits_colours_only_if_an_image_has_them) {
  write_file("data/a/1.png", read_file(get_image_path("grey.png")));
  write_file("data/b/2.TIF", read_file(get_image_path("float.tif")));
  const auto infer_channels = [&] {
    return get_channel_names(infer_dataset(get_path() / "data", {}).dataset.channels);
  };
  BOOST_TEST(infer_channels() == StringVector{"image"});
  write_file("data/b/3.png", read_file(get_image_path("rgba.png")));
  BOOST_TEST(infer_channels() == (StringVector{"red", "green", "blue"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
