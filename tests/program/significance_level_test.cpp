// Type I error of `permutation_test` and `region_test` on cohorts whose classes differ only in a
// nuisance variable.

#include "program/cli_fixture.hpp"
#include "program/cohort_table.hpp"

#include <boost/math/distributions/binomial.hpp>

using namespace ballast;
using namespace ballast::testing;

namespace {

constexpr size_t trial_count = 30;
constexpr double significance_level = 0.05;

using CohortGenerator = std::function<void(CohortTable&)>;

void add_items(CohortTable& table, const std::string& label, size_t item_count, size_t point_count,
               double shift = 0) {
  for (size_t i = 0; i < item_count; ++i)
    table.add_item(label, table.draw_points(point_count, shift));
}

struct LevelFixture : CliFixture {
  /// Returns, for each of `experiments`, its p-values on `cohort_count` generated cohorts.
  [[nodiscard]] std::vector<DoubleVector> compute_p_values(const CohortGenerator& generate_cohort,
                                                           size_t cohort_count,
                                                           const StringVector& experiments) const {
    std::string paths;
    for (size_t trial = 0; trial < cohort_count; ++trial) {
      CohortTable table(Seed(1).with(trial));
      generate_cohort(table);
      write_file(fmt::format("{}.csv", trial), table.get_csv());
      paths += fmt::format("{}.csv, ", trial);
    }
    std::vector<DoubleVector> p_values;
    for (const std::string& experiment : experiments) {
      write_file("a.yaml",
                 fmt::format("{}\npermutations: 99\ndataset: {{type: table, path: 0.csv}}\n"
                             "sweep: {{dataset.path: [{}]}}\n",
                             experiment, paths));
      run("run a.yaml --out a --overwrite --threads 1");
      DoubleVector& values = p_values.emplace_back();
      for (const CsvRow& row : parse_csv_rows(read_file(get_path() / "a/summary.csv"))) {
        if (row.at("metric") == "p_value") values.push_back(std::stod(row.at("mean")));
      }
      BOOST_REQUIRE(values.size() == cohort_count);
    }
    return p_values;
  }

  void check_level(const CohortGenerator& generate_cohort,
                   const StringVector& experiments = {region_test_config, atol_test_config}) const {
    const auto p_values = compute_p_values(generate_cohort, trial_count, experiments);
    for (const DoubleVector& values : p_values) {
      // The rejection count at alpha = 0.5 has the power to detect a test that is too conservative.
      for (const double alpha : {significance_level, 0.5}) {
        const boost::math::binomial distribution(trial_count, alpha);
        const auto rejection_count = static_cast<double>(
            std::ranges::count_if(values, [&](double p) { return p <= alpha; }));
        BOOST_TEST_MESSAGE("rejections at " << alpha << ": " << rejection_count);
        BOOST_TEST(rejection_count >= quantile(distribution, 0.001));
        BOOST_TEST(rejection_count <= quantile(distribution, 0.999));
      }
    }
  }

  static constexpr const char* region_test_config = "experiment: region_test\nboxes: 100";
  static constexpr const char* atol_test_config =
      "experiment: permutation_test\nrepresentation: atol";
  static constexpr const char* cech_test_config = "experiment: permutation_test\npipeline: [cech]";
};

}  // namespace

BOOST_AUTO_TEST_SUITE(significance_level_test)

BOOST_FIXTURE_TEST_CASE(level_holds_if_item_counts_differ, LevelFixture) {
  check_level([](CohortTable& table) {
    add_items(table, "a", 4, 10);
    add_items(table, "b", 16, 10);
  });
}

BOOST_FIXTURE_TEST_CASE(level_holds_if_point_counts_differ, LevelFixture) {
  check_level(
      [](CohortTable& table) {
        add_items(table, "a", 4, 10);
        add_items(table, "b", 16, 40);
      },
      {region_test_config, atol_test_config, cech_test_config});
}

BOOST_FIXTURE_TEST_CASE(level_holds_if_group_sizes_differ, LevelFixture) {
  check_level([](CohortTable& table) {
    add_items(table, "a", 4, 10);
    for (size_t i = 0; i < 48; ++i)
      table.add_item("b", table.draw_points(10), std::to_string(i / 4));
  });
}

BOOST_FIXTURE_TEST_CASE(level_holds_if_items_are_duplicated, LevelFixture) {
  check_level([](CohortTable& table) {
    add_items(table, "a", 8, 10);
    for (size_t i = 0; i < 8; ++i) {
      const auto points = table.draw_points(10);
      for (size_t copy = 0; copy < 3; ++copy) table.add_item(i + copy == 0 ? "a" : "b", points);
    }
  });
}

BOOST_FIXTURE_TEST_CASE(level_holds_if_numeric_label_correlates_with_point_count, LevelFixture) {
  check_level([](CohortTable& table) {
    for (size_t i = 0; i < 16; ++i) add_items(table, std::to_string(i), 1, 10 + 2 * i);
  });
}

BOOST_FIXTURE_TEST_CASE(shift_is_detected_after_subsampling, LevelFixture) {
  const auto generate_cohort = [](CohortTable& table) {
    add_items(table, "a", 8, 50, 0.4);
    add_items(table, "b", 20, 100);
  };
  for (const DoubleVector& values :
       compute_p_values(generate_cohort, 10, {region_test_config, atol_test_config}))
    BOOST_TEST(std::ranges::count_if(values, [](double p) { return p <= significance_level; }) >=
               9);
}

BOOST_AUTO_TEST_SUITE_END()
