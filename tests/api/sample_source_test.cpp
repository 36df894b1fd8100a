#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct InvalidSampleFixture {
  void check_fit_rejects(std::initializer_list<std::string_view> expected_substrings) const {
    check_throws_input_error([&] { FittedModel::fit({}, sample, options); }, expected_substrings);
  }

  /// Replaces the sample by six copies of `valid_value`, of which item 3 is `invalid_value`.
  template <class Value>
  void set_values(const Value& valid_value, const Value& invalid_value) {
    sample = {};
    for (size_t i = 0; i < 6; ++i)
      sample.add(i == 3 ? invalid_value : valid_value, get_parity_label(i));
  }

  Sample sample = make_ring_sample({0, 6});
  FitOptions options{.model = small_trees};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sample_source_test, InvalidSampleFixture)

BOOST_AUTO_TEST_CASE(fit_rejects_empty_sample) {
  sample = {.channels = {{"points", Kind::cloud, {"x"}}}};
  check_fit_rejects({"the sample has no items"});
  sample = {};
  check_fit_rejects({"the sample has no items"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_non_finite_coordinate) {
  sample.entries[3].measure.get_point(1)[1] = not_a_number;
  check_fit_rejects({"item 3", "point 2 has y = nan", "must be finite"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_negative_point_weight) {
  sample.entries[3].measure.weights[0] = -1;
  check_fit_rejects({"item 3", "point 1 has weight -1"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_negative_item_weight) {
  sample.entries[3].weight = -1;
  check_fit_rejects({"item 3", "weight >= 0, got -1"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_item_of_lower_dimension) {
  sample.entries[3].measure = counting_measure(1, {0, 1});
  check_fit_rejects({"item 3", "dimension 2, got 1"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_item_of_higher_dimension) {
  sample.entries[3].measure = counting_measure(3, {0, 1, 2});
  check_fit_rejects({"item 3", "dimension 2, got 3"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_inconsistent_coordinate_count) {
  sample.entries[3].measure.coordinates.pop_back();
  check_fit_rejects({"item 3", "expected 40 coordinates", "got 39"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_label_that_is_not_utf8) {
  sample.entries[3].label = "\xff";
  check_fit_rejects({"item 3", "not UTF-8"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_single_class) {
  for (Sample::Entry& entry : sample.entries) entry.label = "same";
  check_fit_rejects({"one class, 'same'"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_non_numeric_label_in_regression) {
  for (Sample::Entry& entry : sample.entries) entry.label = "1";
  sample.entries[3].label = "high";
  options.is_regression = true;
  check_fit_rejects({"item '3'", "'high'", "finite numbers"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_image_with_inconsistent_shape) {
  options.pipeline = "[cubical]";
  set_values(Image{{2, 2}, {0, 1, 2, 3}}, Image{{2, 2}, {0, 1, 2}});
  check_fit_rejects({"item 3", "4 pixels, but it has 3 values"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_nan_pixel) {
  options.pipeline = "[cubical]";
  set_values(Image{{2, 2}, {0, 1, 2, 3}}, Image{{2, 2}, {0, 1, not_a_number, 3}});
  check_fit_rejects({"item 3", "pixel 2 is NaN"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_inconsistent_distance_count) {
  options.pipeline = "[rips]";
  set_values(DistanceMatrix{3, {1, 1, 1}}, DistanceMatrix{3, {1, 1}});
  check_fit_rejects({"item 3", "expected 3 distances between 3 points, got 2"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_negative_distance) {
  options.pipeline = "[rips]";
  set_values(DistanceMatrix{3, {1, 1, 1}}, DistanceMatrix{3, {1, -2, 1}});
  check_fit_rejects({"item 3", "distances >= 0, got -2"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_value_of_other_kind) {
  sample.entries[3].item = make_item("", Image{{1}, {0}});
  check_fit_rejects({"item 3", "expected a value of kind cloud"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_item_that_lacks_a_channel) {
  set_values(Item{{{"a", make_ring(0)}, {"b", make_ring(1)}}}, make_item("a", make_ring(0)));
  sample.channels = {{"a", Kind::cloud, {"x", "y"}}, {"b", Kind::cloud, {"x", "y"}}};
  check_fit_rejects({"item 3, channel 'b'", "no value"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_several_undeclared_channels) {
  sample.entries[3].item = {{{"a", make_ring(0)}, {"b", make_ring(1)}}};
  check_fit_rejects({"Sample::channels must be set"});
}

BOOST_AUTO_TEST_CASE(fit_rejects_duplicate_channel_name) {
  sample.channels = {{"a", Kind::cloud, {"x", "y"}}, {"a", Kind::cloud, {"x", "y"}}};
  check_fit_rejects({"duplicate name 'a'"});
}

BOOST_AUTO_TEST_CASE(fit_reports_item_and_stage_of_pipeline_error) {
  options.pipeline = "[{type: log, offset: 9}]";
  sample.entries[3].measure.coordinates[0] = -50;
  check_fit_rejects({"item '3'", "stage 'log'"});
}

BOOST_AUTO_TEST_CASE(fit_suggests_closest_option_name) {
  options.model = "{type: bba, ronds: 3}";
  check_fit_rejects({"'ronds'", "did you mean 'rounds'"});
}

BOOST_AUTO_TEST_CASE(predict_names_invalid_item) {
  const FittedModel model = FittedModel::fit({}, sample, options);
  sample.entries[4].measure = counting_measure(3, {0, 1, 2});
  check_throws_input_error([&] { std::ignore = model.predict({}, sample); },
                           {"item 4", "dimension 2, got 3"});
}

BOOST_AUTO_TEST_SUITE_END()
