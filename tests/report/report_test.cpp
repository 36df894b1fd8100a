#include <ballast/core/string_utils.hpp>
#include <ballast/formats/hdf5/ragged.hpp>

#include "report/special_characters.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct ReportScenario {
  std::string name;
  std::string config;
  StringVector expected_figures;
};

const std::string rings_config = "dataset: {type: table, path: rings.csv}\n";
const std::string diagrams_config = rings_config + "pipeline: [cech]\n";
const std::string holdout_config = "evaluation: {type: holdout, test_fraction: 0.5, repeats: 2}\n";
const std::string cells_config =
    "dataset: {type: table, path: cells.csv}\npipeline: [standardise]\n";

// Covers every report section, with fifteen special-character class labels or with empty diagrams.
const std::vector<ReportScenario> scenarios{
    {"classify",
     diagrams_config + holdout_config + "model: {type: bba, rounds: 2, centre_count: 5}",
     {"roc", "confusion", "by-round", "region-1", "region-1-masses", "regions-h0", "barcodes"}},
    {"gates",
     cells_config + holdout_config + "model: {type: trees, rounds: 5, boxes: 100, refinements: 0}",
     {"gates-cd3--i-cd8", "region-1", "region-1-masses"}},
    {"regress",
     cells_config + holdout_config +
         "experiment: regress\nmodel: {type: trees, rounds: 5, boxes: 50, refinements: 0}\n"
         "sweep: {model.depth: [1, 2, 3]}",
     {"scores", "case2-predictions", "case2-by-round", "case2-region-1-masses"}},
    {"empty",
     "dataset: {type: orbits, per_class: 4, points: 2, rates: [2, 3]}\n"
     "pipeline: [{type: cech, dimensions: [1]}]\nmodel: bba\n" +
         holdout_config,
     {"diagrams-h1", "barcodes"}},
    {"diagrams",
     rings_config + "pipeline: [{type: cech, keep: true}]\nexperiment: diagrams",
     {"measures-points", "diagrams-h0", "diagrams-h1"}},
    {"represent",
     rings_config +
         "pipeline: [{type: cech, dimensions: [1]}]\nexperiment: represent\nresamples: 20\n"
         "sweep: {representation: [grid_landscape, image, longest_bars]}",
     {"case0-means-h1", "case1-means-h1", "case2-means"}},
    {"distances",
     diagrams_config + "experiment: distances\ndistance: silhouette\nkernel: auto",
     {"distances", "gram"}},
    {"permutations",
     diagrams_config + "experiment: permutation_test\npermutations: 99",
     {"permutations"}},
    {"regions",
     diagrams_config + "experiment: region_test\nboxes: 30\npermutations: 99",
     {"p-values", "regions-h0"}}};

// Items of class 1 have many cells that are high in both CD3 and CD8; one marker is noise.
std::string make_cells_csv() {
  Random random{Seed(100)};
  std::string csv = "id,label,CD3,noise,<i>CD8\n";
  for (int item = 0; item < 40; ++item) {
    for (int cell = 0; cell < 60; ++cell) {
      const int is_cd3_high = cell % 2;
      const int is_cd8_high = item % 2 == 1 ? is_cd3_high : 1 - is_cd3_high;
      csv +=
          fmt::format("{},{},{},{},{}\n", item, item % 2, 500 * is_cd3_high + 50 * random.normal(),
                      random.normal(), 500 * is_cd8_high + 50 * random.normal());
    }
  }
  return csv;
}

struct ReportFixture : CliFixture {
  ReportFixture() {
    write_file("rings.csv", make_special_label_rings_csv());
    write_file("cells.csv", make_cells_csv());
    for (const ReportScenario& scenario : scenarios)
      write_file(scenario.name + ".yaml", "seed: 100\n" + scenario.config);
  }

  // Runs all scenarios, and returns the HTML of their joint report.
  [[nodiscard]] std::string make_joint_report() const {
    std::string names;
    for (const ReportScenario& scenario : scenarios) {
      run(fmt::format("run {0}.yaml --out {0}", scenario.name));
      names += ' ' + scenario.name;
    }
    BOOST_TEST(run("report" + names).out == "report/report.html\n");
    return read_file(get_path() / "report/report.html");
  }
};

// A script that lists the figure labels that overlap or are clipped in the browser's layout. The
// first figure has both defects, as a positive control.
constexpr const char* layout_check_html = R"(
<figure><svg width="50" height="50"><text y="30">a</text><text y="31">b</text><text>c</text></svg></figure>
<script>
const faults = [];
const figures = document.querySelectorAll('figure > svg');
for (const figure of figures) {
  const frame = figure.getBoundingClientRect();
  const texts = [...figure.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
  texts.forEach(([text, a], i) => {
    if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
      faults.push('clipped: ' + text);
    for (const [other, b] of texts.slice(0, i)) {
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
        faults.push('overlap: ' + text + ' with ' + other);
    }
  });
}
if (document.documentElement.scrollWidth > innerWidth) faults.push('the page is too wide');
document.body.textContent = `${figures.length} figures, ${document.scripts.length} script, ` +
    `${document.querySelectorAll('b, i').length} injected, faults [${faults.slice(0, 20)}]`;
</script>)";

}  // namespace

