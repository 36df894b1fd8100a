#include "program/analysis_fixtures.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(permutation_test_test)

BOOST_FIXTURE_TEST_CASE(permutation_test_separates_poisson_from_ginibre, PointProcessFixture) {
  const StringVector representations{"landscape",
                                     "{type: grid_landscape, p: 1}",
                                     "silhouette",
                                     "betti_curve",
                                     "euler_curve",
                                     "image",
                                     "heat_map",
                                     "persistence_vector",
                                     "longest_bars",
                                     "length_histogram",
                                     "entropy",
                                     "atol",
                                     "sliced_wasserstein",
                                     "weighted_gaussian",
                                     "scale_space",
                                     "fisher"};
  std::string yaml_list;
  for (const std::string& representation : representations) yaml_list += representation + ", ";
  write_config("experiment: permutation_test\npermutations: 99\nsweep: {representation: [" +
               yaml_list + "]}\n");
  run_on_one_and_three_ranks();
  for (size_t c = 0; c < representations.size(); ++c) {
    const DataTree task_result = read_results("one", fmt::format("cases/{}/tasks/0", c));
    BOOST_CHECK_MESSAGE(task_result.get_group("metrics").get_double("p_value") <= 0.05,
                        representations[c]);
  }
}

BOOST_FIXTURE_TEST_CASE(permutation_test_on_short_vectors_avoids_pairwise_matrix, CliFixture) {
  write_file("a.yaml", R"(
experiment: permutation_test
dataset: {type: orbits, per_class: 4000, points: 8, rates: [2.5, 4.3]}
pipeline: [{type: cech, dimensions: [0]}]
representation: longest_bars
permutations: 19
)");
  // The pairwise matrix would take 512 MB.
  run("run a.yaml --out a --memory 200M");
#ifndef __SANITIZE_ADDRESS__  // AddressSanitizer quarantines freed memory
  BOOST_TEST(read_results("a", "run").get_int64s("peak_memory").at(0) < 200 << 20);
#endif
}

BOOST_FIXTURE_TEST_CASE(region_test_finds_differing_regions, PointProcessFixture) {
  write_config("experiment: region_test\nboxes: 200\npermutations: 199\n");
  run_on_one_and_three_ranks();
  // The random and the searched regions are two families.
  BOOST_TEST(read_metric_mean("one", "p_value") == 2 * 0.005);
  BOOST_TEST(read_metric_mean("one", "differing_regions") < 150);
  run("run a.yaml --out same --set dataset.classes.b.type=poisson");
  BOOST_TEST(read_metric_mean("same", "differing_regions") == 0);
}

BOOST_AUTO_TEST_SUITE_END()
