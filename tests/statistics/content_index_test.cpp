#include <ballast/statistics/content_index.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

using Indices = std::vector<size_t>;

ContentIndex build_index(Kind kind, const std::vector<Item::Value>& values) {
  const Channels channels{{"data", kind}};
  Int64Vector signatures;
  for (const Item::Value& value : values)
    signatures.append_range(compute_item_signature(make_item("data", value), channels));
  return ContentIndex::build(signatures, channels);
}

Measure make_weighted_cloud(DoubleVector coordinates, DoubleVector weights) {
  Measure cloud{2, std::move(coordinates), std::move(weights)};
  normalise_mass(cloud);
  return cloud;
}

}  // namespace

BOOST_AUTO_TEST_CASE(cloud_signature_ignores_point_order_and_zero_weights) {
  const ContentIndex index =
      build_index(Kind::cloud, {make_weighted_cloud({1, 2, 3, 4, 5, 6}, {0.1, 0.2, 0.3}),
                                make_weighted_cloud({5, 6, 3, 4, 9, 9, 1, 2}, {0.3, 0.2, 0, 0.1}),
                                make_weighted_cloud({1, 2, 3, 4, 5, 6}, {0.3, 0.2, 0.1}),
                                make_weighted_cloud({2, 1, 3, 4, 5, 6}, {0.1, 0.2, 0.3})});
  BOOST_TEST(index.first_occurrences == (Indices{0, 0, 2, 3}));
  BOOST_TEST(index.sample_sizes.at("data") == (Indices{3, 3, 3, 3}));
}

BOOST_AUTO_TEST_CASE(series_signature_depends_on_step_order) {
  const Measure increasing = counting_measure(1, {1, 2, 3, 4, 5, 6, 7});
  const Measure decreasing = counting_measure(1, {7, 6, 5, 4, 3, 2, 1});
  BOOST_TEST(build_index(Kind::series, {increasing, decreasing, increasing}).first_occurrences ==
             (Indices{0, 1, 0}));
}

BOOST_AUTO_TEST_CASE(image_signature_depends_on_shape) {
  const DoubleVector pixels{0, 1, 0, 1, 0, 1, 0, 1};
  const Image wide_image{{2, 4}, pixels};
  BOOST_TEST(
      build_index(Kind::image, {wide_image, Image{{4, 2}, pixels}, wide_image}).first_occurrences ==
      (Indices{0, 1, 0}));
}

BOOST_AUTO_TEST_CASE(content_index_counts_equal_graphs_and_near_empty_items_as_coincident) {
  const std::vector<std::pair<Kind, Item::Value>> examples{
      {Kind::graph, Graph(9, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 6}, {6, 7}})},
      {Kind::diagram, counting_measure(2, {0, 1, 0, 2, 0, infinity})},
      {Kind::cloud, Measure{2}},
      {Kind::image, Image{{5, 5}, DoubleVector(25, 255)}}};
  for (const auto& [kind, value] : examples) {
    const ContentIndex index = build_index(kind, {value, value, value});
    BOOST_TEST(index.count_duplicates() == 0U);
    BOOST_TEST(index.coincident_count == 2U);
  }
}

BOOST_AUTO_TEST_CASE(content_index_excludes_bar_counts_from_sample_sizes) {
  BOOST_TEST(
      build_index(Kind::diagram, {Measure{2}, counting_measure(2, {0, 1})}).sample_sizes.empty());
  BOOST_TEST(build_index(Kind::diagram, {Measure{2}, counting_measure(2, {0, 1, 0, 2})})
                 .sample_sizes.empty());
}

BOOST_AUTO_TEST_CASE(merge_duplicate_groups_is_transitive) {
  const std::vector<LabelledItem> items{{0, 0, 0}, {1, 0, 1}, {2, 0, 1}, {3, 1, 3}, {4, 1, 4}};
  Indices groups;
  for (const LabelledItem& item : merge_duplicate_groups(items, Indices{0, 1, 0, 1, 4}))
    groups.push_back(item.group);
  BOOST_TEST(groups == (Indices{0, 0, 0, 0, 4}));
}
