#include "program/cli_fixture.hpp"
#include "program/cohort_table.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

constexpr const char* all_representations =
    "[landscape, {type: grid_landscape, p: 1}, silhouette, betti_curve, euler_curve, image, "
    "heat_map, persistence_vector, longest_bars, length_histogram, entropy, atol, bottleneck, "
    "wasserstein, sliced_wasserstein, weighted_gaussian, scale_space, fisher]";
constexpr size_t representation_count = 18;

struct LabelTestFixture : CliFixture {
  void write_config(const std::string& experiment, const std::string& extra_yaml = "") const {
    write_file("a.yaml", fmt::format("experiment: {}\ndataset: {{type: table, path: data.csv}}\n{}",
                                     experiment, extra_yaml));
  }

  [[nodiscard]] double get_p_value(const std::string& output_directory, size_t case_index) const {
    return read_results(output_directory, fmt::format("cases/{}/tasks/0/metrics", case_index))
        .get_double("p_value");
  }

  /// Writes 30 diagrams with numeric labels. Each has one bar, whose death is
  /// `compute_death(label)`.
  void write_numeric_cohort(const std::function<double(double)>& compute_death) const {
    Random random(Seed(1));
    std::string csv = "id,label,birth,death\n";
    for (size_t i = 0; i < 30; ++i) {
      const double label = random.uniform(-1, 1);
      csv += fmt::format("{},{},0,{}\n", i, label, compute_death(label));
    }
    write_file("data.csv", csv);
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(label_tests_test)

BOOST_FIXTURE_TEST_CASE(label_tests_detect_association_with_numeric_label, LabelTestFixture) {
  write_numeric_cohort([](double label) { return 3 + label; });
  write_config("permutation_test",
               "permutations: 199\n"
               "sweep: {representation: [landscape, {type: silhouette, p: 1}, bottleneck]}\n");
  run_on_one_and_three_ranks();
  for (const size_t c : {0, 1, 2}) BOOST_TEST(get_p_value("one", c) == 0.005);
  write_config("region_test", "permutations: 199\nboxes: 50\nsearch: 0\n");
  run("run a.yaml --out regions");
  BOOST_TEST(read_metric_mean("regions", "p_value") == 0.005);
}

BOOST_FIXTURE_TEST_CASE(permutation_test_detects_non_monotone_association, LabelTestFixture) {
  write_numeric_cohort([](double label) { return 3 + std::abs(label); });
  write_config("permutation_test");
  run("run a.yaml --out a");
  BOOST_TEST(read_metric_mean("a", "p_value") <= 0.05);
}

BOOST_FIXTURE_TEST_CASE(represent_averages_terciles_of_numeric_label, LabelTestFixture) {
  write_numeric_cohort([](double label) { return 3 + label; });
  write_config("represent", "representation: {type: longest_bars, length: 1}\n");
  run("run a.yaml --out a");
  const DoubleVector means = read_results("a", "cases/0").get_doubles("class_means");
  BOOST_REQUIRE(means.size() == 3U);
  BOOST_TEST((means[0] < means[1] && means[1] < means[2]));
}

BOOST_FIXTURE_TEST_CASE(label_tests_detect_difference_in_infinite_bars, LabelTestFixture) {
  for (const size_t finite_count : {0, 5}) {
    Random random(Seed(2));
    for (size_t i = 0; i < 20; ++i) {
      std::string bars;
      for (size_t bar = 0; bar < finite_count; ++bar)
        bars += fmt::format("1 {} {}\n", random.uniform(), 1 + random.uniform());
      for (size_t bar = 0; bar < 2 + i % 2; ++bar) bars += "1 0 inf\n";
      write_file(fmt::format("bars/{}/{}.pers", i % 2, i), bars);
    }
    const std::string common_config = "dataset: {type: files, path: bars}\npermutations: 99\n";
    write_file("a.yaml",
               fmt::format("{}experiment: permutation_test\nsweep: {{representation: {}}}\n",
                           common_config, all_representations));
    run("run a.yaml --out a --overwrite");
    for (size_t c = 0; c < representation_count; ++c)
      BOOST_TEST(get_p_value("a", c) <= 0.05, "representation " << c);
    write_file("a.yaml", common_config + "experiment: region_test\nboxes: 50\n");
    run("run a.yaml --out a --overwrite");
    BOOST_TEST(read_metric_mean("a", "p_value") <= 0.05);
  }
}

BOOST_FIXTURE_TEST_CASE(subsampling_excludes_small_outlier_item, LabelTestFixture) {
  CohortTable table(Seed(3));
  table.add_item("a", table.draw_points(2));
  for (size_t i = 0; i < 10; ++i) {
    table.add_item("a", table.draw_points(20 + i));
    table.add_item("b", table.draw_points(60));
  }
  write_file("data.csv", table.get_csv());
  write_config("permutation_test", "pipeline: [standardise, cech]\npermutations: 19\n");
  run_on_one_and_three_ranks();
  BOOST_TEST(read_metric_mean("one", "points_per_item") == 20);
  BOOST_TEST(read_metric_mean("one", "included_items") == 20);
}

BOOST_FIXTURE_TEST_CASE(subsampling_is_skipped_for_balanced_sizes_or_count_mass, LabelTestFixture) {
  const auto has_subsampled = [&](size_t size_step, const char* mass) {
    CohortTable table(Seed(4));
    for (size_t i = 0; i < 20; ++i)
      table.add_item(std::to_string(i % 2), table.draw_points(10 + i / 2 + i % 2 * size_step));
    write_file("data.csv", table.get_csv());
    return run(fmt::format("run a.yaml --out a --overwrite --set dataset.mass={}", mass))
        .out.contains("points_per_item");
  };
  write_config("region_test", "permutations: 99\nboxes: 50\nsearch: 0\n");
  BOOST_TEST(has_subsampled(30, "auto"));
  BOOST_TEST(!has_subsampled(0, "auto"));
  BOOST_TEST(!has_subsampled(30, "count"));
  BOOST_TEST(read_metric_mean("a", "p_value") == 0.01);
}

BOOST_FIXTURE_TEST_CASE(top_regions_exclude_near_duplicates, LabelTestFixture) {
  // Half of the points of class b form a cluster at x = 1, and y is noise.
  std::string csv = "id,label,x,y\n";
  for (size_t i = 0; i < 12; ++i) {
    for (size_t j = 0; j < 20; ++j) {
      csv += fmt::format("{},{},{},{}\n", i, i % 2 == 0 ? "a" : "b", i % 2 * (j % 2),
                         (20 * i + j) * 37 % 241);
    }
  }
  write_file("data.csv", csv);
  write_config("region_test", "boxes: 200\n");
  run("run a.yaml --out a");
  const DataTree task = read_results("a", "cases/0/tasks/0");
  const DoubleVector& means = task.get_doubles("class_means");
  const auto covers_cluster = [&](size_t r) {
    return means[r] == 0 && means[means.size() / 2 + r] > 0.42;
  };
  BOOST_TEST(std::ranges::count_if(make_iota(means.size() / 2), covers_cluster) > 1);
  BOOST_TEST(std::ranges::count_if(task.get_int64s("top_region_indices"), covers_cluster) == 1);
}

BOOST_FIXTURE_TEST_CASE(group_with_two_labels_is_rejected_by_name, LabelTestFixture) {
  write_file("data.csv", "id,label,group,birth,death\np,a,mouse,0,1\nq,b,mouse,0,2\nr,b,rat,0,3\n");
  write_config("region_test");
  check_fails("run a.yaml", {"group 'mouse'", "item 'q'", "only 1 of 2 groups"});
}

BOOST_AUTO_TEST_SUITE_END()
