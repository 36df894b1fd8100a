#include "dataset_fixture.hpp"

#include <fmt/core.h>

namespace ballast::testing {
namespace {

struct TableFixture : DatasetFixture {
  static std::string make_config(const std::string& options = "") {
    return "{type: table, path: t.csv, mass: count, " + options + "}";
  }
  [[nodiscard]] LoadedDataset load_table(std::string_view text,
                                         const std::string& options = "") const {
    write_file("t.csv", text);
    return load(make_config(options));
  }
  void check_rejected(std::string_view text, std::string_view expected_message,
                      const std::string& options = "") const {
    write_file("t.csv", text);
    check_load_fails(make_config(options), {"t.csv", expected_message});
  }
};

constexpr const char* clean_table = "id,label,x,y\na,1,1.5,2\na,1,-0.5,4\nb,0,5,6\n";

BOOST_FIXTURE_TEST_SUITE(table, TableFixture)

BOOST_AUTO_TEST_CASE(table_groups_rows_into_normalised_clouds) {
  write_file("t.csv", clean_table);
  const LoadedDataset data = load("{type: table, path: t.csv}");
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "a b");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "1 0");
  BOOST_TEST(data.get_axes() == (StringVector{"x", "y"}));
  BOOST_CHECK(data.get_measure(0) == (Measure{2, {1.5, 2, -0.5, 4}, {0.5, 0.5}}));
  BOOST_CHECK(data.dataset.make_loader(std::vector<size_t>{1})(1) == data.items[1]);
}

BOOST_AUTO_TEST_CASE(table_accepts_common_csv_dialects) {
  const LoadedDataset expected = load_table(clean_table);
  for (const char* text : {
           "\xEF\xBB\xBFid,label,x,y\r\na,1,1.5,2\r\n\r\na,1,-.5,4\r\nb,0,5,6",
           "id,label,x,y\ra,1.,15e-1,+2\rb,0.0,5,6\ra,1.0,-0.5,4\r",
           "ID ;Label;x;y\na;1;1,5;2\na;1,0;-0,5;4\nb;0;5;6\n;;;\n",
           "sep=;\nid;label;x;y;\na;1;1.5;2;\na;1;-0.5;4;\nb;0;5;6;\n",
           "id\tlabel\tx\ty\na\t1\t1,5\t2\na\t\t-0,5\t4\nb\t0\t5\t6\n",
           "id, label, x, y\na, 1, 1.5, 2\na, 1, -0.5, 4\nb, 0, 5, 6\n",
           "  id label    x y\n   a     1  1.5 2\n   a     1 -0.5 4\n   b     0    5 6\n",
           ",id,label,x,y\n0,a,1,1.5,2\n1,a,1,-0.5,4\n2,b,0,5,6\n",
           ",Unnamed: 0,id,label,x,y\n0,0,a,1,1.5,2\n1,1,a,1,-0.5,4\n2,2,b,0,5,6\n",
           ("\"\",\"id\",\"label\",\"x\",\"y\"\n\"1\",\"a\",1,1.5,2\n\"2\",\"a\",1,-0.5,4\n"
            "\"3\",\"b\",0,\"5\",6\n"),
           ("\"id\" \"label\" \"x\" \"y\"\n\"1\" \"a\" 1 1.5 2\n\"2\" \"a\" 1 -0.5 4\n"
            "\"3\" \"b\" 0 5 6\n"),
           "Bags of 2024,,,\nRows,3,,\n,,,\nid,label,x,y\na,1,1.5,2\na,1,-0.5,4\nb,0,5,6\n",
           "# by hand\nid,label,x,y\na,1,1.5,2\n# more\na,1,-0.5,4\nb,0,5,6\n",
           "x,note,y,label,id\n1.5,\"so, \"\"so\"\"\",2,1,a\n-0.5,\"two\nlines\",4,1,a\n5,,6,0,b\n",
       }) {
    BOOST_TEST_CONTEXT(text) {
      const LoadedDataset data = load_table(text);
      BOOST_CHECK(data.items == expected.items);
      BOOST_CHECK(data.dataset.channels == expected.dataset.channels);
      BOOST_TEST(data.join_field(&ItemMetadata::id) == "a b");
      BOOST_TEST(data.join_field(&ItemMetadata::label) == "1 0");
    }
  }
}

