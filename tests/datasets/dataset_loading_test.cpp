#include <ballast/api/dataset_loading.hpp>
#include <ballast/api/fitted_model.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

namespace ballast::testing {
namespace {

struct LoadingFixture : CliFixture {
  // The columns have non-default names, and the weights are not uniform.
  LoadingFixture() {
    Random random{Seed(3)};
    std::string text = "who,state,x,y,w\n";
    for (int row = 0; row < 12 * 7; ++row) {
      text += fmt::format("p{},{},{},{},{}\n", row / 7, row < 42 ? "a" : "b",
                          random.normal() + (row < 42 ? 0 : 1), random.normal(), 1 + row % 3);
    }
    table_file = write_file("t.csv", text);
    table_yaml =
        fmt::format("{{type: table, path: '{}', id: who, label: state, weight: w", table_file);
  }

  void check_fit_matches_train(const std::string& dataset_yaml) const {
    const std::string model = "{type: trees, rounds: 5, boxes: 30}";
    write_file("a.yaml", fmt::format("seed: 7\ndataset: {}\nmodel: {}\n", dataset_yaml, model));
    run("train a.yaml --out trained --overwrite");
    const FittedModel fitted = FittedModel::fit({}, ballast::load_dataset({}, dataset_yaml, 7),
                                                {.model = model, .seed = 7});
    fitted.save(get_path() / "fitted.h5");
    const DataTree actual = FittedModel::load(get_path() / "fitted.h5").to_tree();
    const DataTree expected = FittedModel::load(get_path() / "trained/model.h5").to_tree();
    BOOST_CHECK(actual == expected);
  }

  std::string table_file;
  std::string table_yaml;  // without the closing brace
};

BOOST_FIXTURE_TEST_SUITE(dataset_loading, LoadingFixture)

BOOST_AUTO_TEST_CASE(load_dataset_infers_format_of_path) {
  write_file("set/a/1.csv", "u,v,note\n1.5,2,k\n3,4.5,k\n");
  write_file("set/b/2.csv", "u,v,note\n5.5,1,k\n");
  const Sample sample = ballast::load_dataset({}, get_path() / "set");
  BOOST_TEST_REQUIRE(sample.entries.size() == 2U);
  BOOST_TEST(sample.entries[1].id == "b/2.csv");
  BOOST_TEST(sample.entries[1].label == "b");
  BOOST_CHECK(sample.entries[0].measure == counting_measure(2, {1.5, 2, 3, 4.5}));
  BOOST_TEST(sample.channels.at(0).axes == (StringVector{"u", "v"}));
  check_contains(sample.origin.value_or(Sample::Origin{}).notes.at(0), {"note"});
}

BOOST_AUTO_TEST_CASE(load_dataset_reports_missing_path) {
  check_throws_input_error([&] { ballast::load_dataset({}, get_path() / "missing"); },
                           {"missing: there is no such file"});
}

BOOST_AUTO_TEST_CASE(load_dataset_reports_unknown_option) {
  check_throws_input_error([] { ballast::load_dataset({}, "type: orbits\npoint: 3"); },
                           {"did you mean 'points'"});
}

BOOST_AUTO_TEST_CASE(fit_matches_train_on_loaded_table) {
  check_fit_matches_train(table_yaml + "}");
  check_fit_matches_train(table_yaml + ", mass: count}");
}

BOOST_AUTO_TEST_CASE(fit_matches_train_on_generated_data) {
  check_fit_matches_train("{type: orbits, per_class: 6, points: 21, rates: [2.5, 4.3]}");
}

BOOST_AUTO_TEST_CASE(saved_model_predicts_the_original_table) {
  const Sample sample = ballast::load_dataset({}, table_yaml + "}");
  const FittedModel model = FittedModel::fit({}, sample, {.model = "{type: trees, rounds: 5}"});
  model.save(get_path() / "fitted.h5");
  const std::vector<CsvRow> rows = parse_csv_rows(run("predict fitted.h5 t.csv").out);
  const std::vector<Answer> answers = model.predict({}, sample);
  BOOST_TEST_REQUIRE(rows.size() == answers.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    BOOST_TEST(rows[i].at("id") == sample.entries[i].id);
    check_near(std::stod(rows[i].at("p_b")), answers[i].scores[1], 1e-5);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
