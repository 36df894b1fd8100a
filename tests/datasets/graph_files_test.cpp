#include "dataset_fixture.hpp"
#include "program/cli_fixture.hpp"

namespace ballast::testing {
namespace {

// Five graphs of two vertices each; only the first two have an edge.
struct GraphFilesFixture : CliFixture {
  GraphFilesFixture() {
    write_file("N/N_A.txt", "1, 2\n2, 1\n3, 4\n4, 3\n");
    write_file("N/N_graph_indicator.txt", "1\n1\n2\n2\n3\n3\n4\n4\n5\n5\n");
  }

  [[nodiscard]] LoadedDataset load_graphs(const std::string& options = "") const {
    return load_dataset(get_path(), "{type: tu, path: N, " + options + "}");
  }
  void write_config(const std::string& stage) const {
    write_file("a.yaml",
               "experiment: diagrams\ndataset: {type: tu, path: N}\npipeline: [" + stage + "]\n");
  }
};

BOOST_FIXTURE_TEST_SUITE(graph_files, GraphFilesFixture)

BOOST_AUTO_TEST_CASE(tu_accepts_trailing_graphs_without_edges) {
  std::vector<size_t> edge_counts;
  for (const Item& item : load_graphs().items)
    edge_counts.push_back(item.get<Graph>("graph").get_edges().size());
  BOOST_TEST(edge_counts == (std::vector<size_t>{1, 1, 0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(tu_detects_truncation_from_missing_reverse_edge) {
  write_file("N/N_A.txt", "1, 2\n2, 1\n3, 4\n");
  check_throws_input_error([&] { std::ignore = load_graphs(); },
                           {"N_A.txt: the file is truncated", "graph 2"});
}

BOOST_AUTO_TEST_CASE(tu_detects_truncation_from_longer_edge_label_file) {
  write_file("N/N_edge_labels.txt", "0\n0\n0\n0\n0\n0\n");
  check_throws_input_error([&] { std::ignore = load_graphs(); },
                           {"N_A.txt: the file is truncated", "has 6"});
}

BOOST_AUTO_TEST_CASE(tu_detects_truncation_between_graphs) {
  std::string indicator;
  std::string edges;
  for (int graph = 1; graph <= 20; ++graph) {
    indicator += fmt::format("{0}\n{0}\n", graph);
    if (graph <= 16) edges += fmt::format("{0}, {1}\n{1}, {0}\n", 2 * graph - 1, 2 * graph);
  }
  write_file("N/N_graph_indicator.txt", indicator);
  write_file("N/N_A.txt", edges);
  check_throws_input_error([&] { std::ignore = load_graphs(); },
                           {"N_A.txt: the file is truncated", "last 4 graphs", "`39, 39`"});
  write_file("N/N_A.txt", edges + "39, 39\n");
  BOOST_TEST(load_graphs().items.back().get<Graph>("graph").get_edges().empty());
}

BOOST_AUTO_TEST_CASE(tu_rejects_empty_edge_list) {
  write_file("N/N_A.txt", "");
  check_throws_input_error([&] { std::ignore = load_graphs(); },
                           {"N_A.txt: the file is truncated", "is empty"});
}

BOOST_AUTO_TEST_CASE(tu_ignores_quotes_and_trailing_separators) {
  write_file("N/N_A.txt", "\"1\",\" 2\"\n");
  write_file("N/N_graph_labels.txt", "0,\n1,\n0,\n1,\n0,\n");
  const LoadedDataset data = load_graphs();
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "0 1 0 1 0");
  BOOST_TEST(data.items.at(0).get<Graph>("graph").get_edges().size() == 1);
}

BOOST_AUTO_TEST_CASE(tu_notes_invalid_edge_files) {
  write_file("N/N_edge_attributes.txt", "1\n1\n9\n");
  check_contains(load_graphs().dataset.notes.at(0),
                 {"fewer lines", "N_edge_attributes.txt is ignored"});
}

BOOST_AUTO_TEST_CASE(tu_target_selects_label_column) {
  write_file("N/N_graph_attributes.txt", "1, 0.5\n2, 1.5\n3, nan\n4, 3.5\n5, 4.5\n");
  write_file("N/N_graph_labels.txt", "0\n1\n0\n1\n0\n");
  BOOST_TEST(load_graphs().join_field(&ItemMetadata::label) == "0 1 0 1 0");
  BOOST_TEST(load_graphs("target: 2").join_field(&ItemMetadata::label) == "0.5 1.5  3.5 4.5");
  check_throws_input_error([&] { std::ignore = load_graphs("target: 3"); }, {":1: `target` is 3"});
}

BOOST_AUTO_TEST_CASE(tu_regression_with_several_columns_requires_target) {
  write_file("N/N_graph_attributes.txt", "1, 2\n2, 4\n3, 6\n4, 8\n5, 9\n");
  const DataContext context{.data_dir = get_path(), .is_regression = true};
  check_throws_input_error(
      [&] { make_dataset(parse_dataset_config("{type: tu, path: N}"), context); },
      {"N_graph_attributes.txt:1", "`target`, from 1 to 2"});
}

BOOST_AUTO_TEST_CASE(invalid_vertex_file_fails_only_stages_that_use_it) {
  write_file("N/N_node_labels.txt", "3\n3, 1\n");
  write_file("N/N_node_attributes.txt", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n");
  write_config("{type: graph_persistence, function: attribute, attribute: attribute1}");
  run("run a.yaml --out unused");
  for (const char* stage : {"{type: graph_persistence, function: attribute, attribute: label}",
                            "{type: vertices, attributes: all}"}) {
    write_config(stage);
    check_fails("run a.yaml --out used --overwrite", {"attribute 'label' is required"});
  }
}

BOOST_AUTO_TEST_CASE(tu_notes_vertex_file_errors_with_line_number) {
  for (const auto& [text, expected_message] :
       std::map<std::string, std::string>{{"", "has fewer lines"},
                                          {"1,2\n1\n", ":2: this line has 1 values"},
                                          {"1\n2\n", ":2: the file has fewer lines"},
                                          {"1\nnan\n", ":2: expected a finite number"}}) {
    write_file("N/N_node_attributes.txt", text);
    check_contains(load_graphs().dataset.notes.at(0), {"N_node_attributes.txt", expected_message});
  }
}

BOOST_AUTO_TEST_CASE(files_skips_export_inside_data_directory) {
  write_file("set/a/1.csv", "x\n1\n");
  write_file("a.yaml", "experiment: diagrams\ndataset: {type: files, path: set}\n");
  run("run a.yaml --out out");
  run("export out --out set/exported");
  BOOST_TEST(load_dataset(get_path(), "{type: files, path: set}").items.size() == 1);
}

BOOST_AUTO_TEST_CASE(export_does_not_overwrite_existing_files) {
  write_config("graph_persistence");
  run("run a.yaml --out out");
  const auto user_file = write_file("out/export/0/diagrams/files.csv", "user data");
  check_fails("export out", {"out/export"});
  check_fails("export out --out N", {"N: already exists"});
  BOOST_TEST(read_file(user_file) == "user data");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
