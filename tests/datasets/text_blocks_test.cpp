#include "dataset_fixture.hpp"

#include <algorithm>

namespace ballast::testing {
namespace {

struct ScannedDatasetFixture : DatasetFixture {
  [[nodiscard]] Dataset open_scanned(const std::string& yaml, size_t part_count) const {
    const ConfigNode config = parse_dataset_config(yaml);
    DataContext context{.data_dir = get_path()};
    StringVector scans(part_count);
    for (size_t part = 0; part < part_count; ++part)
      scans[part] = scan_dataset_part(config, context, part, part_count);
    context.part_scans = scans;
    return make_dataset(config, context);
  }

  // Loads all items together, and every seventh one alone.
  void check_equals_sequential(const std::string& yaml, size_t part_count) const {
    const LoadedDataset expected = load(yaml);
    const LoadedDataset actual(open_scanned(yaml, part_count));
    BOOST_CHECK(actual.items == expected.items);
    BOOST_CHECK(actual.dataset.notes == expected.dataset.notes);
    BOOST_TEST(actual.join_field(&ItemMetadata::id) == expected.join_field(&ItemMetadata::id));
    BOOST_TEST(actual.join_field(&ItemMetadata::label) ==
               expected.join_field(&ItemMetadata::label));
    for (size_t i = 0; i < expected.items.size(); i += 7) {
      BOOST_TEST(actual.dataset.items.at(i).cost == expected.dataset.items[i].cost);
      BOOST_CHECK(actual.dataset.make_loader({&i, 1})(i) == expected.items[i]);
    }
  }

  // Overwrites the first half of `name` with bytes that no reader accepts.
  void corrupt_first_half(const std::string& name) const {
    std::string bytes = read_file(get_path() / name);
    std::fill_n(bytes.begin(), bytes.size() / 2, '\0');
    write_file(name, bytes);
  }

  // Returns 40 items of 600 rows. The integer `x` has one first value in every four items, as a
  // subject id would.
  static std::string make_table(std::string_view line_end) {
    std::string csv = fmt::format("id,x,y,label,site{}", line_end);
    for (size_t row = 0; row < 24'000; ++row) {
      const size_t item = row / 600;
      csv += fmt::format("i{},{},{}.5,c{},s{}{}", item, item / 4 + row % 600 / 500, row,
                         item / 4 % 2, row % 3, line_end);
      if (row % 5000 == 0) csv += fmt::format("{0}# comment{0}", line_end);
    }
    return csv;
  }

  // Writes 50 paths of 1200 vertices, with one attribute for each vertex and edge.
  void write_graphs() const {
    std::map<std::string, std::string> files;
    for (size_t id = 1; id <= 60'000; ++id) {
      files["graph_indicator"] += fmt::format("{:4}\n", (id - 1) / 1200 + 1);
      files["node_attributes"] += fmt::format("{}\n", id);
      if (id % 1200 == 0) continue;
      files["A"] += fmt::format("{}, {}\n", id, id + 1);
      files["edge_attributes"] += fmt::format("{}.5\n", id);
    }
    for (const auto& [suffix, text] : files) write_file("G/G_" + suffix + ".txt", text);
  }

  const std::string table_config = "{type: table, path: a.csv, ignore: [site]}";
  const std::string graph_config = "{type: tu, path: G}";
};

BOOST_FIXTURE_TEST_SUITE(text_blocks, ScannedDatasetFixture)

BOOST_AUTO_TEST_CASE(scanned_table_equals_sequential_table) {
  write_file("a.csv", make_table("\n") + "i0,1,2,c0,s0");
  check_equals_sequential(table_config, 3);
  write_file("a.csv", "\xEF\xBB\xBF" + make_table("\r\n"));
  check_equals_sequential("{type: table, path: a.csv, where: {site: [s0, s2]}}", 20);
}

BOOST_AUTO_TEST_CASE(scanned_table_reads_only_blocks_of_requested_items) {
  write_file("a.csv", make_table("\n"));
  const Item expected = load(table_config).items.back();
  const Dataset dataset = open_scanned(table_config, 2);
  corrupt_first_half("a.csv");
  BOOST_CHECK(dataset.make_loader(std::vector<size_t>{39})(39) == expected);
}

BOOST_AUTO_TEST_CASE(table_with_quoted_line_break_is_read_sequentially) {
  write_file("a.csv", make_table("\n") + "i40,1,2,c0,\"s\ni41,1,2,c0,s\"\n");
  check_equals_sequential(table_config, 4);
}

BOOST_AUTO_TEST_CASE(scanned_table_reports_line_numbers) {
  // The header, 24,000 rows, and five comments after blank lines precede the last row.
  write_file("a.csv", make_table("\r\n") + "i0,1,2,c1,s0\n");
  check_throws_input_error([&] { std::ignore = open_scanned(table_config, 3); },
                           {"a.csv:24012:", "in an earlier row"});
  write_file("a.csv", make_table("\n") + "i39,1,bad,c1,s0\n");
  check_throws_input_error([&] { std::ignore = LoadedDataset(open_scanned(table_config, 3)); },
                           {"a.csv:24012:", "'bad'"});
}

BOOST_AUTO_TEST_CASE(scanned_graphs_equal_sequential_graphs) {
  write_graphs();
  check_equals_sequential(graph_config, 3);
}

BOOST_AUTO_TEST_CASE(scanned_graphs_read_only_blocks_of_requested_items) {
  write_graphs();
  const Item expected = load(graph_config).items.back();
  const Dataset dataset = open_scanned(graph_config, 2);
  for (const char* name : {"G/G_A.txt", "G/G_node_attributes.txt", "G/G_edge_attributes.txt"})
    corrupt_first_half(name);
  BOOST_CHECK(dataset.make_loader(std::vector<size_t>{49})(49) == expected);
}

BOOST_AUTO_TEST_CASE(scanned_graphs_detect_truncated_edge_list) {
  write_graphs();
  const std::string edges = read_file(get_path() / "G/G_A.txt");
  write_file("G/G_A.txt", edges.substr(0, edges.find('\n', edges.size() / 2)));
  check_throws_input_error([&] { std::ignore = LoadedDataset(open_scanned(graph_config, 3)); },
                           {"G_A.txt", "truncated"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
