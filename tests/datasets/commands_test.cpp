#include "dataset_fixture.hpp"
#include "program/cli_fixture.hpp"
#include "sample_files.hpp"

// End-to-end tests of `ballast init`, `ballast export` and the example configs.
namespace ballast::testing {
namespace {

namespace fs = std::filesystem;

fs::path get_examples_directory() { return get_source_directory() / "configs/examples"; }

struct DatasetCliFixture : CliFixture {
  [[nodiscard]] LoadedDataset load(const std::string& yaml, std::uint64_t seed = 1) const {
    return load_dataset(get_path(), yaml, seed);
  }

  // Runs `ballast init` on `data_path`, checks that `command` accepts the generated config
  // unchanged, and returns the config.
  [[nodiscard]] std::string init_and_run(const fs::path& data_path,
                                         const char* command = "run") const {
    const std::string config = run(fmt::format("init '{}'", data_path.string())).out;
    write_file("starter.yaml", config);
    run(fmt::format("{} starter.yaml --overwrite", command));
    return config;
  }
};

BOOST_FIXTURE_TEST_CASE(example_configs_produce_scores, DatasetCliFixture) {
  size_t example_count = 0;
  for (const auto& entry : fs::directory_iterator(get_examples_directory())) {
    if (entry.path().extension() != ".yaml") continue;
    const bool is_classification = !read_file(entry.path()).contains("experiment:");
    const std::string output_directory = std::to_string(++example_count);
    const ProcessResult result =
        run(fmt::format("run '{}' --out {}", entry.path().string(), output_directory));
    if (is_classification) check_contains(result.out, {"accuracy"});
    BOOST_CHECK_MESSAGE(
        !parse_csv_rows(read_file(get_path() / output_directory / "summary.csv")).empty(),
        entry.path());
  }
  BOOST_TEST(example_count >= 10);
}

BOOST_FIXTURE_TEST_CASE(init_writes_runnable_config, DatasetCliFixture) {
  const fs::path data_directory = get_examples_directory() / "data";
  check_contains(init_and_run(data_directory / "points.csv"),
                 {"type: table", "labels disc, ring", "folds: 4"});
  check_contains(init_and_run(data_directory / "cytometry"),
                 {"samples.csv", "label: diagnosis", "group: subject", "arcsinh", "folds: 3"});
  check_contains(init_and_run(data_directory / "graphs"), {"type: tu", "graph_persistence"});
  check_contains(init_and_run(data_directory / "series"), {"type: ts", "given_split"});
  check_contains(init_and_run(data_directory / "images"), {"kind: image", "cubical"});
  check_contains(init_and_run(data_directory / "diagrams"), {"H1 (diagram)", "birth_persistence"});
  check_contains(init_and_run(data_directory / "clouds.h5"), {"type: hdf5", "8 items"});
  check_contains(init_and_run(data_directory / "clouds/ring"),
                 {"no labels", "experiment: diagrams"});
}

BOOST_FIXTURE_TEST_CASE(init_selects_headerless_columns_by_position, DatasetCliFixture) {
  std::string rows;
  for (int row = 0; row < 24; ++row) rows += fmt::format("{};{};{},5\n", row / 12, row / 3, row);
  check_contains(init_and_run(write_file("no header: #1.csv", rows)), {"id: 2", "label: 1"});
  write_file("cloud.csv", "x,y\n0.5,0.5\n");
  check_contains(init_and_run(write_file("list.csv", "cloud.csv,a\n")), {"file: 1 ", "1 items"});
  check_fails("init cloud.csv", {"pass the directory that contains all items"});
}

BOOST_FIXTURE_TEST_CASE(init_rejects_missing_path, DatasetCliFixture) {
  check_fails("init missing", {"missing: there is no such file"});
}

BOOST_FIXTURE_TEST_CASE(init_distinguishes_headerless_diagrams_from_clouds, DatasetCliFixture) {
  const auto infer_config = [&](const std::string& directory, const auto& format_row,
                                const char* last_row = "") {
    for (int item = 0; item < 4; ++item) {
      std::string rows;
      for (int i = 0; i < 6; ++i) rows += format_row(i + 0.25) + "\n";
      write_file(fmt::format("{}/class{}/item{}.txt", directory, item % 2, item), rows + last_row);
    }
    return init_and_run(directory, "check");
  };
  const auto format_bar = [](double x) { return fmt::format("{} {}", x, x + 1); };
  check_contains(infer_config("bars", format_bar), {"kind: diagram"});
  check_contains(infer_config("endless", format_bar, "0 inf\n"), {"kind: diagram"});
  check_contains(infer_config(
                     "fields", [&](double x) { return "11  1 " + format_bar(x); }, "11  0 0 inf\n"),
                 {"H0 (diagram)", "H1 (diagram)"});
  check_contains(infer_config("crossing", format_bar, "2.5 1.5\n"), {"points (cloud)"});
  check_contains(infer_config("apart", [](double x) { return fmt::format("{} {}", x, x + 99); }),
                 {"points (cloud)"});
  write_file("bars/class0/a.H0.txt", "0 1.5\n");
  write_file("bars/class0/a.H1.txt", "0.5 1.5\n");
  check_fails("init bars", {"a.H0.txt and class0/a.H1.txt", "two homology dimensions of one item"});
}

BOOST_FIXTURE_TEST_CASE(init_resolves_sample_names_to_files, DatasetCliFixture) {
  write_file("study/labels.csv",
             "Sample ID;State\ns1_1;ill\ns2_1;ill\ns3_1;ill\ns4_1;normal\ns5_1;normal\n");
  fs::copy(get_examples_directory() / "data/cytometry", get_path() / "study/fcs");
  check_contains(init_and_run("study", "train --out fitted"),
                 {"5 items; labels ill, normal", "fcs/{Sample ID}.fcs", "positive: ill"});
  BOOST_TEST(parse_csv_rows(run("predict fitted study/labels.csv").out).size() == 5U);
}

BOOST_FIXTURE_TEST_CASE(init_groups_by_patient_across_labels, DatasetCliFixture) {
  std::string rows;
  for (int row = 0; row < 24; ++row)
    rows +=
        fmt::format("v{},p{},{},{}.5\n", row / 2, row / 4, row / 2 % 2 == 0 ? "pre" : "post", row);
  check_contains(init_and_run(write_file("visits.csv", "id,Patient ID,label,x\n" + rows)),
                 {"group: Patient ID"});
  BOOST_TEST(init_and_run(write_file("days.csv", "id,day,label,x\n" + rows)).find("group") ==
             std::string::npos);
}

BOOST_FIXTURE_TEST_CASE(init_infers_distance_matrices, DatasetCliFixture) {
  check_contains(init_and_run(get_examples_directory() / "data/distances"),
                 {"kind: distances", "rips"});
}

BOOST_FIXTURE_TEST_CASE(init_infers_groups_and_regression_targets, DatasetCliFixture) {
  std::string rows;
  for (int row = 0; row < 24; ++row) {
    write_file(fmt::format("study/{}/s{}/{}.csv", row / 12, row / 2, row),
               fmt::format("{}.5\n", row));
    rows += fmt::format("i{0},{0}.25,{1}.5\n", row / 2, row);
  }
  check_contains(init_and_run(get_path() / "study"), {"group: folder", "folds: 5"});
  for (const std::string name : {"label", "yield"}) {
    check_contains(init_and_run(write_file("t.csv", fmt::format("id,{},x\n{}", name, rows))),
                   {"experiment: regress", "label: " + name});
  }
  rows = "id,subject,label,x\n";
  for (int row = 0; row < 24; ++row) rows += fmt::format("i{0},s{1},{1}.25,{0}.5\n", row, row / 3);
  check_contains(init_and_run(write_file("t.csv", rows)),
                 {"experiment: regress", "group: subject"});
}

BOOST_FIXTURE_TEST_CASE(predict_is_invariant_to_duplicated_events, DatasetCliFixture) {
  run(fmt::format("train '{}' --out out", (get_examples_directory() / "cytometry.yaml").string()));
  for (const std::string name : {"s1_1.fcs", "s6_2.fcs"}) {
    const Measure sample =
        load_dataset(get_examples_directory(), "{type: files, path: data/cytometry/" + name + "}")
            .get_measure(0);
    const std::string events =
        to_bytes(std::vector<float>(sample.coordinates.begin(), sample.coordinates.end()));
    write_file("once/" + name, make_fcs_file("$P1S/CD4/$P2S/CD8/", events));
    write_file("twice/" + name, make_fcs_file("$P1S/CD4/$P2S/CD8/", events + events));
  }
  for (const std::string directory : {"once", "twice"})
    write_file(directory + "/list.csv", "file,subject\ns1_1.fcs,s1\ns6_2.fcs,s6\n");
  const auto predict_scores = [&](const std::string& directory) {
    std::string text;
    for (CsvRow& row : parse_csv_rows(run("predict out/model.h5 " + directory + "/list.csv").out))
      text += fmt::format("{},{},{}\n", row["id"], row["prediction"], row["score_patient"]);
    return text;
  };
  const std::string original_predictions = predict_scores("once");
  check_contains(original_predictions, {"s1,control,-1", "s6,patient,1"});
  BOOST_TEST(predict_scores("twice") == original_predictions);
}

BOOST_FIXTURE_TEST_CASE(export_round_trips, DatasetCliFixture) {
  const std::string orbits_config = "{type: orbits, per_class: 2, points: 30, rates: [4.1]}";
  write_file("a.yaml", "experiment: diagrams\nseed: 5\ndataset: " + orbits_config +
                           "\npipeline: [cech, {type: merge}, {type: persistence_weight}]\n");
  run("run a.yaml --out out");
  check_contains(run("export out").out, {"out/export/0/diagrams/files.csv"});
  run("export out --format csv --out tables/");
  const LoadedDataset stored = load("{type: hdf5, path: out}");
  BOOST_TEST(stored.items.at(1).get("H0").compute_mass() == 30);
  for (const std::string directory : {"out/export", "tables"}) {
    const LoadedDataset reloaded =
        load("{type: files, unit: radius, path: " + directory + "/0/diagrams/files.csv}");
    BOOST_CHECK(reloaded.items == stored.items &&
                reloaded.dataset.channels == stored.dataset.channels);
    BOOST_TEST(reloaded.join_field(&ItemMetadata::id) == "4.1_0 4.1_1");
  }
  BOOST_CHECK(load("{type: files, path: tables/0/clouds/files.csv}").items ==
              load(orbits_config, 5).items);
  BOOST_CHECK(load("{type: files, path: tables/0/measures/files.csv}").items ==
              load("{type: hdf5, path: out, data: measures}").items);
  check_fails("export out", {"already exists"});
  check_fails("export out --case 1", {"has cases 0 to 0"});
}

BOOST_FIXTURE_TEST_CASE(export_sanitises_ids_in_file_names, DatasetCliFixture) {
  write_file("t.csv", "id,x\n../../a,1\nB,2\nb,3\n");
  write_file("a.yaml", "experiment: diagrams\ndataset: {type: table, path: t.csv}\n");
  run("run a.yaml --out out");
  run("export out");
  check_contains(read_file(get_path() / "out/export/0/measures/files.csv"),
                 {"points/_.._.._a.csv,../../a", "points/B.csv,B", "points/b-2.csv,b"});
}

BOOST_FIXTURE_TEST_SUITE(real_data, DatasetCliFixture)

BOOST_AUTO_TEST_CASE(init_infers_column_roles) {
  const auto infer_config = [&](const char* name) {
    return init_and_run(get_real_data_path(name), "check");
  };
  check_contains(infer_config("bags/Musk1/clean1.data"), {"92 items", "id: 1 ", "label: 169"});
  check_contains(infer_config("bags/Elephant/elephant.csv.xz"),
                 {"200 items", "id: 2 ", "label: 1 "});
  check_contains(infer_config("cytometry/crohn"), {"565 items", "group: subject"});
  check_contains(infer_config("cytometry/aml-20"),
                 {"file: fcsName", "label: Label", "split: dataset"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
