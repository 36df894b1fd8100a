#include <ballast/report/table.hpp>
#include <ballast/statistics/comparison.hpp>

#include "report/special_characters.hpp"

#include <sstream>

using namespace ballast;
using namespace ballast::testing;
using boost::test_tools::tolerance;

namespace {

PrintedTable make_special_character_table() {
  PrintedTable table{"50% of <all>", {"a_b% (published)", "score"}};
  for (const std::string& label : make_special_labels()) {
    table.rows.push_back({{label}, Cell::from_value(-1.25, 0.5)});
    table.add_note(label.substr(0, 30));
  }
  return table;
}

struct RingsFixture : CliFixture {
  RingsFixture() {
    write_file("rings.csv", make_rings_csv(60, 100));
    write_file("a.yaml",
               "seed: 100\ndataset: {type: table, path: rings.csv}\n"
               "model: {type: bba, centre_count: 3, radii: 3}\n"
               "evaluation: {type: cross_validation, folds: 3, repeats: 2}\n"
               "sweep: {model.rounds: [1, 6]}\n");
  }

  [[nodiscard]] std::vector<CsvRow> run_table_command(const std::string& arguments) const {
    return parse_csv_rows(run("table --format csv " + arguments).out);
  }
};

}  // namespace

BOOST_AUTO_TEST_CASE(cell_from_value_rounds_to_significant_digits) {
  BOOST_TEST(Cell::from_value(85.06, 1.84, 1).text == "85.1 ± 1.8");
  BOOST_TEST(Cell::from_value(0.012345).text == "0.0123");
  BOOST_TEST(Cell::from_value(1234567.891, 0.04).text == "1234567.89 ± 0.04");
  BOOST_TEST(Cell::from_value(3e-9, not_a_number, -2).text == "3.0e-09");
  BOOST_TEST(Cell::from_value(300).text == "300");
}

BOOST_AUTO_TEST_CASE(table_formats_escape_labels) {
  const PrintedTable table = make_special_character_table();
  check_contains(to_markdown(table),
                 {"| \\<script>alert(1)\\</script> |", "| \\[x]\\|\\*y\\* |", "| a_b% |"});
  check_contains(to_csv(table), {"a_b% (published),score,score std\n", "\n'=1+1,-1.25,0.5\n"});
  check_contains(to_latex(table), {"\na\\_b\\% & ", "\n$<$script$>$", "\n{[}x]", "IFN$\\gamma$"});
  BOOST_TEST(count_occurrences(to_latex(table), "\\input") == 0U);
  BOOST_TEST(count_occurrences(to_html(table), "<script") +
                 count_occurrences(to_html(table), "<b>") ==
             0U);
}

BOOST_FIXTURE_TEST_CASE(score_table_compares_only_cases_with_same_data_and_splits, RingsFixture) {
  run("run a.yaml --out a");
  run("run a.yaml --out seed --set seed=101 --set model.rounds=6");
  write_file(
      "rings.csv",
      make_rings_csv(60, 101));  // same file name, ids and labels, and therefore the same splits
  run("run a.yaml --out data --set model.rounds=6");
  const auto rows = run_table_command("a seed data");
  BOOST_REQUIRE(rows.size() == 4U);
  BOOST_TEST(std::stod(rows[1].at("accuracy (%)")) == 100 * read_metric_mean("a", "accuracy", 1),
             tolerance(1e-12));
  BOOST_TEST(rows[1].at("majority_accuracy (%)") == "50");
  BOOST_TEST(rows[1].at("against row") == "1");
  for (const size_t row_index : {0, 2, 3}) BOOST_TEST(rows[row_index].at("p").empty());

  DoubleVector differences;
  for (size_t t = 0; t < 6; ++t) {
    const auto get_accuracy = [&](int case_index) {
      return read_results("a", fmt::format("cases/{}/tasks/{}/metrics", case_index, t))
          .get_double("accuracy");
    };
    differences.push_back(get_accuracy(1) - get_accuracy(0));
  }
  BOOST_TEST(
      std::stod(rows[1].at("p")) == run_corrected_resampled_t_test(differences, 20.0 / 40).p_value,
      tolerance(1e-10));
}

BOOST_FIXTURE_TEST_CASE(table_command_rejects_invalid_arguments, RingsFixture) {
  run("run a.yaml --out a");
  check_fails("table a --metric acuracy", {"did you mean 'accuracy'"});
  check_fails("table a --format tex", {"--format tex", "latex"});
  check_fails("table a nowhere", {"nowhere/results.h5", "no such file"});
}

BOOST_FIXTURE_TEST_CASE(score_table_averages_seeds_on_given_split, RingsFixture) {
  std::string csv;
  std::istringstream lines(make_rings_csv(60, 100));
  for (std::string line; std::getline(lines, line);)
    csv += line + (csv.empty() ? ",split\n" : line[4] < '3' ? ",test\n" : ",train\n");
  write_file("rings.csv", csv);
  run("run a.yaml --out a --set 'evaluation={type: given_split, repeats: 3}'");
  const StringVector labels = read_results("a", "cases/0/items").get_strings("label");
  const Int64Vector test_items = read_results("a", "cases/0/tasks/0").get_int64s("test_items");
  DoubleVector differences(test_items.size());
  for (int task = 0; task < 6; ++task) {
    const DataTree task_results =
        read_results("a", fmt::format("cases/{}/tasks/{}", task / 3, task % 3));
    for (size_t i = 0; i < test_items.size(); ++i) {
      if (task_results.get_strings("predictions")[i] == labels[test_items[i]])
        differences[i] += task < 3 ? -1 : 1;
    }
  }
  const PairedTestResult expected = run_paired_t_test(differences, make_iota(test_items.size()));
  BOOST_TEST(expected.half_width > 0);
  BOOST_TEST(std::stod(run_table_command("a")[1].at("p")) == expected.p_value, tolerance(1e-10));
  check_contains(run("table a").out, {"paired t test over its test items"});
}

