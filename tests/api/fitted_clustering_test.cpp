#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(clustering_separates_unlabelled_rings_in_any_representation) {
  Sample sample;
  for (size_t i = 0; i < 14; ++i) sample.add(make_ring(i));
  Int64Vector expected(14);
  for (size_t i = 1; i < 14; i += 2) expected[i] = 1;
  for (const auto& [representation, method] :
       {std::pair("", ""), std::pair("landscape", "k_medoids"), std::pair("scale_space", ""),
        std::pair("bottleneck", ""), std::pair("sliced_wasserstein", "k_means")}) {
    const ClusterOptions options{"[cech]", representation, method, "", 4, 2, {}, "", {}, 10};
    const Int64Vector clusters = FittedClustering::fit({}, sample, options).output.scores.clusters;
    Int64Vector actual;
    actual.reserve(clusters.size());
    for (const std::int64_t cluster : clusters) actual.push_back(cluster == clusters[0] ? 0 : 1);
    BOOST_TEST(actual == expected);
  }
}

BOOST_AUTO_TEST_CASE(restored_clustering_predicts_its_training_scores) {
  const Sample sample = make_ring_sample({0, 10});
  const auto [clustering, result] = FittedClustering::fit({}, sample, {"[cech]", "silhouette"});
  const ItemScores scores = FittedClustering::from_tree(clustering.to_tree()).predict({}, sample);
  BOOST_TEST(scores.clusters == result.scores.clusters);
  check_near(scores.centre_distances.values, result.scores.centre_distances.values, 1e-9);
  check_near(scores.embedding.values, result.scores.embedding.values, 1e-9);
}

BOOST_AUTO_TEST_CASE(identical_items_form_one_cluster) {
  Sample sample;
  for (const size_t count : {1, 5}) {
    while (sample.entries.size() < count) sample.add(make_ring(0));
    const ItemScores scores = FittedClustering::fit({}, sample).output.scores;
    BOOST_TEST(scores.clusters == Int64Vector(count, 0));
    BOOST_TEST(scores.embedding.values == DoubleVector(2 * count, 0));
    BOOST_TEST(scores.outlier_scores == DoubleVector(count, 1));
  }
  check_throws_input_error([&] { FittedClustering::fit({}, sample, {.clusters = "2"}); },
                           {"clusters", "at most 1"});
  check_throws_input_error([&] { FittedClustering::fit({}, sample, {.neighbours = "5"}); },
                           {"neighbours", "less than 5"});
}
