#include <ballast/core/random.hpp>
#include <ballast/statistics/novelty.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

Channels make_novelty_channels() { return {{"points", Kind::cloud, {"x", "y"}}}; }

// Returns a mixture of two populations, whose proportion and location vary between items.
Item make_novelty_item(Random& random, double y_shift = 0, size_t point_count = 40) {
  const double proportion = random.uniform(0.2, 0.6);
  const double offset = 0.2 * std::exp(0.5 * random.normal());
  Measure measure{2};
  while (measure.size() < point_count) {
    measure.add({offset + random.uniform() + (random.uniform() < proportion ? 5 : 0),
                 y_shift + random.uniform()});
  }
  return make_item("points", measure);
}

NoveltyReference fit_test_reference(const std::vector<Item>& items,
                                    const std::vector<size_t>& groups) {
  DoubleVector features;
  for (const Item& item : items)
    features.append_range(compute_novelty_features(item, make_novelty_channels()));
  return NoveltyReference::fit(features, groups, make_novelty_channels());
}

NoveltyReference fit_random_reference(Random& random, size_t item_count) {
  std::vector<Item> items;
  while (items.size() < item_count) items.push_back(make_novelty_item(random));
  return fit_test_reference(items, make_iota(item_count));
}

}  // namespace

BOOST_AUTO_TEST_CASE(novelty_features_are_weighted_means_of_quarters) {
  const Item item = make_item("points", Measure{2, {9, infinity, 1, 2, 5, 2}, {1, 3, 4}});
  check_near(compute_novelty_features(item, make_novelty_channels()),
             {std::log(4), std::log(9), 1, 3, 5, 7, 2, 2, 2, 2});
}

BOOST_AUTO_TEST_CASE(novelty_false_flag_rate_is_below_stated_bound) {
  Random random(Seed(1));
  for (const size_t training_count : {12, 24, 200}) {
    size_t flag_count = 0;
    for (size_t repeat = 0; repeat < 50; ++repeat) {
      const NoveltyReference reference = fit_random_reference(random, training_count);
      for (size_t i = 0; i < 40; ++i) {
        const Item item = make_novelty_item(random);
        flag_count += reference.compute_novelty(item, make_novelty_channels()).is_outlier() ? 1 : 0;
      }
    }
    BOOST_TEST_MESSAGE(training_count << " training items: " << flag_count << " of 2000 flagged");
    BOOST_TEST(divide_as_double(flag_count, 2000) <
               std::max(0.01, divide_as_double(1, training_count + 1)));
  }
}

BOOST_AUTO_TEST_CASE(novelty_flags_shifted_and_empty_items_with_cause) {
  Random random(Seed(2));
  const NoveltyReference reference = fit_random_reference(random, 24);
  const auto find_cause = [&](const Item& item) {
    return reference.compute_novelty(item, make_novelty_channels()).cause;
  };
  BOOST_TEST(find_cause(make_novelty_item(random, 0.5)) == "y");
  BOOST_TEST(find_cause(make_novelty_item(random, 0, 0)) == "point count");
  BOOST_TEST(find_cause(make_novelty_item(random, 1e308)) == "y");
}

BOOST_AUTO_TEST_CASE(novelty_threshold_holds_out_whole_groups) {
  Random random(Seed(3));
  std::vector<Item> items;
  std::vector<size_t> groups;
  for (size_t group = 0; group < 5; ++group) {
    items.insert(items.end(), 10, make_novelty_item(random));
    groups.insert(groups.end(), 10, group);
  }
  BOOST_TEST(fit_test_reference(items, groups).threshold >
             1.3 * fit_test_reference(items, make_iota(items.size())).threshold);
}

BOOST_AUTO_TEST_CASE(novelty_is_unavailable_below_four_groups) {
  Random random(Seed(4));
  const Novelty novelty = fit_random_reference(random, 3).compute_novelty(
      make_novelty_item(random, 100), make_novelty_channels());
  BOOST_TEST((std::isnan(novelty.score) && !novelty.is_outlier()));
}
