#include <ballast/learning/category_proposal.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include <boost/test/unit_test.hpp>

using namespace ballast;

namespace {

// Category k, the point (k % 2, 2^24 - 1 - k), occurs k + 1 times in each of the first 12 - k
// items.
struct CategoryFixture {
  static constexpr size_t item_count = 12;
  static constexpr double max_value = 0x1p24 - 1;
  Channels channels{{"colours", Kind::cloud, {"parity", "hash"}, category_unit}};
  std::vector<Item> items;

  CategoryFixture() {
    for (size_t i = 0; i < item_count; ++i) {
      Measure measure{2};
      for (size_t k = 0; k + i < item_count; ++k) {
        for (size_t copy = 0; copy <= k; ++copy) measure.add(make_point(k));
      }
      items.push_back(make_item("colours", measure));
    }
  }

  static DoubleVector make_point(size_t k) {
    return {static_cast<double>(k % 2), max_value - static_cast<double>(k)};
  }

  [[nodiscard]] std::vector<Region> propose_regions(size_t max_count,
                                                    const StringVector& axis_names = {}) const {
    DistributedItems distributed{Communicator::world(), channels};
    const Range range = own_share(distributed.communicator, item_count);
    for (size_t i = range.begin; i < range.end; ++i) distributed.local_items.push_back(&items[i]);
    return propose_categories(distributed, max_count, axis_names);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(categories_are_ranked_by_item_count, CategoryFixture) {
  std::vector<Region> expected;
  for (size_t k = 0; k + 1 < item_count; ++k)
    expected.push_back({0, Categories{{0, 1}, make_point(k)}});
  BOOST_CHECK(propose_regions(100) == expected);
  expected.resize(4);
  BOOST_CHECK(propose_regions(4) == expected);
}

BOOST_FIXTURE_TEST_CASE(other_channels_have_categories_only_on_named_axes, CategoryFixture) {
  channels[0].unit.clear();
  BOOST_TEST(propose_regions(100).empty());
  BOOST_CHECK(propose_regions(100, {"parity"}) ==
              (std::vector<Region>{{0, Categories{{0}, {0}}}, {0, Categories{{0}, {1}}}}));
}

BOOST_FIXTURE_TEST_CASE(unseen_categories_add_no_mass, CategoryFixture) {
  const MassEvaluator evaluator(
      RegionSpace::from_samples(channels, std::vector{items[0].get("colours")}),
      propose_regions(3));
  const Measure measure{
      2, {0, max_value, 1, max_value, 0, max_value - 2, 0, 0, 7, 1e30}, {2, 3, 5, 7, 11}};
  BOOST_TEST(evaluator.evaluate(make_item("colours", measure)) == (std::vector<float>{2, 0, 5}));
}
