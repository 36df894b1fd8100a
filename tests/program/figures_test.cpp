#include "program/paper_config_fixture.hpp"
#include "topology/checks.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(figures_test)

BOOST_FIXTURE_TEST_CASE(report_marks_simplices_of_bars_in_region, CliFixture) {
  write_file("rings.csv", make_rings_csv(40, 1));
  write_file("a.yaml", R"(
dataset: {type: table, path: rings.csv}
pipeline: [{type: cech, dimensions: [1]}]
model: {type: bba, regions: rectangles, rounds: 1}
evaluation: holdout
)");
  run("run a.yaml --out a");
  const DoubleVector box =
      read_results("a", "cases/0/tasks/0/model/regions").get_doubles("parameters", 6);
  size_t marked_count = 0;
  for (const auto& [name, example] : read_results("a", "cases/0/tasks/0/origins/1").groups) {
    const Measure cloud = counting_measure(2, example.get_doubles("places"));
    for (const auto& [event, bound_index] : {std::pair("born", 1), std::pair("dies", 4)}) {
      const Int64Vector& simplex_vertices = example.get_int64s(event);
      for (auto row = simplex_vertices.begin(); row != simplex_vertices.end();
           row += 3, ++marked_count) {
        const double value = compute_enclosing_radius(cloud, std::vector<Index>(row, row + 3));
        BOOST_TEST((box[bound_index] - 1e-6 <= value && value <= box[bound_index + 1] + 1e-6));
      }
    }
  }
  BOOST_TEST(marked_count > 0U);
  check_contains(read_file(get_path() / "a/figures/origins-1.svg"), {">born<", ">dies<"});
}

BOOST_FIXTURE_TEST_CASE(report_draws_sweep_comparison_figures, PaperConfigFixture) {
  const auto check_figure = [&](const std::string& config_name, const std::string& overrides,
                                const std::string& figure_name,
                                std::initializer_list<std::string_view> expected_substrings) {
    run_paper_config(config_name, "--overwrite " + overrides);
    check_contains(read_file(get_path() / "a/figures" / figure_name), expected_substrings);
  };
  check_figure("torus-diagrams.yaml", "", "diagrams-by-case.svg", {"points 1000", "H2"});
  check_figure("torus-sphere-clouds.yaml", "", "clouds-by-case.svg", {"noise 4: torus"});
  check_figure("best-rectangle.yaml", "--set dataset.per_class=4 --set model.centre_count=10",
               "regions-by-case.svg", {"noise 1: sphere", ">for "});
  check_figure("noise-distance.yaml", "--set dataset.per_class=1", "curves.svg",
               {"class sphere", "class torus"});
  check_figure("rademacher.yaml", "--set dataset.per_class=20 --set dataset.dimension=2",
               "values.svg", {"sign vectors"});
}

BOOST_FIXTURE_TEST_CASE(graph_layout_has_near_equal_edge_lengths, CliFixture) {
  run(fmt::format(
      "run '{}' --out a --set 'pipeline=[{{type: graph_persistence, keep_flat: true}}]' "
      "--set model=bba",
      (get_source_directory() / "configs/examples/graphs.yaml").string()));
  const DataTree example = read_results("a", "cases/0/tasks/0/origins/1/0");
  const Measure layout = counting_measure(2, example.get_doubles("places"));
  const Int64Vector& edge_endpoints = example.get_int64s("edges");
  BOOST_TEST(!edge_endpoints.empty());
  for (auto edge = edge_endpoints.begin(); edge != edge_endpoints.end(); edge += 2)
    BOOST_TEST(
        is_close(0.3, compute_enclosing_radius(layout, std::vector<Index>(edge, edge + 2)), 0.5));
  check_contains(read_file(get_path() / "a/figures/origins-1.svg"), {"born (smaller value)"});
}

BOOST_AUTO_TEST_SUITE_END()