BOOST_AUTO_TEST_CASE(table_handles_crlf_across_block_boundary) {
  std::string text = "id,label,x\r\n";
  for (int row = 0; row < 80000; ++row) text += "a,1,2\r\n";
  BOOST_TEST(load_table(text).get_measure(0).size() == 80000);
  check_rejected(text + "a,1,two\r\n", "t.csv:80002:");
}

BOOST_AUTO_TEST_CASE(table_without_header_selects_columns_by_position) {
  const char* const text = "a,7_1+1,1.5,2,1.\na,7_1+2,-0.5,4,1.\nb,j9,5,6,0.\n";
  const LoadedDataset data = load_table(text, "id: 1, label: -1");
  BOOST_CHECK(data.items == load_table(clean_table).items);
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "1 0");
  check_rejected(text, "no header, so specify a position from 1 to 5");
}

BOOST_AUTO_TEST_CASE(table_options_select_columns_and_rows) {
  const char* const text =
      "bag,y,w,u,v,tube,group,split\na,p,2,1,7,4,s,TRAIN\na,p,3,2,7,4.0,s,TRAIN\n"
      "a,p,9,9,7,5,s,TRAIN\nb,NA,1,3,7,4,t,test\n";
  const std::string role_options = "id: bag, label: y, weight: w, where: {tube: 4}, ";
  const LoadedDataset data = load_table(text, role_options);
  BOOST_CHECK(data.get_measure(0) == (Measure{2, {1, 7, 2, 7}, {2, 3}}));
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "p ");
  BOOST_TEST(data.join_field(&ItemMetadata::group) == "s t");
  BOOST_CHECK(data.dataset.items[0].split == SplitAssignment::train &&
              data.dataset.items[1].split == SplitAssignment::test);
  BOOST_TEST(load_table(text, role_options + "columns: [V, u]").get_measure(1).coordinates ==
             (DoubleVector{7, 3}));
  BOOST_TEST(load_table(text, role_options + "ignore: u").get_axes() == StringVector{"v"});
  BOOST_TEST(load_table(text, "id: bag, label: group").join_field(&ItemMetadata::group) == " ");
  check_rejected(text, "did you mean 'tube'", "id: bag, label: tub");
  check_rejected(text, "no row that matches `where`", "id: bag, where: {tube: 6}");
}

BOOST_AUTO_TEST_CASE(table_reads_birth_and_death_columns_as_diagrams) {
  const LoadedDataset data = load_table(
      "id,dim,birth,death\na,0,0,inf\na,1,1,4\na,1,1,4\nb,0,0,9\n", "unit: squared_radius");
  BOOST_CHECK(data.dataset.channels ==
              (Channels{make_homology_channel(0, "radius"), make_homology_channel(1, "radius")}));
  BOOST_CHECK(data.items[0].get("H1") == (Measure{2, {1, 2}, {2}}));
  BOOST_CHECK(data.items[1].get("H1") == Measure{2});
  write_file("new.csv", "id,dim,birth,death\nb,0,0,9\n");
  BOOST_CHECK(load_for_prediction(make_config("unit: squared_radius"), "new.csv").items.at(0) ==
              data.items[1]);
  check_rejected("id,dim,birth,death\na,0.5,0,1\n", ":2: expected a dimension");
}

