#include "runner/study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct ItemCacheFixture : StudyFixture {
  [[nodiscard]] std::filesystem::path get_chunk_file() const {
    return run_options.cache_directory / cache.get_key() / "0-2.h5";
  }

  const Plan plan = make_plan({"pipeline=[{type: cech, dimensions: [0]}]"});
  const ItemCache cache = plan.sweep_points.at(0).sweep_point->caches.at(0);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(item_cache_test, ItemCacheFixture)

BOOST_AUTO_TEST_CASE(load_returns_pipeline_output_of_range) {
  BOOST_TEST(!cache.is_filled());
  cache.fill(communicator, run_options);
  BOOST_TEST(cache.is_filled());
  const std::vector<Item> items = cache.load({1, 3});
  BOOST_REQUIRE(items.size() == 2);
  BOOST_CHECK(items[0].get("H0") == counting_measure(2, {0, 2, 0, infinity}));
  BOOST_CHECK(items[1].get("H0") == counting_measure(2, {0, infinity}));
}

BOOST_AUTO_TEST_CASE(fill_keeps_valid_chunk) {
  cache.fill(communicator, run_options);
  const auto old_time = last_write_time(get_chunk_file()) - std::chrono::hours(1);
  last_write_time(get_chunk_file(), old_time);
  cache.fill(communicator, run_options);
  BOOST_CHECK(last_write_time(get_chunk_file()) == old_time);
}

BOOST_AUTO_TEST_CASE(fill_recomputes_truncated_chunk) {
  cache.fill(communicator, run_options);
  const std::vector<Item> expected = cache.load({0, 3});
  resize_file(get_chunk_file(), 100);
  BOOST_TEST(!cache.contains(0));
  cache.fill(communicator, run_options);
  BOOST_CHECK(cache.load({0, 3}) == expected);
}

BOOST_AUTO_TEST_CASE(fill_discards_items_of_modified_data) {
  write_file("clouds.csv", clouds_csv + "\n");
  check_throws_input_error([&] { cache.fill(communicator, run_options); },
                           {"clouds.csv", "has changed"});
  BOOST_TEST(!cache.is_filled());
}

BOOST_AUTO_TEST_CASE(key_ignores_model_and_stages_after_filtration) {
  const Plan other_plan =
      make_plan({"pipeline=[{type: cech, dimensions: [0]}, birth_persistence]", "model=trees"});
  BOOST_CHECK(other_plan.list_cache_keys() == plan.list_cache_keys());
}

BOOST_AUTO_TEST_CASE(key_depends_on_filtration) {
  BOOST_CHECK(make_plan({"pipeline=[{type: rips, dimensions: [0]}]"}).list_cache_keys() !=
              plan.list_cache_keys());
}

BOOST_AUTO_TEST_SUITE_END()
