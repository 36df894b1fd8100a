#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// Its H0 has the finite deaths 0.5 and 1.5, in radii.
Sample make_three_point_sample() {
  Sample sample;
  sample.add(counting_measure(2, {0, 0, 1, 0, 4, 0}), "label", "group");
  return sample;
}

DoubleVector list_sorted_deaths(const Measure& diagram) {
  DoubleVector deaths;
  for (size_t i = 0; i < diagram.size(); ++i) deaths.push_back(diagram.get_point(i)[1]);
  std::ranges::sort(deaths);
  return deaths;
}

std::vector<Item> list_items(const Sample& sample) {
  std::vector<Item> items;
  for (const Sample::Entry& entry : sample.entries) items.push_back(entry.item);
  return items;
}

const TransformerOptions fitted_image_options{"[standardise, cech]", "{type: image, pixels: 3}"};

}  // namespace

BOOST_AUTO_TEST_CASE(transform_returns_output_channels_with_metadata) {
  const Sample sample = make_three_point_sample();
  const auto transformer = FittedTransformer::fit({}, sample, {"[{type: cech, dimensions: [0]}]"});
  const Sample output = transformer.transform({}, sample);
  BOOST_TEST(get_channel_names(output.channels) == StringVector{"H0"});
  const Sample::Entry& entry = output.entries.at(0);
  BOOST_TEST(entry.item.channels.size() == 1U);
  BOOST_TEST(list_sorted_deaths(entry.item.get("H0")) == (DoubleVector{0.5, 1.5, infinity}));
  BOOST_TEST(entry.label + entry.group == "labelgroup");
}

BOOST_AUTO_TEST_CASE(compute_diagrams_ignores_later_stages) {
  const Sample sample = make_three_point_sample();
  // The second filtration puts `most_persistent` into the cached phase.
  const auto transformer = FittedTransformer::fit(
      {}, sample,
      {"[{type: cech, dimensions: [0], keep: true}, {type: most_persistent, points: 1}, "
       "{type: rips, dimensions: [0], prefix: rips_}]"});
  const Item diagrams = transformer.compute_diagrams({}, sample).entries.at(0).item;
  BOOST_TEST(list_sorted_deaths(diagrams.get("H0")) == (DoubleVector{0.5, 1.5, infinity}));
  BOOST_TEST(list_sorted_deaths(diagrams.get("rips_H0")) == (DoubleVector{1, 3, infinity}));
  BOOST_TEST(transformer.transform({}, sample).entries.at(0).item.get("H0").size() < 3U);
}

BOOST_AUTO_TEST_CASE(compute_diagrams_rejects_pipeline_without_filtration) {
  const Sample sample = make_three_point_sample();
  check_throws_input_error(
      [&] { std::ignore = FittedTransformer::fit({}, sample).compute_diagrams({}, sample); },
      {"no filtration"});
}

BOOST_AUTO_TEST_CASE(transformer_fit_runs_no_stage_if_nothing_is_fitted) {
  const Sample sample = make_ring_sample({0, 2});  // `log` fails on its negative coordinates
  const auto transformer = FittedTransformer::fit({}, sample, {"[log]"});
  check_throws_input_error([&] { std::ignore = transformer.transform({}, sample); },
                           {"item '0'", "log"});
}

BOOST_AUTO_TEST_CASE(transformer_fit_rejects_invalid_item) {
  Sample sample = make_ring_sample({0, 3});
  sample.entries[2].measure.coordinates[0] = infinity;
  check_throws_input_error([&] { FittedTransformer::fit({}, sample, {"[cech]"}); },
                           {"item 2", "finite"});
}

BOOST_AUTO_TEST_CASE(transform_uses_state_of_training_sample) {
  Sample training;
  training.add(counting_measure(1, {9, 11, 9, 11}));
  Sample test;
  test.add(counting_measure(1, {10, 30}));
  const Sample output = FittedTransformer::fit({}, training, {"[standardise]"}).transform({}, test);
  check_near(output.entries.at(0).item.get(output.channels.at(0).name).coordinates, {0, 20}, 1e-9);
}

