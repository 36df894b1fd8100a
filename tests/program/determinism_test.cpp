#include <ballast/formats/hdf5/group.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Large enough for several cache chunks, so that the diagram computation is distributed too.
constexpr const char* orbits_config = R"(
dataset: {type: orbits, per_class: 40, points: 1100, rates: [2.5, 4.0, 4.3]}
pipeline: [{type: cech, dimensions: [0, 1]}, birth_persistence]
model: {type: bba, rounds: 6, centre_count: 12, centres_per_round: 9, radii: 5, subsample: 0.8}
evaluation: {type: holdout}
)";

void check_results_independent_of_parallelism(const CliFixture& fixture,
                                              const std::string& extra_arguments) {
  const auto run_with_parallelism = [&](size_t rank_count, size_t thread_count) {
    std::string output_directory = fmt::format("r{}t{}", rank_count, thread_count);
    fixture.run(fmt::format("run a.yaml {0} --threads {1} --out {2} --cache-dir {2}/cache",
                            extra_arguments, thread_count, output_directory),
                rank_count);
    return output_directory;
  };
  const std::string reference_directory = run_with_parallelism(0, 1);
  for (const auto& [rank_count, thread_count] :
       {std::pair(1, 2), std::pair(2, 1), std::pair(3, 2), std::pair(7, 1)}) {
    const std::string output_directory = run_with_parallelism(rank_count, thread_count);
    BOOST_CHECK_MESSAGE(fixture.have_equal_results(reference_directory, output_directory),
                        output_directory << " differs");
    BOOST_TEST(read_file(fixture.get_path() / output_directory / "summary.csv") ==
               read_file(fixture.get_path() / reference_directory / "summary.csv"));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(determinism_test)

BOOST_FIXTURE_TEST_CASE(have_equal_results_detects_value_and_shape_differences, CliFixture) {
  const auto write_results = [&](const std::string& output_directory, const Array& scores) {
    hdf5::Group::write_file(write_file(output_directory + "/results.h5", ""),
                            [&](const hdf5::Group& root) {
                              root.create_group("run").set_attribute("host", output_directory);
                              root.create_group("cases").write("scores", scores);
                            });
    return output_directory;
  };
  write_results("a", {DoubleVector{1, 2}});
  BOOST_TEST(have_equal_results("a", write_results("same", {DoubleVector{1, 2}})));
  BOOST_TEST(
      !have_equal_results("a", write_results("near", {DoubleVector{1, std::nextafter(2.0, 3.0)}})));
  BOOST_TEST(!have_equal_results("a", write_results("longer", {DoubleVector{1, 2, 3}})));
  BOOST_TEST(!have_equal_results("a", write_results("row", {DoubleVector{1, 2}, 2})));
}

BOOST_FIXTURE_TEST_CASE(distributed_fit_is_deterministic, CliFixture) {
  write_file("a.yaml", orbits_config);
  check_results_independent_of_parallelism(*this, "");
  const auto get_max_points_per_rank = [&](const std::string& output_directory) {
    return read_results(output_directory, "run").get_int64s("task_most_points_on_a_rank").at(0);
  };
  BOOST_TEST(read_results("r7t1", "run").get_int64s("task_ranks").at(0) == 7);
  BOOST_TEST(divide_as_double(get_max_points_per_rank("r7t1"), get_max_points_per_rank("r0t1")) <
             1.1 / 7);
}

BOOST_FIXTURE_TEST_CASE(sweep_with_selection_and_fitted_stage_is_deterministic, CliFixture) {
  write_file("a.yaml", std::string(orbits_config) + R"(
sweep: {model.regions: [balls, rectangles]}
select: {model.rounds: [2, 6], pipeline.standardise.enabled: [true, false]}
)");
  check_results_independent_of_parallelism(
      *this,
      "--set dataset.points=100 --set 'evaluation={folds: 3, repeats: 2}' "
      "--set 'pipeline=[standardise, cech]'");
  run("run a.yaml --out pairs --ranks-per-task 2 --set dataset.points=100 --set "
      "evaluation.repeats=3 --set 'select={}'",
      5);
  run("run a.yaml --out single --set dataset.points=100 --set evaluation.repeats=3 --set "
      "'select={}'");
  BOOST_TEST(have_equal_results("pairs", "single"));
}

BOOST_FIXTURE_TEST_CASE(run_with_empty_ranks_and_empty_channel_is_deterministic, CliFixture) {
  write_file("a.yaml", orbits_config);
  check_results_independent_of_parallelism(
      *this, "--set 'dataset={type: orbits, per_class: 2, points: 2, rates: [2.5, 4]}'");
}

BOOST_FIXTURE_TEST_CASE(distributed_trees_forest_and_smooth_are_deterministic, CliFixture) {
  write_file("a.yaml", std::string(orbits_config) + R"(
sweep:
  model:
    - {type: trees, boxes: 100, balls: 20, rounds: 12}
    - {type: trees, boxes: 100, rounds: 5, method: forest}
    - {type: smooth, rounds: 2, restarts: 2, steps: 5}
)");
  check_results_independent_of_parallelism(*this, "--set dataset.points=100 --ranks-per-task 7");
}

BOOST_FIXTURE_TEST_CASE(diagrams_experiment_is_deterministic, CliFixture) {
  write_file("a.yaml", orbits_config);
  check_results_independent_of_parallelism(*this,
                                           "--set experiment=diagrams --set dataset.per_class=2");
}

BOOST_AUTO_TEST_SUITE_END()
