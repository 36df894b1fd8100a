#include "pipeline/stage_fixture.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

StageFixture make_image_fixture(Image image) {
  return StageFixture().with_channel({"image", Kind::image}, std::move(image));
}

DoubleVector compute_stage_image(const Image& image, const std::string& stages,
                                 const std::string& channel) {
  return make_image_fixture(image).run_stages(stages).item.get<Image>(channel).values;
}

// Random masks with 1 to 3 axes, in which the last two axes have 9 pixels or fewer.
std::vector<Image> make_random_masks() {
  std::vector<Image> masks{
      {{9}, DoubleVector(9)}, {{7, 9}, DoubleVector(63)}, {{4, 7, 9}, DoubleVector(252)}};
  Random random(Seed(3));
  for (Image& mask : masks) {
    for (double& value : mask.values) value = random.uniform() < 0.15 ? 1 : 0;
    mask.values[2] = 1;
  }
  return masks;
}

// Returns the distances from pixel `index` of a random mask to all pixels that equal `value`.
DoubleVector list_pixel_distances(const Image& mask, size_t index, double value) {
  const auto get_position = [](size_t i) { return std::array{i / 63, i / 9 % 7, i % 9}; };
  DoubleVector distances;
  for (size_t i = 0; i < mask.values.size(); ++i) {
    double sum = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      sum += std::pow(static_cast<double>(get_position(i)[axis]) -
                          static_cast<double>(get_position(index)[axis]),
                      2);
    }
    if (mask.values[i] == value) distances.push_back(std::sqrt(sum));
  }
  return distances;
}

// Returns row^2 + 3 row column - 2 column^2 on a grid of 15 x 15.
Image make_quadratic_image() {
  Image image{{15, 15}};
  for (int row = 0; row < 15; ++row) {
    for (int column = 0; column < 15; ++column)
      image.values.push_back(row * row + 3 * row * column - 2 * column * column);
  }
  return image;
}

}  // namespace

BOOST_AUTO_TEST_CASE(threshold_uses_otsu_or_given_level) {
  // The variance between the classes is largest for {0, 1, 2, 4} and {8, 9, 9}.
  const Image image{{7}, {0, 9, 4, 1, 8, 2, 9}};
  check_near(compute_stage_image(image, "threshold", "mask"), {0, 1, 0, 0, 1, 0, 1});
  check_near(compute_stage_image(image, "{type: threshold, level: 1, foreground: below}", "mask"),
             {1, 0, 0, 1, 0, 0, 0});
  check_near(compute_stage_image({{2}, {5, 5}}, "threshold", "mask"), {0, 0});
}

BOOST_AUTO_TEST_CASE(height_and_radial_filtrations_give_background_the_maximum) {
  const Image mask{{2, 3}, {1, 0, 1, 0, 1, 1}};
  check_near(compute_stage_image(mask, "{type: height_filtration, directions: [3, -4]}", "height"),
             {1.6, 2.2, 0, 2.2, 1.4, 0.6});
  const double diagonal = std::sqrt(5);
  check_near(compute_stage_image(mask, "{type: radial_filtration, centres: [0, 1]}", "radial"),
             {2, diagonal, 0, diagonal, std::sqrt(2), 1});
}

BOOST_AUTO_TEST_CASE(density_filtration_matches_brute_force) {
  for (const Image& mask : make_random_masks()) {
    DoubleVector expected;
    for (size_t i = 0; i < mask.values.size(); ++i) {
      expected.push_back(static_cast<double>(std::ranges::count_if(
          list_pixel_distances(mask, i, 1), [](double distance) { return distance <= 3; })));
    }
    check_near(compute_stage_image(mask, "density_filtration", "density"), expected);
  }
}

BOOST_AUTO_TEST_CASE(distance_transform_matches_brute_force) {
  for (const Image& mask : make_random_masks()) {
    DoubleVector expected;
    for (size_t i = 0; i < mask.values.size(); ++i) {
      expected.push_back(std::ranges::min(list_pixel_distances(mask, i, 1)) -
                         std::ranges::min(list_pixel_distances(mask, i, 0)));
    }
    check_near(compute_stage_image(mask, "distance_transform", "distance"), expected);
  }
  check_near(compute_stage_image({{3, 4}, DoubleVector(12)}, "distance_transform", "distance"),
             DoubleVector(12, 5));
}

BOOST_AUTO_TEST_CASE(downsample_averages_over_areas) {
  const Image image{{2, 3}, {0, 3, 6, 6, 9, 12}};
  check_near(compute_stage_image(image, "{type: downsample, pixels: 5}", "image"), {4, 8});
  check_near(compute_stage_image(image, "{type: downsample, pixels: 6}", "image"), image.values);
}

BOOST_AUTO_TEST_CASE(local_features_are_exact_for_a_quadratic) {
  const StageFixture result =
      make_image_fixture(make_quadratic_image())
          .run_stages(
              "{type: local_features, points: 3, scales: [0, 1.5], "
              "features: [gradient, curvature, gradient_norm, laplacian, anisotropy]}");
  DoubleVector expected{0.5, 0.5};
  for (int scale = 0; scale < 2; ++scale)
    expected.insert(expected.end(), {35, -7, 2, -4, std::hypot(35, 7), -2, 6});
  check_near(result["local"].coordinates, expected, 1e-10);
  BOOST_TEST(result.get_channel("local").axes.at(9) == "row_gradient_s1.5");
}

BOOST_AUTO_TEST_CASE(local_features_have_mass_1_in_any_dimension) {
  for (const Image& mask : make_random_masks()) {
    const Measure cloud =
        make_image_fixture(mask).run_stages("{type: local_features, points: 20}")["local"];
    BOOST_TEST(cloud.size() <= 20U);
    check_near(cloud.compute_mass(), 1);
  }
}

BOOST_AUTO_TEST_CASE(image_stages_reject_invalid_input) {
  const StageFixture image = make_image_fixture({{2}, {0, infinity}});
  image.check_rejects("threshold", {"must be finite"});
  image.check_rejects("{type: height_filtration, directions: [0, 0]}", {"zero vector"});
  image.check_rejects("{type: radial_filtration, centres: [13, 6]}", {"from 0 to 1"});
}

BOOST_AUTO_TEST_CASE(mapped_stage_equals_one_stage_per_source) {
  const StageFixture images = make_image_fixture(make_random_masks()[1])
                                  .run_stages(
                                      "height_filtration, {type: radial_filtration, from: image}, "
                                      "{type: pixels, from: image}");
  const StageFixture mapped = images.run_stages("{type: cubical, from: all}");
  BOOST_TEST(mapped.flow.get_channels().size() == 2U + 3 * 17);
  BOOST_CHECK(mapped["radial4_H0"] == images.run_stages("{type: cubical, from: radial4}")["H0"]);
  BOOST_CHECK(mapped["height8_H1"] == images.run_stages("{type: cubical, from: height8}")["H1"]);
}

BOOST_AUTO_TEST_CASE(patterns_select_compatible_channels) {
  const StageFixture images =
      make_image_fixture(make_random_masks()[1])
          .run_stages("{type: height_filtration, directions: [[1, 0], [0, 1]]}");
  const StageFixture merged =
      images.run_stages("{type: cubical, from: [h*, height1]}, {type: merge, channels: '*_H0'}");
  BOOST_TEST(merged.get_model_channels() == "height1_H1 height2_H1 diagram");
  images.check_rejects("{type: cech, from: h*}", {"'h*' matches no channel", "height2"});
  images.check_rejects("{type: cech, from: [height1]}", {"from: 'height1' is", "not a cloud"});
}
