#include "fcs_writer.hpp"
#include "program/cli_fixture.hpp"

#include <cmath>

// End-to-end leakage tests, from `ballast init` to a score, on cohorts whose classes differ only in
// acquisition parameters.
namespace ballast::testing {
namespace {

// The acquisition parameters of one item.
struct Acquisition {
  size_t point_count = 60;
  double run_length = 100;
  double start_time = 0;
  double spillover = 0.2;
  size_t copy_count = 1;
};

struct NullCohortFixture : CliFixture {
  static constexpr size_t item_count = 60;
  Random random{Seed(1)};
  size_t control_count = item_count / 2;
  double effect_size = 0;

  // Returns events with two uncompensated markers and a timestamp, whose column has an
  // uninformative name.
  std::vector<float> generate_events(const Acquisition& acquisition, bool is_case) {
    std::vector<float> values;
    for (size_t event = 0; event < acquisition.point_count; ++event) {
      const double first_marker = 1000 * (3 + random.normal() + (is_case ? effect_size : 0));
      const double second_marker = 300 * random.normal() + acquisition.spillover * first_marker;
      const double progress =
          divide_as_double(static_cast<double>(event) + random.uniform(), acquisition.point_count);
      for (const double value : {first_marker, second_marker,
                                 acquisition.start_time + acquisition.run_length * progress})
        values.push_back(static_cast<float>(value));
    }
    return values;
  }

  // Returns the balanced accuracy on the cohort, stored as one table if `is_table` and otherwise as
  // FCS files.
  double compute_accuracy(
      const std::function<Acquisition(size_t item, bool is_case)>& make_acquisition,
      bool is_table) {
    std::string table = "id,label,A,B,P3\n";
    for (size_t item = 0; item < item_count; ++item) {
      const bool is_case = item >= control_count;
      const char* const label = is_case ? "case" : "control";
      const Acquisition acquisition = make_acquisition(item, is_case);
      const FcsWriter file{{"A", "B", "P3"},
                           generate_events(acquisition, is_case),
                           fmt::format("$SPILLOVER/2,A,B,1,{},0,1/", acquisition.spillover)};
      for (size_t copy_index = 0; copy_index < acquisition.copy_count; ++copy_index) {
        write_file(fmt::format("tubes/{}/{}_{}.fcs", label, item, copy_index), file.get_bytes());
        for (size_t offset = 0; offset < file.values.size(); offset += 3) {
          table += fmt::format("s{}_{},{},{},{},{}\n", item, copy_index, label, file.values[offset],
                               file.values[offset + 1], file.values[offset + 2]);
        }
      }
    }
    write_file("table.csv", table);
    write_file("starter.yaml", run(is_table ? "init table.csv" : "init tubes").out);
    run("run starter.yaml --out out --overwrite --set model.boxes=300");
    return read_metric_mean("out", "balanced_accuracy");
  }

  // Writes series whose classes differ only in length.
  void write_series(const std::function<double(double relative_time, double previous)>& get_value) {
    std::string text = "@problemName lengths\n@classLabel true short long\n@data\n";
    for (size_t item = 0; item < item_count; ++item) {
      const size_t length = (item < control_count ? 40 : 120) + random.uniform_index(10);
      double value = 0;
      for (size_t step = 0; step < length; ++step) {
        value = get_value(divide_as_double(step, length), value);
        text += fmt::format("{}{}", value, step + 1 < length ? ',' : ':');
      }
      text += item < control_count ? "short\n" : "long\n";
    }
    write_file("series.ts", text);
  }

  // The tolerance is three standard errors of a random classifier; a leak scores about 0.9.
  void check_chance_accuracy(const std::function<Acquisition(size_t, bool)>& make_acquisition,
                             bool includes_table = true) {
    const double tolerance = 3 *
                             std::sqrt(divide_as_double(1, control_count) +
                                       divide_as_double(1, item_count - control_count)) /
                             4;
    for (const bool is_table : {false, true}) {
      if (is_table && !includes_table) continue;
      const double accuracy = compute_accuracy(make_acquisition, is_table);
      BOOST_TEST_MESSAGE((is_table ? "table: " : "FCS: ") << accuracy);
      BOOST_TEST(accuracy < 0.5 + tolerance);
    }
  }
};

BOOST_FIXTURE_TEST_SUITE(null_cohorts, NullCohortFixture)

BOOST_AUTO_TEST_CASE(run_length_scores_at_chance) {
  check_chance_accuracy(
      [](size_t, bool is_case) { return Acquisition{.run_length = is_case ? 200. : 100.}; });
}

BOOST_AUTO_TEST_CASE(acquisition_order_scores_at_chance) {
  check_chance_accuracy(
      [](size_t item, bool) { return Acquisition{.start_time = 150 * static_cast<double>(item)}; });
}

// FCS only: a table has no spillover matrix to compensate with.
BOOST_AUTO_TEST_CASE(spillover_scores_at_chance) {
  check_chance_accuracy(
      [](size_t, bool is_case) { return Acquisition{.spillover = is_case ? 0.4 : 0.2}; }, false);
}

BOOST_AUTO_TEST_CASE(duplicates_score_at_chance) {
  check_chance_accuracy([](size_t, bool) { return Acquisition{.copy_count = 2}; });
}

BOOST_AUTO_TEST_CASE(class_imbalance_scores_at_chance) {
  control_count = 15;
  check_chance_accuracy([](size_t, bool) { return Acquisition{}; });
}

BOOST_AUTO_TEST_CASE(points_per_item_score_at_chance) {
  check_chance_accuracy(
      [](size_t, bool is_case) { return Acquisition{.point_count = is_case ? 200U : 50U}; });
}

BOOST_AUTO_TEST_CASE(length_of_random_walks_scores_at_chance) {
  write_series(
      [&](double /*relative_time*/, double previous) { return previous + random.normal(); });
  write_file("starter.yaml", run("init series.ts").out);
  run("run starter.yaml --out out --set model.filters=400");
  BOOST_TEST(read_metric_mean("out", "balanced_accuracy") < 0.7);
}

BOOST_AUTO_TEST_CASE(series_of_whole_events_are_not_cropped) {
  write_series([&](double relative_time, double /*previous*/) {
    return std::exp(-std::pow(8 * (relative_time - 0.5), 2)) + 0.02 * random.normal();
  });
  BOOST_TEST(!run("init series.ts").out.contains("crop"));
}

BOOST_AUTO_TEST_CASE(true_effect_is_detected_despite_acquisition_confounders) {
  effect_size = 1;
  const auto make_acquisition = [](size_t, bool is_case) {
    return is_case ? Acquisition{.point_count = 200, .run_length = 200, .spillover = 0.4}
                   : Acquisition{};
  };
  BOOST_TEST(compute_accuracy(make_acquisition, false) > 0.9);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
