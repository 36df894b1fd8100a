#include "program/analysis_fixtures.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(distances_test)

BOOST_FIXTURE_TEST_CASE(distances_stores_pairwise_and_cross_dataset_matrices, CliFixture) {
  write_diagrams(*this);
  write_file("a.yaml", "experiment: distances\ndataset: {type: files, path: first}\n");
  const auto check_array = [&](const std::string& output_directory, const char* name,
                               const DoubleVector& expected) {
    check_near(read_results(output_directory, "cases/0").get_doubles(name), expected);
  };
  run("run a.yaml --out pairwise --set kernel=laplacian --set width=2", 2);
  check_array("pairwise", "distances", {0, 0.5, infinity, 0.5, 0, infinity, infinity, infinity, 0});
  check_array("pairwise", "gram", {1, std::exp(-0.25), 0, std::exp(-0.25), 1, 0, 0, 0, 1});
  const std::string against_command =
      "run a.yaml --out other --set 'against={type: files, path: second}'";
  run(against_command, 2);
  check_array("other", "distances", {5, 5, infinity});
  write_file("second/x/1.pers", "0 0 6\n");
  run(against_command + " --overwrite");
  check_array("other", "distances", {3, 3, infinity});
  check_fails("run a.yaml --set kernel=linear", {"no scalar product"});
}

BOOST_FIXTURE_TEST_CASE(distances_merges_and_resumes_per_rank_row_files, PointProcessFixture) {
  write_config("experiment: distances\ndistance: sliced_wasserstein\nkernel: auto\n");
  run_on_one_and_three_ranks();
  DoubleVector distances = read_results("three", "cases/0").get_doubles("distances");
  BOOST_TEST(distances.size() == 60 * 60);
  std::erase(distances, 0);
  std::ranges::sort(distances);
  BOOST_TEST(read_results("three", "cases/0/tasks/0").get_double("width") ==
             distances.at(60 * 59 / 2));
  std::filesystem::remove(get_path() / "three/results.h5");
  run("run a.yaml --out three");
  BOOST_TEST(have_equal_results("one", "three"));
  run("run a.yaml --out three --overwrite --set experiment=distances --set kernel=~");
  BOOST_TEST(run_shell("ls three/parts/*/ | wc -l").out == "1\n");
}

BOOST_FIXTURE_TEST_CASE(large_matrix_is_stored_only_in_results, CliFixture) {
  write_file("a.yaml",
             "experiment: distances\ndataset: {type: orbits, per_class: 190, points: 4, rates: [3, "
             "4]}\npipeline: [{type: cech, dimensions: [0]}]\n"
             "distance: {type: betti_curve, nodes: 4}\n");
  run("run a.yaml --out a", 3);
  BOOST_TEST(run_shell("find a/parts -mindepth 1 -type d").out == "");
  const DoubleVector expected = read_results("a", "cases/0").get_doubles("distances");
  check_contains(run("run a.yaml --out a").err, {"1 of 1 tasks are done"});
  BOOST_CHECK(read_results("a", "cases/0").get_doubles("distances") == expected);
  std::filesystem::remove(get_path() / "a/results.h5");
  run("run a.yaml --out a");
  BOOST_CHECK(read_results("a", "cases/0").get_doubles("distances") == expected);
}

BOOST_AUTO_TEST_SUITE_END()
