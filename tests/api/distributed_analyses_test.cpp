#include "api/samples.hpp"
#include "support/support.hpp"

// Each test compares the ranks of the world, some of which may hold no item, with one process.
using namespace ballast;
using namespace ballast::testing;

namespace {

constexpr const char* fitted_cech_pipeline = "[standardise, cech]";

Sample select_local_entries(Sample sample) {
  const Communicator world = Communicator::world();
  // With several ranks, the last has no item.
  const size_t owner_count = std::max<size_t>(1, world.size() - 1);
  std::vector<Sample::Entry> entries = std::exchange(sample.entries, {});
  for (size_t i = 0; i < entries.size(); ++i) {
    if (std::cmp_equal(i * owner_count / entries.size(), world.rank()))
      sample.entries.push_back(std::move(entries[i]));
  }
  return sample;
}

}  // namespace

BOOST_AUTO_TEST_CASE(region_test_with_subsampling_is_independent_of_rank_count) {
  Sample sample = make_ring_sample({0, 12});
  for (size_t i = 0; i < 12; i += 2)
    sample.entries[i].measure.add({0, 0.01 * static_cast<double>(i)});
  const RegionTestOptions options{
      .pipeline = fitted_cech_pipeline, .boxes = 20, .permutations = 19};
  const RegionTestResult expected = region_test({}, sample, options);
  const auto actual = region_test(Communicator::world(), select_local_entries(sample), options);
  BOOST_TEST(expected.test_sample.point_counts.size() == 1U);
  BOOST_TEST(actual.p_values == expected.p_values);
  BOOST_TEST(actual.class_means.values == expected.class_means.values);
}

BOOST_AUTO_TEST_CASE(compute_distances_against_is_independent_of_rank_count) {
  const Communicator world = Communicator::world();
  const Sample rows = make_ring_sample({0, 5});
  const Sample against = make_ring_sample({5, 9});
  const Sample local_against = select_local_entries(against);
  const DistanceOptions options{fitted_cech_pipeline, "silhouette", "gaussian"};
  const auto actual = compute_distances(world, select_local_entries(rows), options, &local_against);
  BOOST_REQUIRE(actual.gram.has_value());
  BOOST_TEST(world.all_gather(actual.gram.value_or(Matrix{}).values) ==
             compute_distances({}, rows, options, &against).gram.value_or(Matrix{}).values);
}

BOOST_AUTO_TEST_CASE(compute_distances_rejects_against_on_some_ranks_only) {
  const Communicator world = Communicator::world();
  if (world.size() == 1) return;
  const Sample sample = make_ring_sample({0, 1});
  check_throws_input_error(
      [&] { compute_distances(world, sample, {"[cech]"}, world.is_root() ? &sample : nullptr); },
      {"against", "all ranks"});
}

BOOST_AUTO_TEST_CASE(compute_class_means_is_independent_of_rank_count) {
  const Sample sample = make_ring_sample({0, 8});
  const ClassMeansOptions options{.pipeline = fitted_cech_pipeline, .resamples = 20};
  const ClassMeans expected = compute_class_means({}, sample, options);
  const auto actual =
      compute_class_means(Communicator::world(), select_local_entries(sample), options);
  BOOST_TEST(actual.means.values == expected.means.values);
  BOOST_TEST(actual.band_half_widths == expected.band_half_widths);
}

BOOST_AUTO_TEST_CASE(clustering_with_references_is_independent_of_rank_count) {
  const Communicator world = Communicator::world();
  const Sample sample = make_ring_sample({0, 12});
  const ClusterOptions options{.pipeline = fitted_cech_pipeline, .references = 8};
  const ClusterResult expected = FittedClustering::fit({}, sample, options).output;
  const auto actual = FittedClustering::fit(world, select_local_entries(sample), options).output;
  BOOST_TEST(world.all_gather(actual.scores.centre_distances.values) ==
             expected.scores.centre_distances.values);
  BOOST_TEST(world.all_gather(actual.scores.embedding.values) == expected.scores.embedding.values);
  BOOST_TEST(world.all_gather(actual.scores.outlier_scores) == expected.scores.outlier_scores);
  BOOST_TEST(actual.summary.medoids == expected.summary.medoids);
}

BOOST_AUTO_TEST_CASE(frechet_means_and_bands_are_independent_of_rank_count) {
  const Communicator world = Communicator::world();
  const Sample sample = make_ring_sample({0, 10});
  const Sample local_sample = select_local_entries(sample);
  const FrechetOptions mean_options{fitted_cech_pipeline, "3"};
  BOOST_CHECK(compute_frechet_means(world, local_sample, mean_options).means ==
              compute_frechet_means({}, sample, mean_options).means);
  const BandOptions band_options{fitted_cech_pipeline, 0.8, 5};
  BOOST_TEST(
      world.all_gather(compute_diagram_bands(world, local_sample, band_options).widths.values) ==
      compute_diagram_bands({}, sample, band_options).widths.values);
}

BOOST_AUTO_TEST_CASE(fit_vectorise_is_independent_of_rank_count) {
  const Communicator world = Communicator::world();
  const Sample sample = make_ring_sample({0, 5});
  const TransformerOptions options{fitted_cech_pipeline, "{type: atol, centres: 3}"};
  const Matrix actual =
      FittedTransformer::fit_vectorise(world, select_local_entries(sample), options).output;
  BOOST_TEST(world.all_gather(actual.values) ==
             FittedTransformer::fit_vectorise({}, sample, options).output.values);
}

BOOST_AUTO_TEST_CASE(region_masses_throw_error_of_one_item_on_all_ranks) {
  Sample sample = make_ring_sample({0, 4});
  sample.entries[3].measure.weights[0] = -1;
  check_throws_input_error(
      [&] { RegionMasses::fit(Communicator::world(), select_local_entries(sample)); },
      {"item 3", "weight"});
}