BOOST_FIXTURE_TEST_CASE(report_embeds_figures_with_escaped_labels_for_every_experiment,
                        ReportFixture) {
  const std::string joint_html = make_joint_report();
  for (const ReportScenario& scenario : scenarios) {
    const std::string html = read_file(get_path() / scenario.name / "report.html");
    for (const std::string& figure : scenario.expected_figures) {
      const auto file = get_path() / scenario.name / "figures" / (figure + ".svg");
      BOOST_REQUIRE_MESSAGE(exists(file), file);
      const std::string svg = read_file(file);
      BOOST_TEST(html.contains(svg.substr(svg.find("<svg"))), file);
    }
    check_contains(html, {"seed: 100"});
  }
  check_contains(joint_html, {"&lt;script&gt;alert(1)", ">=1+1<", ">a_b%<", "&lt;i&gt;CD8",
                              "no points", "no bars"});
  for (const char* substring : {"<script", "<b>", "<i>", "nan"})
    BOOST_TEST(count_occurrences(joint_html, substring) == 0U, substring);
}

BOOST_FIXTURE_TEST_CASE(report_case_flag_selects_one_case, ReportFixture) {
  run("run regress.yaml --out regress");
  run("report regress --case 1");
  BOOST_TEST(exists(get_path() / "regress/figures/case1-predictions.svg"));
  BOOST_TEST(!exists(get_path() / "regress/figures/case2-predictions.svg"));
  check_fails("report regress --case 3", {"--case 3", "0 to 2"});
}

BOOST_FIXTURE_TEST_CASE(stored_sample_is_class_mean_in_model_coordinates, ReportFixture) {
  run_on_one_and_three_ranks("gates.yaml");
  const auto root = hdf5::Group::open(get_path() / "one/results.h5");
  BOOST_TEST(!root.contains("cases/0/tasks/1/sample"));
  const auto classes = hdf5::RaggedReader(root.open_group("cases/0/tasks/0/sample/0")).read(0, 2);
  for (size_t k = 0; k < 2; ++k) {
    BOOST_TEST(classes[k].size() == 10U * 60);  // the training half
    BOOST_TEST(classes[k].compute_mass() == 1, boost::test_tools::tolerance(1e-9));
    double correlation = 0;
    for (size_t i = 0; i < classes[k].size(); ++i)
      correlation +=
          classes[k].weights[i] * classes[k].get_point(i)[0] * classes[k].get_point(i)[2];
    BOOST_TEST(correlation == (k == 1 ? 0.96 : -0.96), boost::test_tools::tolerance(0.05));
  }
}

BOOST_FIXTURE_TEST_CASE(report_opens_with_study_design_before_scores, ReportFixture) {
  run("run gates.yaml --out gates");
  const std::string html = read_file(get_path() / "gates/report.html");
  check_contains(html.substr(0, html.find("95% interval")),
                 {"cells.csv", "40 labelled", "0: 20, 1: 20", "<td>positive class</td><td>1<",
                  "trees (rounds: 5", "holdout: 20 test items in one split, repeated 2 times"});
}

BOOST_FIXTURE_TEST_CASE(report_lists_evidence_of_each_rule, ReportFixture) {
  run("run gates.yaml --out gates");
  check_contains(read_file(get_path() / "gates/report.html"),
                 {"effect size", "rule alone on 20 test items", "Better than chance"});
}

BOOST_FIXTURE_TEST_CASE(report_states_that_sparse_model_has_no_region, ReportFixture) {
  std::string csv = "id,label,x\n";
  for (int item = 0; item < 24; ++item)
    csv += fmt::format("{0},{1},{2}\n{0},{1},{3}\n", item, item % 2, item / 2, 50);
  write_file("null.csv", csv);
  write_file("null.yaml",
             "dataset: {type: table, path: null.csv}\nmodel: sparse\n" + holdout_config);
  run("run null.yaml --out null");
  check_contains(read_file(get_path() / "null/report.html"),
                 {"model has no region", "Misclassified items"});
}

BOOST_AUTO_TEST_SUITE(chromium)

BOOST_FIXTURE_TEST_CASE(report_has_no_overlapping_or_clipped_text, ReportFixture) {
  skip_unless_command_succeeds("command -v chromium", "Chromium");
  std::string html = make_joint_report();
  const size_t figure_count = count_occurrences(html, "<figure>\n<svg");
  // The content security policy forbids scripts, so it is relaxed in the inspected copy.
  const std::string policy = "default-src 'none';";
  html.replace(html.find(policy), policy.size(), policy + " script-src 'unsafe-inline';");
  write_file("inspected.html", html + layout_check_html);
  const ProcessResult result = run_shell(
      "HOME=$PWD timeout 100 chromium --headless --no-sandbox --disable-gpu --no-first-run "
      "--disable-background-networking --disable-component-update --user-data-dir=profile "
      "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1200,900 --dump-dom "
      "file://$PWD/inspected.html");
  check_contains(
      result.out,
      {fmt::format("<body>{} figures, 1 script, 0 injected, faults [overlap: b with a,clipped: c]",
                   figure_count + 1)});
}

BOOST_AUTO_TEST_SUITE_END()
