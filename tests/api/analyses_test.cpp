#include "api/samples.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <bit>

using namespace ballast;
using namespace ballast::testing;

namespace {

// With one bar per diagram, the vector of `longest_bars` is the bar's length.
constexpr const char* length_representation = "{type: longest_bars, length: 1}";

Sample make_bar_sample(const DoubleVector& lengths) {
  Sample sample{Kind::diagram};
  for (size_t i = 0; i < lengths.size(); ++i)
    sample.add(counting_measure(2, {1, 1 + lengths[i]}), get_parity_label(i));
  return sample;
}

// Clouds on a line: 10 points in [1000, 1100], and 10 in [1200, 1300] if even, else in the former.
Sample make_shifted_sample() {
  Sample sample{.channels = {{"cells", Kind::cloud, {"CD3"}}}};
  for (size_t i = 0; i < 20; ++i) {
    Random random = make_item_random(i);
    Measure cloud{1};
    while (cloud.size() < 20)
      cloud.add({random.uniform(1000, 1100) + (i % 2 == 0 && cloud.size() >= 10 ? 200 : 0)});
    sample.add(cloud, get_parity_label(i));
  }
  return sample;
}

// The even clouds have 20 points and the odd ones 10, so that the tests subsample.
Sample make_unequal_size_sample(const std::string& id_prefix) {
  Sample sample = make_ring_sample({0, 16});
  for (size_t i = 0; i < sample.entries.size(); ++i) {
    Sample::Entry& entry = sample.entries[i];
    entry.id = id_prefix + std::to_string(i);
    entry.measure.weights.resize(i % 2 == 0 ? 20 : 10);
    entry.measure.coordinates.resize(2 * entry.measure.size());
  }
  return sample;
}

using Analysis = std::function<void(const Context&)>;

std::vector<Analysis> list_analyses() {
  const Sample sample = make_ring_sample({0, 8});
  const std::string cech = "[cech]";
  return {
      [=](const Context& context) { permutation_test(context, sample, {cech}); },
      [=](const Context& context) { region_test(context, sample, {cech, 20}); },
      [=](const Context& context) {
        compute_distances(context, sample, {cech, "landscape", "linear"}, &sample);
      },
      [=](const Context& context) {
        compute_class_means(context, sample, {.pipeline = cech, .resamples = 20});
      },
      [=](const Context& context) { FittedTransformer::fit(context, sample, {cech}); },
      [=](const Context& context) {
        FittedTransformer::fit_vectorise(context, sample, {cech, "entropy"});
      },
      [=](const Context& context) { RegionMasses::fit_transform(context, sample, {cech, 20}); }};
}

}  // namespace

BOOST_AUTO_TEST_CASE(permutation_test_matches_enumeration_of_mean_differences) {
  const DoubleVector lengths{1, 5, 2, 9, 7, 6, 3, 4};
  const auto compute_difference = [&](unsigned class_mask) {
    double difference = 0;
    for (size_t i = 0; i < lengths.size(); ++i)
      difference += ((class_mask >> i & 1U) != 0 ? lengths[i] : -lengths[i]) / 4;
    return std::abs(difference);
  };
  const double observed = compute_difference(0b01010101);
  size_t extreme_count = 0;
  for (unsigned mask = 0; mask < 256; ++mask)
    extreme_count += std::popcount(mask) == 4 && compute_difference(mask) >= observed ? 1 : 0;

  const PermutationTestResult result =
      permutation_test({}, make_bar_sample(lengths), {.representation = length_representation});
  check_near(result.statistic, observed, 1e-9);
  check_near(result.p_value, divide_as_double(extreme_count, 70));
  BOOST_TEST(result.statistic_name == "distance between means");
}

BOOST_AUTO_TEST_CASE(permutation_test_subsampling_is_independent_of_ids) {
  const TestOptions options{.pipeline = "[cech]", .permutations = 19};
  const auto first = permutation_test({}, make_unequal_size_sample("a"), options);
  const auto second = permutation_test({}, make_unequal_size_sample("b"), options);
  BOOST_TEST(first.test_sample.point_counts.begin()->second == 10U);
  BOOST_TEST(first.null_distribution == second.null_distribution);
}

BOOST_AUTO_TEST_CASE(permutation_test_follows_label_type) {
  Sample sample = make_bar_sample({1, 2, 3, 4, 5, 6});
  for (size_t i = 0; i < 6; ++i) sample.entries[i].label = std::to_string(i / 2);
  TestOptions options{.representation = length_representation};
  BOOST_TEST(permutation_test({}, sample, options).statistic_name == "distance between means");
  options.label_type = "number";
  BOOST_TEST(permutation_test({}, sample, options).statistic_name == "root of HSIC");
}

BOOST_AUTO_TEST_CASE(permutation_test_rejects_zero_permutations) {
  check_throws_input_error(
      [] { permutation_test({}, make_bar_sample({1, 2}), {.permutations = 0}); },
      {"permutations", "0"});
}

BOOST_AUTO_TEST_CASE(region_test_reports_class_means_of_boxes_in_data_units) {
  const Sample sample = make_shifted_sample();
  const RegionTestResult result =
      region_test({}, sample, {.pipeline = "[standardise]", .boxes = 30, .permutations = 19});
  BOOST_TEST(result.classes == (StringVector{"even", "odd"}));
  BOOST_REQUIRE(result.regions.size() > 30U);
  for (size_t r = 0; r < result.regions.size(); ++r) {
    DoubleVector expected_means(2);
    for (size_t i = 0; i < sample.entries.size(); ++i) {
      for (const double x : sample.entries[i].measure.coordinates) {
        const bool is_inside = std::ranges::all_of(result.regions[r].bounds, [&](const auto& axis) {
          return axis.axis == "CD3" && axis.low <= x && x <= axis.high;
        });
        expected_means[i % 2] += is_inside ? 1.0 / 200 : 0;
      }
    }
    check_near(DoubleVector{result.class_means(0, r), result.class_means(1, r)}, expected_means,
               1e-6);
  }
}