BOOST_AUTO_TEST_CASE(transformer_fit_transform_equals_fit_then_transform) {
  const Sample sample = make_ring_sample({0, 4});
  const TransformerOptions options{"[{type: subsample, points: 10}, standardise, cech]"};
  const Sample expected = FittedTransformer::fit({}, sample, options).transform({}, sample);
  BOOST_TEST((list_items(FittedTransformer::fit_transform({}, sample, options).output) ==
              list_items(expected)));
}

BOOST_AUTO_TEST_CASE(transformer_segment_is_seeded_as_in_whole_pipeline) {
  const Sample sample = make_ring_sample({0, 2});
  const auto transform = [&](const TransformerOptions& options) {
    return list_items(FittedTransformer::fit_transform({}, sample, options).output);
  };
  const std::string subsample = "{type: subsample, points: 5}";
  BOOST_TEST(
      (transform({.pipeline = "[" + subsample + "]", .mass = "count", .first_stage_index = 1}) ==
       transform(
           {.pipeline = "[{type: subsample, points: 99}, " + subsample + "]", .mass = "count"})));
}

BOOST_AUTO_TEST_CASE(fit_vectorise_equals_fit_then_vectorise) {
  const Sample sample = make_ring_sample({0, 4});
  const Matrix expected =
      FittedTransformer::fit({}, sample, fitted_image_options).vectorise({}, sample);
  BOOST_TEST(expected.column_count == 18U);
  BOOST_TEST(FittedTransformer::fit_vectorise({}, sample, fitted_image_options).output.values ==
             expected.values);
}

BOOST_AUTO_TEST_CASE(vectorise_concatenates_channels_under_their_names) {
  const Sample sample = make_three_point_sample();
  const auto [transformer, vectors] =
      FittedTransformer::fit_vectorise({}, sample, {"[cech]", "{type: longest_bars, length: 2}"});
  check_near(vectors.values, {1.5, 0.5, 0, 0});
  BOOST_TEST(transformer.get_feature_names() == (StringVector{"H0_0", "H0_1", "H1_0", "H1_1"}));
}

BOOST_AUTO_TEST_CASE(get_feature_names_follows_fitted_length_of_each_channel) {
  const auto [transformer, vectors] = FittedTransformer::fit_vectorise(
      {}, make_three_point_sample(), {"[cech]", "{type: atol, centres: 2}"});
  BOOST_TEST(vectors.column_count == 2U);  // H1 is empty
  BOOST_TEST(transformer.get_feature_names() == (StringVector{"H0_0", "H0_1"}));
}

BOOST_AUTO_TEST_CASE(get_feature_names_uses_type_if_channels_are_mixed) {
  const auto transformer = FittedTransformer::fit({}, make_three_point_sample(),
                                                  {"[cech]", "{type: euler_curve, nodes: 2}"});
  BOOST_TEST(transformer.get_feature_names() == (StringVector{"euler_curve_0", "euler_curve_1"}));
}

BOOST_AUTO_TEST_CASE(vectorise_requires_representation) {
  check_throws_input_error(
      [] { FittedTransformer::fit_vectorise({}, make_three_point_sample(), {"[cech]"}); },
      {"representation"});
}

BOOST_AUTO_TEST_CASE(transformer_fit_rejects_representation_without_vectors) {
  check_throws_input_error(
      [] { FittedTransformer::fit({}, make_three_point_sample(), {"[cech]", "bottleneck"}); },
      {"bottleneck", "fixed-length"});
}

BOOST_AUTO_TEST_CASE(transformer_round_trips_through_tree) {
  const auto transformer =
      FittedTransformer::fit({}, make_ring_sample({0, 4}), fitted_image_options);
  const Sample sample = make_ring_sample({4, 6});
  BOOST_TEST(FittedTransformer::from_tree(transformer.to_tree()).vectorise({}, sample).values ==
             transformer.vectorise({}, sample).values);
}
