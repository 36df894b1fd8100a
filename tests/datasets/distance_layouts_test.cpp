#include <ballast/formats/distances.hpp>

#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

struct DistanceFixture : DatasetFixture {
  [[nodiscard]] DoubleVector read_distances(const std::string& text) const {
    write_file("set/a/a.txt", text);
    const LoadedDataset data = load("{type: files, path: set, kind: distances}");
    return data.items.at(0).get<DistanceMatrix>("distances").lower_triangle;
  }
  void check_rejected(const std::string& text, std::string_view expected_message) const {
    check_throws_input_error([&] { std::ignore = read_distances(text); },
                             {"a.txt", expected_message});
  }
};

BOOST_FIXTURE_TEST_SUITE(distance_layouts, DistanceFixture)

BOOST_AUTO_TEST_CASE(read_distances_accepts_all_triangular_layouts) {
  for (const char* text : {
           "3\n4 5\n6 inf 8\n",
           "0\n3 0\n4 5 0\n6 Inf 8 0\n",
           "3 4 6\n5 inf\n8\n",
           "0,3,4,6\n0,5,inf\n0,8\n0\n",
           "0,3,4,6\n,0,5,inf\n,,0,8\n,,,0\n",
           "0,,,\n3,0,,\n4,5,0,\n6,inf,8,0\n",
           "NA NA NA NA\n3 NA NA NA\n4 5 NA NA\n6 inf 8 NA\n",
           "  a b c\nb 3\nc 4 5\nd 6 Inf 8\n",
           ",a,b,c,d\na,,3,4,6\nb,,,5,inf\nc,,,,8\nd,,,,\n",
           ",0,1,2,3\n0,0,,,\n1,3,0,,\n2,4,5,0,\n3,6,inf,8,0\n",
           "0,1,2,3\n,3,4,6\n,,5,inf\n,,,8\n,,,\n",
           "3,4,6,5,inf,8\n",
           "distance\n3\n4\n6\n5\ninf\n8\n",
           "0 3 0 4 5 0 6 inf 8 0\n",
           "0 3 4 6 0 5 inf 0 8 0\n",
       }) {
    BOOST_TEST_CONTEXT(text) {
      BOOST_TEST(read_distances(text) == (DoubleVector{3, 4, 5, 6, infinity, 8}));
    }
  }
}

BOOST_AUTO_TEST_CASE(read_distances_infers_condensed_order_from_triangle_inequality) {
  // Pairwise distances of the points 0, 1, 3, 7 and 15 on a line.
  const DoubleVector expected{1, 3, 2, 7, 6, 4, 15, 14, 12, 8};
  BOOST_TEST(read_distances("1,3,7,15,2,6,14,4,12,8\n") == expected);
  BOOST_TEST(read_distances("1,3,2,7,6,4,15,14,12,8\n") == expected);
}

BOOST_AUTO_TEST_CASE(distance_array_may_be_nan_padded_or_a_row_vector) {
  const double nan = not_a_number;
  const DoubleVector expected{3, 4, 5};
  BOOST_TEST(
      parse_distance_matrix({{3, 3}, {nan, 3, 4, nan, nan, 5, nan, nan, nan}}).lower_triangle ==
      expected);
  BOOST_TEST(parse_distance_matrix({{1, 3}, {3, 4, 5}}).lower_triangle == expected);
}

BOOST_AUTO_TEST_CASE(read_distances_tolerates_rounding_error) {
  BOOST_TEST(read_distances("0 0.67 1.2\n0.66 0 0.9\n1.2 0.9 0\n") ==
             (DoubleVector{0.66, 1.2, 0.9}));
  BOOST_TEST(read_distances("0 732\n731 0\n") == DoubleVector{731});
  BOOST_TEST(read_distances("3e-4 -2e-16 1\n-1e-16 0 1\n1 1 -1e-16\n") == (DoubleVector{0, 1, 1}));
}

BOOST_AUTO_TEST_CASE(read_distances_tolerance_ignores_large_outlier) {
  BOOST_TEST(read_distances("1\n1e9 2\n") == (DoubleVector{1, 1e9, 2}));
  check_rejected("1\n1e9 -1\n", "points 2 and 3 is -1");
}

BOOST_AUTO_TEST_CASE(read_distances_rejects_asymmetric_matrix) {
  check_rejected("0 0.671\n0.662 0\n", "is not symmetric");
  check_rejected("0 inf 1\n1 0 1\n1 1 0\n", "is not symmetric");
}

BOOST_AUTO_TEST_CASE(read_distances_rejects_incomplete_triangle) {
  check_rejected("3 4 6\n5 7\n", "ends after 2 of its 3 rows");
  check_rejected("3\n4 5\n6 x 8\n", ":3: expected a distance, found 'x'");
  check_rejected("3\n4\nNA\nNA\nNA\n5\n", "missing value");
  check_rejected("3\n4\nx\nx\nx\n5\n", "missing value");
  check_rejected("3,4,6,5\n", "pairwise distances for some n, found 4 values");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
