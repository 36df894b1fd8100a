#include <ballast/config/yaml.hpp>
#include <ballast/core/random.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// Cells with three markers. In the class "ill", an extra 7% of the cells have CD45 in [100, 300]
/// and SS in [500, 700]. The effect is so small that only a region close to that box separates the
/// classes.
struct CytometryFixture : CliFixture {
  CytometryFixture() {
    Random random{Seed(1)};
    std::string csv = "id,label,CD45,SS,CD3\n";
    for (int item = 0; item < 120; ++item) {
      for (int cell = 0; cell < 100; ++cell) {
        const bool is_planted = item % 2 == 0 && cell < 7;
        const double cd45 = is_planted ? random.uniform(100, 300) : random.uniform(0, 1000);
        const double scatter = is_planted ? random.uniform(500, 700) : random.uniform(0, 1000);
        csv += fmt::format("s{},{},{},{},{}\n", item, item % 2 == 0 ? "ill" : "well", cd45, scatter,
                           random.uniform(0, 1000));
      }
    }
    write_file("cells.csv", csv);
    write_file(
        "a.yaml",
        "dataset: {type: table, path: cells.csv}\npipeline: [{type: arcsinh, cofactor: 150}, "
        "standardise]\n");
  }
};

std::string find_line_with_prefix(const std::string& text, const std::string& prefix) {
  const size_t begin = text.find('\n' + prefix) + 1;
  BOOST_REQUIRE_MESSAGE(begin != 0, "no line starts with " << prefix << " in " << text);
  return text.substr(begin, text.find('\n', begin) - begin);
}

double parse_number_after(const std::string& text, const std::string& marker) {
  BOOST_REQUIRE_MESSAGE(text.contains(marker), marker << " is not in " << text);
  return std::stod(text.substr(text.find(marker) + marker.size()));
}

// Returns whether the interval of `rule` on `axis` contains `value`; true if the rule does not
// constrain `axis`.
bool is_in_rule_interval(const std::string& rule, const std::string& axis, double value) {
  if (rule.contains(axis + " <= ")) return value <= parse_number_after(rule, axis + " <= ");
  if (rule.contains(axis + " >= ")) return value >= parse_number_after(rule, axis + " >= ");
  const size_t interval_position = rule.find(axis + " in [");
  return interval_position == std::string::npos ||
         (parse_number_after(rule.substr(interval_position), "[") <= value &&
          value <= parse_number_after(rule.substr(interval_position), ", "));
}

/// 60 items of 40 cells with the markers x and y. In each item of the class "=ill", 10 cells have x
/// in [800, 900] and y in [100, 200]. `shuffled.csv` has random labels, and `numeric.csv` has the
/// labels 10 and 0.
struct EvidenceFixture : CliFixture {
  static constexpr size_t item_count = 60;
  static constexpr size_t cell_count = 40;

  EvidenceFixture() {
    Random random{Seed(2)};
    std::map<std::string, std::string> tables;
    for (size_t item = 0; item < item_count; ++item) {
      const bool is_ill = item % 2 == 0;
      const size_t random_label = random.uniform_index(2);
      for (size_t cell = 0; cell < cell_count; ++cell) {
        const bool is_planted = is_ill && cell < 10;
        const double x = is_planted ? random.uniform(800, 900) : random.uniform(0, 1000);
        const double y = is_planted ? random.uniform(100, 200) : random.uniform(0, 1000);
        if (is_ill) ill_cells.push_back({{"x", x}, {"y", y}});
        tables["cells.csv"] += fmt::format("{},{},{},{}\n", item, is_ill ? "=ill" : "well", x, y);
        tables["shuffled.csv"] += fmt::format("{},{},{},{}\n", item, random_label, x, y);
        tables["numeric.csv"] += fmt::format("{},{},{},{}\n", item, is_ill ? 10 : 0, x, y);
      }
    }
    for (const auto& [name, rows] : tables) write_file(name, "id,label,x,y\n" + rows);
    const std::string data =
        "dataset: {type: table, path: cells.csv}\n"
        "pipeline: [{type: arcsinh, cofactor: 150}, standardise]\n";
    const std::string evaluation = "evaluation: {type: cross_validation, folds: 3}\n";
    write_file("sparse.yaml", data + evaluation + "model: {type: sparse, boxes: 100}\n");
    write_file("trees.yaml", data + evaluation + "model: {type: trees, boxes: 300, rounds: 20}\n");
    write_file("ensemble.yaml", data + evaluation + "model: {type: ensemble, boxes: 300}\n");
    write_file("test.yaml", data + "experiment: region_test\npermutations: 99\n");
  }

  // JSON is a subset of YAML.
  [[nodiscard]] ConfigNode explain_as_json(const std::string& path) const {
    return parse_yaml(run("explain --format json " + path).out, "the output");
  }

