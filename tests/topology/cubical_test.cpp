#include <ballast/topology/cubical.hpp>

#include "support/simd_targets.hpp"
#include "topology/checks.hpp"
#include "topology/oracles.hpp"

#include <numeric>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(cubical)

BOOST_AUTO_TEST_CASE(cubical_diagrams_connect_diagonal_pixels) {
  const Diagrams diagrams = compute_cubical_diagrams({{3, 3}, {9, 1, 9, 2, 7, 3, 9, 4, 9}}, 1);
  check_diagram_equals(diagrams[0], {{1, infinity}});
  check_diagram_equals(diagrams[1], {{4, 7}});
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_match_gudhi) {
  Random random{Seed(1)};
  const std::vector<std::vector<size_t>> shapes{{1},       {50},      {1, 9},    {9, 1},
                                                {2, 30},   {3, 3},    {23, 37},  {2, 2, 2},
                                                {6, 1, 7}, {3, 4, 5}, {11, 9, 8}};
  for (const std::vector<size_t>& shape : shapes) {
    const size_t count = std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies{});
    for (const double level_count : {1.0, 2.0, 5.0, 1e6}) {
      const Image image{
          shape,
          scale_and_shift(make_lattice_cloud(random, count, 1, level_count), 1, -2).coordinates};
      check_diagrams_match(compute_cubical_diagrams(image, shape.size()),
                           oracle::compute_cubical_bars(image));
    }
  }
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_of_noisy_ramps_match_gudhi) {
  Random random{Seed(2)};
  for (const std::vector<size_t>& shape : {std::vector<size_t>{14, 9, 10}, {60, 70}}) {
    Image image{shape, {}};
    const size_t count = std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies{});
    for (size_t i = 0; i < count; ++i)
      image.values.push_back(divide_as_double(i * shape[0], count) + 4 * random.uniform());
    check_diagrams_match(compute_cubical_diagrams(image, shape.size()),
                         oracle::compute_cubical_bars(image));
  }
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_handle_saddles_that_share_a_long_gradient_path) {
  // A valley descends along row 0. Every other pixel of row 2 is a minimum behind a saddle in
  // row 1.
  constexpr size_t width = 400;
  Image image{{3, width}, std::vector(3 * width, 1e4)};
  for (size_t x = 0; x < width; ++x) {
    image.values[x] = static_cast<double>(x);
    if (x % 2 == 1) continue;
    image.values[width + x] = static_cast<double>(2000 + x);
    image.values[2 * width + x] = static_cast<double>(1000 - x);
  }
  check_diagrams_match(compute_cubical_diagrams(image, 2), oracle::compute_cubical_bars(image));
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_do_not_depend_on_simd_target) {
  Random random{Seed(3)};
  const Image image{{9, 23}, make_lattice_cloud(random, size_t{9} * 23, 1, 5).coordinates};
  const Diagrams expected = compute_cubical_diagrams(image, 1);
  for_each_simd_target([&] {
    BOOST_CHECK(compute_cubical_diagrams(image, 1) == expected);
    for (const size_t index : {0, 101, 206}) {
      Image invalid = image;
      invalid.values[index] = -not_a_number;
      check_throws_input_error([&] { compute_cubical_diagrams(invalid, 1); }, {"non-finite"});
    }
  });
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_of_empty_image_are_empty) {
  check_diagram_equals(compute_cubical_diagrams({{0, 4}, {}}, 1)[0], {});
}

BOOST_AUTO_TEST_CASE(cubical_diagrams_reject_invalid_images) {
  check_throws_input_error([] { compute_cubical_diagrams({{2}, {1, infinity}}, 1); },
                           {"non-finite value inf"});
  check_throws_input_error(
      [] { compute_cubical_diagrams({{2, 2, 2, 2}, std::vector(16, 0.0)}, 1); }, {"4 axes"});
}

BOOST_AUTO_TEST_SUITE_END()
