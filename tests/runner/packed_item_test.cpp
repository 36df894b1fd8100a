#include <ballast/core/random.hpp>
#include <ballast/measure/packed_item.hpp>

#include "support/support.hpp"

#include <cmath>
#include <utility>

using namespace ballast;

namespace {

// Has three independent columns: the deaths of H0, and the births and deaths of H1.
Item make_redundant_item() {
  Random random{Seed(1)};
  Item item{
      {{"H0", Measure{2}}, {"H1", Measure{2}}, {"turned", Measure{2}}, {"empty", Measure{2}}}};
  for (size_t i = 0; i < 100; ++i) {
    const double birth = random.uniform();
    const double death = i == 0 ? infinity : birth + random.uniform();
    item.get("H0").add({0, random.uniform()});
    item.get("H1").add({birth, death});
    item.get("turned").add({birth, death - birth});
  }
  return item;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(packed_item_test)

BOOST_AUTO_TEST_CASE(packed_item_stores_distinct_columns_and_decodes_exactly) {
  const Item expected = make_redundant_item();
  Item item = expected;
  pack_item(item);
  BOOST_REQUIRE(item.packed);
  Measure buffer;
  for (const char* name : {"H0", "empty", "H1", "turned"}) {
    BOOST_CHECK(item.get(name, buffer) == expected.get(name));
    BOOST_TEST(item.get_point_count(name) == expected.get(name).size());
  }
  BOOST_TEST(item.packed->get_stored_value_count() == 300);
}

BOOST_AUTO_TEST_CASE(const_access_replaces_packed_columns) {
  Item item = make_redundant_item();
  pack_item(item);
  BOOST_CHECK(std::as_const(item).get("turned") == make_redundant_item().get("turned"));
  BOOST_TEST(item.packed->get_stored_value_count() == 0);
}

BOOST_AUTO_TEST_CASE(modifying_copy_leaves_packed_original_unchanged) {
  Item original = make_redundant_item();
  pack_item(original);
  Item copy = original;
  copy.get("H0").add({1, 2});
  BOOST_TEST(copy.get_point_count("H0") == 101);
  original.unpack();
  BOOST_CHECK(original == make_redundant_item());
}

BOOST_AUTO_TEST_CASE(packing_keeps_sign_of_zero) {
  Item item = make_redundant_item();
  item.get("H0").get_point(5)[0] = -0.0;
  pack_item(item);
  BOOST_REQUIRE(item.packed);
  BOOST_TEST(std::signbit(item.get("H0").get_point(5)[0]));
}

BOOST_AUTO_TEST_SUITE_END()