  // Checks that the bounds of `region` reproduce its mean mass in the class "=ill".
  void check_bounds_reproduce_mass(const ConfigNode& region) const {
    const auto inside_count = std::ranges::count_if(ill_cells, [&](const auto& cell) {
      return std::ranges::all_of(region["bounds"].children, [&](const ConfigNode& side) {
        const double value = cell.at(side.key);
        return (side.children[0].is_null() || side.children[0].as_double() <= value) &&
               (side.children[1].is_null() || value <= side.children[1].as_double());
      });
    });
    BOOST_CHECK_CLOSE(divide_as_double(inside_count, ill_cells.size()),
                      region["class_means"]["=ill"].as_double(), 1e-3);
  }

  std::vector<std::map<std::string, double>> ill_cells;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(explain_test)

BOOST_FIXTURE_TEST_CASE(explain_ranks_planted_region_first_in_input_units, CytometryFixture) {
  run("train a.yaml --out a");
  const std::string rule = find_line_with_prefix(run("explain a/model.h5").out, "1 ");
  BOOST_TEST_CONTEXT(rule) {
    check_contains(rule, {"for ill", "% of points with"});
    BOOST_TEST((is_in_rule_interval(rule, "CD45", 200) && is_in_rule_interval(rule, "SS", 600)));
    BOOST_TEST(!(is_in_rule_interval(rule, "CD45", 800) || is_in_rule_interval(rule, "SS", 100)));
    BOOST_TEST(!rule.contains("arcsinh"));
  }
}

BOOST_FIXTURE_TEST_CASE(explain_contributions_sum_to_predicted_score, CytometryFixture) {
  run("train a.yaml --out a");
  std::istringstream lines(run("explain a/model.h5 cells.csv --top 3").out);
  std::string heading;
  std::getline(lines, heading);
  check_contains(heading, {"s0: ill, with probability"});
  double sum = 0;
  for (std::string line; std::getline(lines, line) && !line.empty();) sum += std::stod(line);
  const double probability =
      std::stod(parse_csv_rows(run("predict a/model.h5 cells.csv").out).at(0).at("p_ill"));
  BOOST_TEST(std::abs(sum - std::log(probability / (1 - probability))) < 1e-4);
  BOOST_TEST(std::abs(sum - parse_number_after(heading, "log-odds ")) < 1e-4);
}

BOOST_FIXTURE_TEST_CASE(explain_reports_point_counts_and_max_scale_for_diagrams, CliFixture) {
  write_file("rings.csv", make_rings_csv(60, 1));
  write_file("a.yaml", R"(
dataset: {type: table, path: rings.csv}
pipeline: [{type: cech, dimensions: [1]}, birth_persistence]
model: {type: bba, regions: rectangles, rounds: 1}
)");
  run("train a.yaml --out a");
  const std::string text = run("explain a/model.h5").out;
  const std::string rule = find_line_with_prefix(text, "1 ");
  check_contains(rule,
                 {"more than ", " H1 point", " born in [", "with persistence in [", "(radius)"});
  const double max_death = parse_number_after(rule, ", ") +
                           parse_number_after(rule.substr(rule.find("persistence")), ", ");
  BOOST_TEST(std::abs(parse_number_after(text, "  H1: ") - max_death) < 0.02);
  run("train a.yaml --out b --set 'model={type: smooth, rounds: 1}'");
  check_contains(run("explain b/model.h5").out, {"fading over", "H1: unbounded"});
}

BOOST_FIXTURE_TEST_CASE(explain_lists_birth_and_death_points_of_bar, CliFixture) {
  write_file("rings.csv", make_rings_csv(60, 1));
  write_file("a.yaml", R"(
dataset: {type: table, path: rings.csv}
pipeline: [{type: cech, dimensions: [1]}, birth_persistence]
model: {type: bba, regions: rectangles, centres: grid, centre_count: 4, radii: [5], rounds: 1}
)");
  write_file("new.csv", "id,x,y\na,9,0\na,0,0\na,0.6,0\na,0.3,0.4\n");
  run("train a.yaml --out a");
  check_contains(run("explain a/model.h5 new.csv").out,
                 {"H1 (0.3, 0.3125): born at points 2, 3; dies at points 2, 3, 4\n"});
}

BOOST_FIXTURE_TEST_CASE(explain_finds_held_out_evidence_for_planted_region, EvidenceFixture) {
  run("run sparse.yaml --out a");
  const ConfigNode json = explain_as_json("a");
  const ConfigNode& region = json["regions"].children.at(0);
  BOOST_TEST(json["test_item_count"].as_size() == item_count / 3);
  BOOST_TEST(region["held_out_score"].as_double() > 0.9);
  BOOST_TEST(region["stability"].as_double() == 1);
  BOOST_TEST(region["effect_size"].as_double() > 0.9);
  check_contains(run("explain a").out, {"Better than chance", "60 out-of-fold", "2 of 2"});
}

BOOST_FIXTURE_TEST_CASE(explain_lists_sparse_member_of_ensemble_with_its_score, EvidenceFixture) {
  for (const std::string command : {"run", "train"}) {
    run(fmt::format("{0} ensemble.yaml --out {0}", command));
    const ConfigNode json = explain_as_json(command);
    BOOST_TEST(json["score"].as_double() > 0.9);
    BOOST_TEST(json["sparse_member_score"].as_double() > 0.9);
    BOOST_TEST(json["regions"].children.size() <= 3U);
    if (command == "train") check_bounds_reproduce_mass(json["regions"].children.at(0));
    check_contains(run("explain " + command).out, {"sparse member, which alone scores"});
  }
  check_contains(run("explain train cells.csv").out, {"sparse member's log-odds"});
}

BOOST_FIXTURE_TEST_CASE(explain_reports_chance_level_on_shuffled_labels, EvidenceFixture) {
  run("run trees.yaml --out a --set dataset.path=shuffled.csv");
  check_contains(run("explain a").out, {"No better than chance", "out-of-fold"});
  run("train trees.yaml --out b --set dataset.path=shuffled.csv");
  check_contains(run("explain b").out, {"No better than chance", "validation folds"});
}

BOOST_FIXTURE_TEST_CASE(explain_reports_sparse_model_without_regions, EvidenceFixture) {
  run("train sparse.yaml --out a --set dataset.path=shuffled.csv");
  check_contains(run("explain a").out, {"No better than chance", "has no region"});
  BOOST_TEST(explain_as_json("a")["regions"].children.empty());
}

BOOST_FIXTURE_TEST_CASE(explain_prints_no_held_out_score_without_test_items, EvidenceFixture) {
  run("train sparse.yaml --out a --set model.early_stopping=false --set model.max_regions=1");
  check_contains(run("explain a").out, {"Not tested against chance", "not available"});
  const ConfigNode json = explain_as_json("a");
  BOOST_TEST(json["regions"].children.at(0)["held_out_score"].is_null());
  BOOST_TEST(json["regions"].children.at(0)["stability"].is_null());
}

BOOST_FIXTURE_TEST_CASE(explain_takes_stability_from_sparse_validation_folds, EvidenceFixture) {
  run("train sparse.yaml --out a");
  const ConfigNode json = explain_as_json("a");
  BOOST_TEST(json["compared_fold_count"].as_size() == 5U);
  BOOST_TEST(json["regions"].children.at(0)["stability"].as_double() >= 0.8);
}

BOOST_FIXTURE_TEST_CASE(explain_scores_regression_rule_by_r_squared, EvidenceFixture) {
  run("run sparse.yaml --out a --set dataset.path=numeric.csv --set experiment=regress");
  const ConfigNode json = explain_as_json("a");
  const ConfigNode& region = json["regions"].children.at(0);
  BOOST_TEST(json["p_value"].as_double() < 0.001);
  BOOST_TEST(region["held_out_score"].as_double() > 0.7);
  BOOST_TEST(region["class_means"].children.size() == 3U);
}

BOOST_FIXTURE_TEST_CASE(explain_json_bounds_reproduce_masses, EvidenceFixture) {
  run("train trees.yaml --out a");
  const ConfigNode json = explain_as_json("a --top 5");
  BOOST_TEST(json["regions"].children.size() > 1U);
  for (const ConfigNode& region : json["regions"].children) check_bounds_reproduce_mass(region);
}

BOOST_FIXTURE_TEST_CASE(explain_merges_near_duplicates_with_their_importance, EvidenceFixture) {
  run("train trees.yaml --out a --set model.boxes=3000");
  const ConfigNode json = explain_as_json("a");
  size_t duplicate_count = 0;
  double importance = 0;
  for (const ConfigNode& region : json["regions"].children) {
    duplicate_count += region["duplicate_count"].as_size();
    importance += region["importance"].as_double();
  }
  BOOST_TEST(duplicate_count > 0U);
  BOOST_CHECK_CLOSE(importance, 1.0, 1e-9);
  check_contains(run("explain a").out,
                 {fmt::format(": {} regions", json["regions"].children.size() + duplicate_count)});
}

BOOST_FIXTURE_TEST_CASE(explain_csv_escapes_formulas, EvidenceFixture) {
  write_file("cells.csv", read_file(get_path() / "cells.csv").replace(0, 10, "id,label,=x"));
  run("train sparse.yaml --out a");
  const std::string csv = run("explain a --format csv").out;
  check_contains(csv, {"held_out_score", ",mean:=ill,", ",low:=x,high:=x", ",for =ill,"});
  BOOST_TEST(!(csv.contains(",=") || csv.contains(",\"=")));
}

BOOST_FIXTURE_TEST_CASE(explain_lists_region_test_in_input_units, EvidenceFixture) {
  run("run test.yaml --out a");
  check_contains(run("explain a").out, {"Better than chance", "adjusted p", "mean in well"});
  const ConfigNode json = explain_as_json("a --top 1");
  const ConfigNode& region = json["regions"].children.at(0);
  BOOST_TEST(region["p_value"].as_double() <= 0.05);
  check_bounds_reproduce_mass(region);
}

BOOST_FIXTURE_TEST_CASE(explain_rejects_unknown_format, CliFixture) {
  check_fails("explain model.h5 --format jsno", {"--format jsno", "json"});
}

BOOST_AUTO_TEST_SUITE_END()
