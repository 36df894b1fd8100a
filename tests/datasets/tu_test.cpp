#include "dataset_fixture.hpp"
#include "sample_files.hpp"

namespace ballast::testing {
namespace {

// Two graphs: a triangle, and one edge plus an isolated vertex.
struct TwoGraphsFixture : DatasetFixture {
  const std::string config = "{type: tu, path: G}";

  TwoGraphsFixture() {
    write_file("G/G_A.txt", "1, 2\n2, 1\n2, 3\n3, 3\n4, 6\n6, 4\n3, 1\n");
    write_file("G/G_graph_indicator.txt", "1\n1\n1\n2\n2\n2\n");
    write_file("G/G_graph_labels.txt", "-1\n1.0\n");
    write_file("G/G_node_labels.txt", "0\n1\n2\n3\n4\n5\n");
    write_file("G/G_node_attributes.txt", " .5, 1\n0,0\n0,0\n0,0\n0,0\n 7, -8\n");
  }
};

BOOST_FIXTURE_TEST_SUITE(tu, TwoGraphsFixture)

BOOST_AUTO_TEST_CASE(tu_reads_simple_graphs_with_attributes) {
  const LoadedDataset data = load(config);
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "-1 1");
  BOOST_TEST(data.get_axes() == (StringVector{"label", "attribute1", "attribute2"}));
  BOOST_TEST(data.dataset.files.size() == 5);
  BOOST_TEST(data.items[0].get<Graph>("graph").compute_degrees() == (std::vector<size_t>{2, 2, 2}));
  const auto& second_graph = data.items[1].get<Graph>("graph");
  BOOST_TEST(second_graph.compute_degrees() == (std::vector<size_t>{1, 0, 1}));
  BOOST_TEST(second_graph.attributes.coordinates == (DoubleVector{3, 0, 0, 4, 0, 0, 5, 7, -8}));
}

BOOST_AUTO_TEST_CASE(tu_reads_edge_labels_and_attributes) {
  write_file("G/G_edge_labels.txt", "1\n1\n2\n9\n4\n4\n3\n");
  write_file("G/G_edge_attributes.txt", "6, 0\n5, 1\n7, 2\n9, 9\n8, 3\n8, 3\n.5, 4\n");
  const LoadedDataset data = load(config);
  BOOST_TEST(data.get_axes() == (StringVector{"label", "attribute1", "attribute2", "edge.label",
                                              "edge.attribute1", "edge.attribute2"}));
  BOOST_CHECK(data.items[0].get<Graph>("graph").edge_attributes ==
              counting_measure(3, {1, 5, 1, 3, 0.5, 4, 2, 7, 2}));
  BOOST_CHECK(data.items[1].get<Graph>("graph").edge_attributes == counting_measure(3, {4, 8, 3}));
}

BOOST_AUTO_TEST_CASE(tu_prediction_ignores_edge_files_that_training_lacked) {
  std::filesystem::copy(get_path() / "G", get_path() / "new");
  write_file("new/G_edge_labels.txt", "1\n1\n2\n9\n4\n4\n3\n");
  BOOST_CHECK(load_for_prediction(config, "new").items == load(config).items);
}

BOOST_AUTO_TEST_CASE(tu_rejects_single_file_path) {
  write_file("G/G_A.txt", "1, 2\n");
  check_load_fails("{type: tu, path: G/G_A.txt}", {"G_A.txt", "specify their directory"});
}

BOOST_AUTO_TEST_CASE(tu_loads_only_requested_graphs) {
  const LoadedDataset data = load(config);
  const ItemLoader load_item = data.dataset.make_loader(std::vector<size_t>{1});
  BOOST_CHECK(load_item(1) == data.items[1]);
  BOOST_CHECK_THROW(load_item(0), std::logic_error);
}

BOOST_AUTO_TEST_CASE(tu_accepts_any_separator_and_line_ending) {
  const LoadedDataset expected = load(config);
  write_file("G/G_A.txt",
             "\xEF\xBB\xBF"
             "1 2\r\n\r\n2\t3\r\"4\";\"6\"\n,\n 3.0 , 1e0 ");
  BOOST_CHECK(load(config).items == expected.items);
}

BOOST_AUTO_TEST_CASE(tu_reads_archive_like_directory) {
  ArchiveMembers members{{"__MACOSX/G/._G_A.txt", "litter"}};
  for (const auto& file : std::filesystem::directory_iterator(get_path() / "G")) {
    members.emplace_back("G" / file.path().filename(), read_file(file));
  }
  write_archive(get_path() / "Z.zip", members);
  write_archive(get_path() / "T.tar.gz", members);
  BOOST_CHECK(load("{type: tu, path: Z}").items == load(config).items);
  BOOST_CHECK(load("{type: tu, path: T.tar.gz}").items == load(config).items);
}

BOOST_AUTO_TEST_CASE(tu_rejects_inconsistent_files_with_line_number) {
  const auto check_rejected = [&](const std::string& file_suffix, const char* text,
                                  std::string_view expected_message) {
    const std::string name = "G/G_" + file_suffix + ".txt";
    const std::string original_contents = read_file(get_path() / name);
    write_file(name, text);
    check_load_fails(config, {name, expected_message});
    write_file(name, original_contents);
  };
  check_rejected("A", "1, 2\n3, 4\n", ":2: an edge joins graph 1 to graph 2");
  check_rejected("A", "1, 2\n0, 1\n", ":2: there is no vertex 0");
  check_rejected("A", "1, 2\n6, 7\n", ":2: there is no vertex 7");
  check_rejected("A", "1, 2\n\n2, ", ":3: expected two vertex ids");
  check_rejected("graph_indicator", "0\n1\n", ":1: graphs are numbered from 1");
  check_rejected("graph_indicator", "1\n4000000000\n", "refers to graph 4000000000");
  check_rejected("graph_labels", "1\n", ":1: the file ends after 1 labels");
}

BOOST_AUTO_TEST_CASE(tu_prediction_requires_attributes_but_not_labels) {
  std::filesystem::copy(get_path() / "G", get_path() / "new");
  std::filesystem::remove(get_path() / "new/G_graph_labels.txt");
  BOOST_CHECK(load_for_prediction(config, "new").items == load(config).items);
  std::filesystem::remove(get_path() / "new/G_node_labels.txt");
  check_throws_input_error([&] { std::ignore = load_for_prediction(config, "new"); },
                           {"the model", "missing label"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(tu_datasets_match_published_sizes) {
  struct ExpectedSizes {
    std::string name;
    size_t graph_count;
    double mean_vertex_count;
    double mean_edge_count;
  };
  for (const ExpectedSizes& expected :
       std::vector<ExpectedSizes>{{"MUTAG", 188, 17.93, 19.79},
                                  {"DHFR", 756, 42.43, 44.54},
                                  {"PROTEINS", 1113, 39.06, 72.82},
                                  {"COX2", 467, 41.22, 43.45},
                                  {"IMDB-BINARY", 1000, 19.77, 96.53},
                                  {"IMDB-MULTI", 1500, 13.00, 65.94},
                                  {"COLLAB", 5000, 74.49, 2457.22}}) {
    const LoadedDataset data = load_real_dataset("{type: tu, path: graphs/" + expected.name + "}");
    size_t vertex_count = 0;
    size_t edge_count = 0;
    for (const Item& item : data.items) {
      vertex_count += item.get<Graph>("graph").get_vertex_count();
      edge_count += item.get<Graph>("graph").get_edges().size();
    }
    BOOST_TEST(data.items.size() == expected.graph_count);
    BOOST_TEST(std::abs(divide_as_double(vertex_count, expected.graph_count) -
                        expected.mean_vertex_count) < 0.006);
    BOOST_TEST(std::abs(divide_as_double(edge_count, expected.graph_count) -
                        expected.mean_edge_count) < 0.006);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
