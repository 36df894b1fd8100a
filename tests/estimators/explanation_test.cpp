#include <ballast/api/explanation.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Clouds far from the origin. Those of class "b" have more points with a large `cd4`.
Sample generate_marker_clouds() {
  Sample sample{.channels = {{"cells", Kind::cloud, {"cd3", "cd4"}}}};
  Random random{Seed(1)};
  for (size_t i = 0; i < 40; ++i) {
    Measure cloud{2};
    while (cloud.size() < 20)
      cloud.add({random.uniform(1000, 2000), random.uniform(1000, i % 2 == 0 ? 2000 : 2200)});
    sample.add(std::move(cloud), i % 2 == 0 ? "a" : "b");
  }
  return sample;
}

struct ExplanationFixture {
  Sample sample = generate_marker_clouds();
  FittedModel model = FittedModel::fit({}, sample,
                                       {.pipeline = "[arcsinh, standardise]",
                                        .model = "{boxes: 200, rounds: 5, early_stopping: false}",
                                        .mass = "count"});
  std::vector<ExplainedRegion> regions = list_regions(model);
};

double count_points_in_box(const RegionDescription& box, const Measure& cloud) {
  double count = 0;
  for (size_t i = 0; i < cloud.size(); ++i) {
    count += std::ranges::all_of(box.bounds,
                                 [&](const RegionDescription::AxisBounds& bounds) {
                                   const double value =
                                       cloud.get_point(i)[bounds.axis == "cd3" ? 0 : 1];
                                   return bounds.low <= value && value <= bounds.high;
                                 })
                 ? 1
                 : 0;
  }
  return count;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(explanation)

BOOST_FIXTURE_TEST_CASE(list_regions_sorts_by_importance_fraction, ExplanationFixture) {
  BOOST_TEST(regions.size() > 2U);
  BOOST_TEST(std::ranges::is_sorted(regions, std::greater(), &ExplainedRegion::importance));
  double total = 0;
  for (const ExplainedRegion& region : regions) total += region.importance;
  check_near(total, 1);
}

BOOST_FIXTURE_TEST_CASE(list_regions_gives_bounds_that_reproduce_splits_on_raw_data,
                        ExplanationFixture) {
  const auto attributions = compute_attributions({}, model, sample);
  for (size_t i = 0; i < sample.entries.size(); ++i) {
    for (size_t r = 0; r < regions.size(); ++r) {
      const double count = count_points_in_box(regions[r].region, sample.entries[i].measure);
      BOOST_TEST((count > regions[r].threshold) ==
                 (attributions[i].masses.at(r) > regions[r].threshold));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(list_regions_keeps_rounded_rules_after_load, ExplanationFixture) {
  const auto loaded_regions = list_regions(FittedModel::from_tree(model.to_tree()));
  BOOST_TEST(std::ranges::equal(regions, loaded_regions, {}, &ExplainedRegion::description,
                                &ExplainedRegion::description));
}

BOOST_FIXTURE_TEST_CASE(compute_attributions_sum_to_log_odds, ExplanationFixture) {
  const auto answers = model.predict({}, sample);
  for (const auto class_index : {std::optional<size_t>(), std::optional<size_t>(1)}) {
    for (size_t i = 0;
         const auto& attribution : compute_attributions({}, model, sample, class_index)) {
      const Answer& answer = answers[i++];
      const size_t k = class_index.value_or(answer.label == "a" ? 0 : 1);
      BOOST_TEST(attribution.class_index == k);
      check_near(
          std::ranges::fold_left(attribution.contributions, attribution.base_value, std::plus()),
          std::log(answer.scores[k] / answer.scores[1 - k]), 1e-9);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(compute_attributions_rejects_invalid_class_index, ExplanationFixture) {
  check_throws_input_error([&] { compute_attributions({}, model, sample, 2); },
                           {"class_index is 2"});
}

BOOST_AUTO_TEST_CASE(list_regions_rejects_representation_model) {
  const FittedModel model = FittedModel::fit(
      {}, generate_marker_clouds(), {.model = "{type: nearest_mean, representation: atol}"});
  BOOST_TEST(!has_regions(model));
  check_throws_input_error([&] { list_regions(model); }, {"representation instead of regions"});
}

BOOST_AUTO_TEST_SUITE_END()