BOOST_FIXTURE_TEST_CASE(suite_table_combines_published_and_measured_values, RingsFixture) {
  BOOST_TEST(try_run("run a.yaml --out s/a --set 'sweep.dataset.path=[rings.csv, gone.csv]' "
                     "--set 'dataset.source=the archive' --set dataset.columns=[x]")
                 .exit_status == 2);
  const std::string suite_prefix =
      "suite: {a: a.yaml, b: b.yaml}\ntables:\n  t:\n    source: a paper\n"
      "    mean: true\n    where: {dataset.path: rings.csv, dataset.columns: x}\n    rows:\n"
      "      - {name: one, where: {model: {type: bba, rounds: 1.0}}}\n"
      "      - {name: six, where: {model.rounds: 6}}\n    columns:\n";
  write_file(
      "s/suite.yaml",
      suite_prefix +
          "      - {name: theirs, published: [70 ± 2, 81]}\n"
          "      - {name: gaps, published: [~, about 9]}\n"
          "      - {name: ours, member: a}\n"
          "      - {name: time, member: a, where: {model: bba, model.rounds: 6}, metric: seconds}\n"
          "      - {name: gone, member: a, where: {dataset.path: gone.csv}}\n"
          "      - {name: b, member: b, if_absent: Ask for it.}\n");
  const auto rows = run_table_command("s");
  BOOST_REQUIRE(rows.size() == 3U);
  BOOST_TEST(std::stod(rows[1].at("ours")) == 100 * read_metric_mean("s/a", "accuracy", 2),
             tolerance(1e-12));
  BOOST_TEST(rows[0].at("theirs (published) std") == "2");
  BOOST_TEST(rows[2].at("theirs (published)") == "75.5");
  BOOST_TEST(rows[2].at("gaps (published)").empty());
  const DoubleVector seconds = read_results("s/a", "run").get_doubles("task_seconds");
  BOOST_TEST(std::stod(rows[0].at("time")) == std::ranges::min(std::span(seconds).last(6)),
             tolerance(1e-10));
  BOOST_TEST(rows[0].at("gone") == "not run");
  BOOST_TEST(rows[0].at("b") == "not run");
  run("report s");
  for (const std::string& text :
       {run("table s --table t").out, read_file(get_path() / "s/report.html")})
    check_contains(text, {"are from a paper", "gone.csv was missing; it comes from the archive",
                          "Ask for it."});

  write_file("s/suite.yaml",
             suite_prefix +
                 "      - {name: c, member: a, against: {where: {model: bba, model.rounds: 6}}}\n");
  check_contains(run("table s").out, {"| six | +0.0, p = 1 |"});
  write_file("s/suite.yaml",
             suite_prefix + "      - {name: c, member: a, where: {model: bba}, pool: true}\n");
  BOOST_TEST(
      std::stod(run_table_command("s")[0].at("c")) ==
          50 * (read_metric_mean("s/a", "accuracy", 0) + read_metric_mean("s/a", "accuracy", 2)),
      tolerance(1e-12));
  check_fails("table s --table u", {"--table u"});
  for (const auto& [column, cause] : {std::pair("member: c", "no member 'c'"),
                                      {"published: [1]", "each of the 2 rows"},
                                      {"member: a, metric: f2", "no metric 'f2'"},
                                      {"member: a, where: {model: bba}", "2 cases match"}}) {
    write_file("s/suite.yaml", fmt::format("{}      - {{name: c, {}}}\n", suite_prefix, column));
    check_fails("table s", {"suite.yaml:11:", cause});
  }
}

BOOST_AUTO_TEST_SUITE(pdflatex)

BOOST_FIXTURE_TEST_CASE(to_latex_output_compiles, CliFixture) {
  skip_unless_command_succeeds("command -v pdflatex", "pdflatex");
  PrintedTable all_characters{"", {"letter"}};
  for (char c = ' '; c < 127; ++c) all_characters.add_note({c});
  for (int low = 0x80; low < 0xc0; ++low) {
    for (const int high : {0xc2, 0xc3, 0xce, 0xcf})
      all_characters.add_note({static_cast<char>(high), static_cast<char>(low)});
  }
  write_file("suite/suite.yaml", read_file(get_source_directory() / "configs/suites/paper.yaml"));
  write_file("all.tex", "\\documentclass{article}\\usepackage{graphicx}\\begin{document}\n" +
                            to_latex(make_special_character_table()) + to_latex(all_characters) +
                            run("table suite --format latex").out + "\\end{document}\n");
  const ProcessResult result =
      run_shell("pdflatex -halt-on-error -interaction=nonstopmode all.tex");
  BOOST_TEST(result.exit_status == 0, result.out);
  BOOST_TEST(count_occurrences(result.out, "Overfull") == 0U, result.out);
  BOOST_TEST(count_occurrences(read_file(get_path() / "all.log"), "Missing character") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