BOOST_AUTO_TEST_CASE(region_test_counts_p_values_up_to_level) {
  RegionTestOptions options{.boxes = 30, .permutations = 99, .search = 0};
  const RegionTestResult result = region_test({}, make_shifted_sample(), options);
  BOOST_TEST(result.p_value == 0.01);
  BOOST_TEST(
      std::cmp_equal(result.differing_region_count,
                     std::ranges::count_if(result.p_values, [](double p) { return p <= 0.05; })));
  options.level = 0.001;
  BOOST_TEST(region_test({}, make_shifted_sample(), options).differing_region_count == 0U);
}

BOOST_AUTO_TEST_CASE(compute_distances_matches_differences_of_lengths) {
  const DistanceResult result =
      compute_distances({}, make_bar_sample({1, 3, 7}), {.distance = length_representation});
  check_near(result.distances.values, {0, 2, 6, 2, 0, 4, 6, 4, 0});
  check_near(result.mean_distance, 4);
  BOOST_TEST(!result.gram.has_value());
}

BOOST_AUTO_TEST_CASE(compute_distances_applies_kernel_with_median_width) {
  const DistanceResult result = compute_distances(
      {}, make_bar_sample({1, 3, 7}), {.distance = length_representation, .kernel = "laplacian"});
  check_near(result.width.value_or(0), 4);
  check_near(result.gram.value_or(Matrix{}).get_row(0), {1, std::exp(-0.5), std::exp(-1.5)});
  check_near(result.distances.get_row(0), {0, 2, 6});
}

BOOST_AUTO_TEST_CASE(compute_distances_uses_against_items_as_columns) {
  const Sample against = make_bar_sample({2, 5});
  const DistanceResult result =
      compute_distances({}, make_bar_sample({1, 3, 7}),
                        {.distance = length_representation, .kernel = "linear"}, &against);
  BOOST_TEST(result.distances.column_count == 2U);
  check_near(result.distances.values, {1, 4, 1, 2, 5, 2});
  check_near(result.gram.value_or(Matrix{}).values, {2, 5, 6, 15, 14, 35});
}

BOOST_AUTO_TEST_CASE(compute_distances_fits_stages_to_rows_only) {
  const DistanceOptions options{"[standardise, cech]", "landscape"};
  const Sample rows = make_ring_sample({0, 6});
  const Sample against = make_ring_sample({0, 1});
  const Matrix square = compute_distances({}, rows, options).distances;
  check_near(compute_distances({}, rows, options, &against).distances.values,
             DoubleVector(std::from_range, square.get_row(0)), 1e-9);
}

BOOST_AUTO_TEST_CASE(compute_distances_rejects_against_with_other_fitted_axes) {
  Sample against;
  against.add(counting_measure(3, {0, 0, 0, 1, 2, 3}));
  check_throws_input_error(
      [&] { compute_distances({}, make_ring_sample({0, 2}), {"[standardise, cech]"}, &against); },
      {"against", "same channels"});
}

BOOST_AUTO_TEST_CASE(compute_distances_names_invalid_against_item) {
  Sample against = make_ring_sample({0, 2});
  against.entries[1].measure.coordinates[0] = not_a_number;
  check_throws_input_error(
      [&] { compute_distances({}, make_ring_sample({0, 2}), {"[cech]"}, &against); },
      {"against", "item 1", "finite"});
}

BOOST_AUTO_TEST_CASE(compute_class_means_averages_vectors_by_class) {
  const ClassMeans result = compute_class_means({}, make_bar_sample({1, 10, 3, 10, 5, 10}),
                                                {.representation = length_representation});
  BOOST_TEST(result.classes == (StringVector{"even", "odd"}));
  BOOST_TEST(result.feature_names.size() == 1U);
  check_near(result.means.values, {3, 10});
  BOOST_TEST(result.band_half_widths.at(0) > 1);
  BOOST_TEST(result.band_half_widths.at(1) == 0);
}

BOOST_AUTO_TEST_CASE(compute_class_means_pools_unlabelled_sample) {
  Sample sample = make_bar_sample({1, 2, 6});
  for (Sample::Entry& entry : sample.entries) entry.label = "";
  const ClassMeans result =
      compute_class_means({}, sample, {.representation = length_representation});
  BOOST_TEST(result.classes == StringVector{"all"});
  check_near(result.means.values, {3});
}

BOOST_AUTO_TEST_CASE(analyses_report_non_decreasing_progress_up_to_one) {
  for (const Analysis& analysis : list_analyses()) {
    DoubleVector progress;
    analysis({.on_progress = [&](double fraction) { progress.push_back(fraction); }});
    BOOST_REQUIRE(!progress.empty());
    BOOST_TEST(std::ranges::is_sorted(progress, [](double a, double b) { return a < b - 1e-12; }));
    check_near(progress.back(), 1);
  }
}

BOOST_AUTO_TEST_CASE(analyses_throw_interrupted_after_stop_request) {
  for (const Analysis& analysis : list_analyses()) {
    std::stop_source stop_source;
    const Context context{.stop_token = stop_source.get_token(),
                          .on_progress = [&](double) { stop_source.request_stop(); }};
    BOOST_CHECK_THROW(analysis(context), Interrupted);
  }
}