BOOST_AUTO_TEST_CASE(table_rejects_invalid_input_with_line_number) {
  const std::string header = "id,label,x,y\n";
  check_rejected(header + "a,1,1,2\na,1,nan,2\n", ":3: column x: expected a number, found 'nan'");
  check_rejected(header + "a,1,oops,2\na,1,1,2\n", ":2: column x: expected a number, found 'oops'");
  check_rejected(header + "a,1,1,inf\n", ":2: column y: expected a finite number");
  check_rejected(header + "a,1,1,\nb,1,1,2\n",
                 ":2: column y: expected a number, found an empty value");
  check_rejected(header + "a,1,1,12%\nb,1,1,3%\n", "`ignore: [y]`");
  check_rejected(header + "a,1,1,\"1,234.5\"\n", "found '1,234.5'");
  check_rejected(header + "a,1,1,2\na,1,1,2\na,1,1", ":4: this row has 3 cells");
  check_rejected(header + "a,1,1,2\na,1,1,2\na,1,1,2,5\n", ":4: this row has 5 cells");
  check_rejected(header + "a,1,1,2\na,2,1,2\n", ":3: column label: item 'a' has '2' here, but '1'");
  check_rejected(header + "a,1,1,2\n,1,1,2\n", ":3: this row has no id");
  check_rejected(header + "a,1,1,2\nTotal,,1,2\n", ":3: 'Total' looks like a row of totals");
  check_rejected(header + "a,1,1,2\n\"b,1,1,2\n", ":3: unterminated quoted cell");
  check_rejected(header + "a,1,1,-2\n", ":2: column y: expected a finite non-negative weight",
                 "weight: y");
  check_rejected("id\tlabel\tx\na\t1\t1,234\n",
                 ":2: the comma in '1,234' may be a decimal mark or a thousands separator");
  check_rejected("id;label;x\na;1;0,5\na;1;1.234\n", ":3: column x");
  check_rejected("id,split,x\na,dev,1\n", ":2: column split: expected train or test");
  check_rejected("id,x,x\na,1,2\n", "two columns are named 'x'");
  check_rejected("a,1,oops\na,1,3\n", ":1: this row, which begins with 'a', may be a header",
                 "id: 1");
  check_rejected(header + "a,Sick,1,2\nb,sick,1,2\n",
                 "the labels 'Sick' and 'sick' differ only in spelling");
  check_rejected("id,group,x\na,P 1,1\nb,P1.,2\n", "the groups 'P 1' and 'P1.'");
  check_rejected(header, "has no rows");
  check_rejected("", "is empty");
  check_rejected(std::string("\xFF\xFEi\0d\0", 6), "`encoding`");
}

BOOST_AUTO_TEST_CASE(table_decimal_option_resolves_ambiguous_comma) {
  BOOST_TEST(load_table("id\tx\na\t1,234\n", "decimal: comma").get_measure(0).coordinates[0] ==
             1.234);
}

BOOST_AUTO_TEST_CASE(table_rejects_ungrouped_replicates) {
  const auto make_table = [](auto get_source_value) {
    std::string text = "id,label,source,x\n";
    for (int row = 0; row < 48; ++row) {
      text += fmt::format("{},{},{},0.5\n", row / 2, row / 8 % 2, get_source_value(row));
    }
    return text;
  };
  const std::string replicates = make_table([](int row) { return row / 8; });
  check_rejected(replicates, "column source looks like a subject");
  BOOST_TEST(load_table(replicates, "group: source").dataset.items[23].group == "5");
  BOOST_TEST(load_table(replicates, "id: source, ignore: id").items.size() == 6);
  BOOST_TEST(load_table(replicates, "group: ~, columns: x").items.size() == 24);
  // Not subjects: a recoded label, a batch that spans classes, and a coordinate.
  BOOST_CHECK_NO_THROW(
      std::ignore = load_table(make_table([](int row) { return row / 8 % 2; }), "columns: x"));
  BOOST_CHECK_NO_THROW(
      std::ignore = load_table(make_table([](int row) { return row / 2 % 5; }), "columns: x"));
  BOOST_CHECK_NO_THROW(std::ignore = load_table(make_table([](int row) { return (row + 1) / 8; })));
}

