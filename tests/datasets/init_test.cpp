#include "fcs_writer.hpp"
#include "program/cli_fixture.hpp"

#include <cmath>

namespace ballast::testing {
namespace {

struct InitFixture : CliFixture {
  Random random{Seed(5)};

  // Writes four arrays for each of two classes.
  void write_arrays(const std::string& directory, const std::string& shape,
                    const std::function<DoubleVector()>& make_values) const {
    for (int item = 0; item < 8; ++item)
      write_file(fmt::format("{}/{}/{}.npy", directory, item % 2, item),
                 make_npy_file(shape, to_bytes(make_values())));
  }
  DoubleVector make_symmetric(double diagonal, const std::function<double()>& make_entry) {
    DoubleVector values(matrix_size * matrix_size, diagonal);
    for (size_t row = 0; row < matrix_size; ++row) {
      for (size_t column = 0; column < row; ++column)
        values[row * matrix_size + column] = values[column * matrix_size + row] = make_entry();
    }
    return values;
  }
  DoubleVector make_noise(size_t count) {
    DoubleVector values(count);
    for (double& value : values) value = random.normal();
    return values;
  }
  // Runs `ballast init` with `arguments`, checks that the generated config runs, and returns it.
  [[nodiscard]] std::string run_init(const std::string& arguments) const {
    const std::string config = run("init " + arguments).out;
    write_file("starter.yaml", config);
    run("run starter.yaml --overwrite --set model.forest_trees=5 --set model.boxes=20");
    return config;
  }

  static constexpr size_t matrix_size = 12;
};

BOOST_FIXTURE_TEST_SUITE(init, InitFixture)

BOOST_AUTO_TEST_CASE(init_does_not_infer_image_for_symmetric_matrices) {
  write_arrays("edges", "12, 12",
               [&] { return make_symmetric(0, [&] { return random.uniform_index(2); }); });
  check_contains(run_init("edges"), {"kind: graph", "graph_persistence"});
  write_arrays("far", "12, 12",
               [&] { return make_symmetric(1e-8, [&] { return random.uniform(1, 2); }); });
  check_contains(run_init("far"), {"kind: distances", "rips"});
  write_arrays("r", "12, 12",
               [&] { return make_symmetric(1, [&] { return random.uniform(-1, 1); }); });
  check_fails("init r", {"symmetric matrices", "1 - r"});
}

BOOST_AUTO_TEST_CASE(init_infers_series_for_vectors) {
  write_arrays("vectors", "45,", [&] { return make_noise(45); });
  check_contains(run_init("vectors"), {"kind: series"});
}

BOOST_AUTO_TEST_CASE(init_infers_cloud_for_point_lists) {
  write_arrays("points", "30, 3", [&] { return make_noise(90); });
  check_contains(run_init("points"), {"kind: cloud"});
}

BOOST_AUTO_TEST_CASE(init_infers_image_for_non_square_byte_arrays) {
  write_arrays("bytes", "10, 14", [&] {
    DoubleVector values(140);
    for (double& value : values) value = static_cast<double>(random.uniform_index(256));
    return values;
  });
  check_contains(run_init("bytes"), {"kind: image"});
}

BOOST_AUTO_TEST_CASE(init_infers_diagram_for_giotto_arrays) {
  write_arrays("bars", "1, 4, 3", [&] {
    DoubleVector values;
    for (const double dimension : {0, 0, 1, 1})
      values.insert(values.end(), {random.uniform(), random.uniform(1, 2), dimension});
    return values;
  });
  check_contains(run_init("bars"), {"kind: diagram", "H1 (diagram)"});
}

BOOST_AUTO_TEST_CASE(init_infers_series_for_smooth_table_with_time_column) {
  std::string text = "id,label,time,voltage\n";
  for (int row = 0; row < 240; ++row)
    text += fmt::format("{},{},{},{}\n", row / 30, row / 120, row % 30, std::sin(row / 4.0));
  write_file("t.csv", text);
  check_contains(run_init("t.csv"), {"kind: series", "ignore: [time]"});
}

BOOST_AUTO_TEST_CASE(init_ignores_blank_and_incomplete_columns) {
  std::string text = "id,label,x,age,comment\n";
  for (int row = 0; row < 80; ++row)
    text +=
        fmt::format("{},{},{},{},\n", row / 4, row / 40, random.normal(), row < 4 ? "NA" : "30");
  write_file("t.csv", text);
  check_contains(run_init("t.csv"), {"ignore: [age]", "age has no value in 4 rows", "comment"});
}

BOOST_AUTO_TEST_CASE(init_subsamples_table_whose_point_counts_reveal_the_label) {
  std::string text = "id,label,x\n";
  for (int item = 0; item < 40; ++item) {
    for (int row = 0; row < (item < 20 ? 7 : 15); ++row)
      text += fmt::format("i{},{},{}\n", item, item / 20, random.normal());
  }
  write_file("t.csv", text);
  check_contains(run("init t.csv").out, {"{type: subsample, points: 7}"});
}

BOOST_AUTO_TEST_CASE(init_configures_mass_cytometry) {
  for (int item = 0; item < 6; ++item) {
    FcsWriter file;
    for (int mass = 141; mass < 153; ++mass) file.detectors.push_back(fmt::format("Nd{}Di", mass));
    for (const double value : make_noise(120)) file.values.push_back(static_cast<float>(value));
    write_file(fmt::format("tubes/{}/{}.fcs", item % 2, item), file.get_bytes());
  }
  check_contains(run_init("tubes"), {"cofactor: 5}", "Nd141Di", "Nd152Di"});
}

BOOST_AUTO_TEST_CASE(init_reports_class_with_one_group) {
  std::string text = "id,label,subject,x\n";
  for (int row = 0; row < 40; ++row)
    text += fmt::format("{},{},s{},{}\n", row / 2, "aabbc"[row / 8], row / 8, random.normal());
  write_file("t.csv", text);
  std::string config = run("init t.csv").out;
  for (size_t position = 0; (position = config.find("\n# ")) != std::string::npos;)
    config.replace(position, 3, " ");
  check_contains(config, {"class 'c' has only the group 's4'"});
}

BOOST_AUTO_TEST_CASE(encoding_flag_applies_to_init_and_predict) {
  std::string text = "id,label,x\n";
  for (int row = 0; row < 16; ++row)
    text += fmt::format("\xE9{},{},{}\n", row / 2, row < 8 ? "sain" : "bless\xE9", random.normal());
  write_file("t.csv", text);
  check_fails("init t.csv", {"t.csv:2:", "--encoding"});
  check_contains(run_init("t.csv --encoding cp1252"), {"encoding: cp1252", "blessé"});
  run("train starter.yaml --out fitted --set model.forest_trees=5");
  write_file("new.csv", "id,x\nü,0.5\n");
  check_contains(run("predict fitted new.csv --encoding utf-8").out, {"p_blessé", "\nü,"});
}

BOOST_AUTO_TEST_CASE(init_and_run_ignore_results_inside_data_directory) {
  write_arrays("data", "10, 2", [&] { return make_noise(20); });
  write_file("data/my.yaml", run("init data").out);
  const std::string command = "run data/my.yaml --out data/results/my --set model.forest_trees=5";
  const std::string scores = run(command).out;
  BOOST_TEST(run(command).out == scores);
  BOOST_TEST(run("init data").out == read_file(get_path() / "data/my.yaml"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
