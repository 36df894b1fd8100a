#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(format_identification, DatasetFixture)

BOOST_AUTO_TEST_CASE(unsupported_format_error_names_the_format) {
  const std::string gif("GIF89a\0\0", 8);
  for (const auto& [name, bytes, format] : std::vector<std::array<std::string, 3>>{
           {"1.gif", gif, "GIF image"},
           {"2.csv", gif, "GIF image"},
           {"3.txt", "ply\nformat ascii 1.0\nend_header\n0 0 0\n", "PLY mesh"},
           {"4.xyz", "1\nneon\nNe 0 0 0\n", "XYZ file"},
           {"5.xlsx", "PK\x03\x04", "workbook"}}) {
    write_file(fmt::format("{0}.d/a/{0}", name), bytes);
    check_load_fails(fmt::format("{{type: files, path: {}.d}}", name),
                     {name, format, "not supported"});
    check_load_fails(fmt::format("{{type: table, path: {0}.d/a/{0}}}", name), {name, format});
  }
}

BOOST_AUTO_TEST_CASE(xyz_point_table_is_read) {
  write_file("data/a/1.xyz", "0.5 1 2\n3 4 5\n");
  check_near(load("{type: files, path: data}").get_measure(0).coordinates, {0.5, 1, 2, 3, 4, 5});
}

BOOST_AUTO_TEST_CASE(obj_reader_returns_only_vertices) {
  write_file("m.obj",
             "o part\nv 0 0 1\nvn 9 9 9\nv 2 0 0 0.1 0.1 0.1\nv 0 3 0\nf 1//1 2//1 3//1\n");
  check_near(load("{type: files, path: m.obj}").get_measure(0).coordinates,
             {0, 0, 1, 2, 0, 0, 0, 3, 0});
}

BOOST_AUTO_TEST_CASE(perseus_reader_takes_shape_from_header) {
  write_file("data/a/1.txt", "2\n3\n2\n10\n11\n12\n20\n21\n22\n");
  for (const char* config : {"{type: files, path: data}", "{type: files, path: data, kind: image}"})
    BOOST_CHECK(load(config).items.at(0).get<Image>("image") ==
                (Image{{2, 3}, {10, 11, 12, 20, 21, 22}}));
}

BOOST_AUTO_TEST_CASE(truncated_or_periodic_perseus_file_is_an_error) {
  write_file("data/a/1.txt", "2\n2\n2\n0.5\n1.5\n2.5\n");
  check_load_fails("{type: files, path: data, kind: image}",
                   {"header declares 4 values, but 3 follow"});
  write_file("data/a/1.txt", "2\n-2\n2\n1\n2\n3\n4\n");
  check_load_fails("{type: files, path: data, kind: image}", {"periodic"});
}

BOOST_AUTO_TEST_CASE(row_count_in_first_row_requires_header_option) {
  std::string text = "9 2\n";
  for (int row = 0; row < 9; ++row) text += fmt::format("{}.5 1\n", row % 4);
  write_file("data/a/1.txt", text);
  check_load_fails("{type: files, path: data}", {"1.txt", "`header: true`"});
  BOOST_TEST(load("{type: files, path: data, header: true}").get_measure(0).size() == 9U);
}

BOOST_AUTO_TEST_CASE(kind_graph_reads_adjacency_matrix) {
  write_file("data/a/1.csv", "0,1,0\n1,0,1\n0,1,0\n");
  const LoadedDataset loaded = load("{type: files, path: data, kind: graph}");
  BOOST_CHECK(loaded.items.at(0).get<Graph>("graph") == Graph(3, {{0, 1}, {1, 2}}));
  write_file("data/a/1.csv", "0,0.5\n0.5,0\n");
  check_load_fails("{type: files, path: data, kind: graph}", {"row 2, column 1 is 0.5"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