BOOST_AUTO_TEST_CASE(table_reads_long_runs_of_rows_with_same_id) {
  Random random(Seed(100));
  std::string text = "id,label,note,x,w,y\n";
  std::vector<Measure> expected(3, Measure{2});
  for (size_t row = 0, item = 0; row < 6000; ++row) {
    if (row % 100 == 0) item = row < 300 ? row / 100 : random.uniform_index(3);
    const double x = random.normal() * (row % 7 == 0 ? 1e-9 : 1);
    const double y = random.normal();
    if (row % 3 > 0) expected[item].add({x, y}, static_cast<double>(row % 3));
    if (row % 97 == 96) text += row % 2 == 0 ? "\n,,,,,\n" : "# 1,a,b,1,1,1\n";
    text += fmt::format("{},a,{},{},{}, {}{}\n", item, row % 89 == 0 ? "\"p,1,1,1\n0,a,q\"" : "n",
                        x, row % 3, y, row % 83 == 82 ? "," : "");
  }
  const LoadedDataset data = load_table(text, "weight: w");
  for (size_t item = 0; item < 3; ++item) BOOST_CHECK(data.get_measure(item) == expected[item]);
}

BOOST_AUTO_TEST_CASE(table_reports_errors_after_long_run_with_line_number) {
  std::string repeated_rows = "id,x,w\n";
  for (size_t row = 0; row < 70; ++row) repeated_rows += "a,1.5,1\n";
  check_rejected(repeated_rows + "a,1.5,-1\n", ":72: column w", "weight: w");
  check_rejected(repeated_rows + "a,1.5\na,1.5,1\n", ":72: this row has 2 cells");
  check_rejected(repeated_rows + "a,1.5x,1\n", ":72: column x");
}

BOOST_AUTO_TEST_CASE(replicates_are_detected_with_integer_targets) {
  std::string text = "id,source,label,x\n";
  for (int i = 0; i < 12; ++i) text += fmt::format("{},s{},{},0.5\n", i, i / 2, 30 + i / 2);
  write_file("ages.csv", text);
  const ConfigNode ages_config = parse_dataset_config("{type: table, path: ages.csv}");
  BOOST_TEST(make_dataset(ages_config, {.data_dir = get_path()}).items.size() == 12);
  check_throws_input_error(
      [&] { make_dataset(ages_config, {.data_dir = get_path(), .is_regression = true}); },
      {"source looks like a subject"});
}

BOOST_AUTO_TEST_CASE(replicates_are_detected_by_subject_column_name) {
  write_file("a.csv", "id,label,mouse,x\na,1,m1,1\nb,1,m1,2\nc,2,m2,3\nd,2,m3,4\n");
  check_load_fails("{type: table, path: a.csv}", {"column mouse looks like a subject"});
  write_file("a.csv", "id,label,mouse,x\na,1,m1,1\nb,2,m1,2\n");
  BOOST_TEST(load("{type: table, path: a.csv}").items.size() == 2U);
}

BOOST_AUTO_TEST_CASE(table_rejects_labels_that_differ_only_in_character_width) {
  check_rejected("id,label,x\na,ill,1\nb,\uff49\uff4c\uff4c,2\n", "differ only in spelling");
}

BOOST_AUTO_TEST_CASE(table_normalises_combining_accents) {
  write_file("a.csv", "id,label,group,x\na,l\u00e9sion,Zo\u00eb,1\nb,le\u0301sion,Zoe\u0308,2\n");
  const LoadedDataset data = load("{type: table, path: a.csv}");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "l\u00e9sion l\u00e9sion");
  BOOST_TEST(data.join_field(&ItemMetadata::group) == "Zo\u00eb Zo\u00eb");
  write_file("a.csv", "id,x\nZo\u00eb,1\nZoe\u0308,2\n");
  check_load_fails("{type: table, path: a.csv}", {"the ids", "differ only in spelling"});
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(table_reads_headerless_multi_instance_datasets) {
  const auto check_sizes = [](const std::string& config, size_t bag_count, size_t positive_count,
                              size_t feature_count) {
    const LoadedDataset data = load_real_dataset(config);
    BOOST_TEST(data.items.size() == bag_count);
    BOOST_TEST(std::ranges::count(data.dataset.items, "1", &ItemMetadata::label) == positive_count);
    BOOST_TEST(data.get_axes().size() == feature_count);
  };
  check_sizes("{type: table, path: bags/Musk1/clean1.data, id: 1, label: -1}", 92, 47, 166);
  check_sizes("{type: table, path: bags/Elephant/elephant.csv, id: 2, label: 1}", 200, 100, 230);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
