#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

std::string encode_latin1_as_utf16(std::string_view text) {
  std::string bytes = "\xFF\xFE";
  for (const char c : text) bytes += {c, '\0'};
  return bytes;
}

const std::string latin1_table = "id,label,x\n1,sain,0.5\n2,bless\xE9,1.5\n";

BOOST_FIXTURE_TEST_SUITE(text_encoding, DatasetFixture)

BOOST_AUTO_TEST_CASE(encoding_option_decodes_table) {
  write_file("a.csv", latin1_table);
  write_file("b.csv", encode_latin1_as_utf16(latin1_table));
  for (const char* config : {"{type: table, path: a.csv, encoding: cp1252}",
                             "{type: table, path: b.csv, encoding: utf-16}"})
    BOOST_TEST(load(config).join_field(&ItemMetadata::label) == "sain blessé");
}

BOOST_AUTO_TEST_CASE(decoding_handles_multibyte_characters_across_blocks) {
  std::string text = "id,label,x\n";
  for (int row = 0; row < 40'000; ++row) text += "1,\x93\xFA,0.5\n";
  write_file("a.csv", text);
  const LoadedDataset loaded = load("{type: table, path: a.csv, encoding: shift_jis}");
  BOOST_TEST(loaded.join_field(&ItemMetadata::label) == "日");
  BOOST_TEST(loaded.get_measure(0).size() == 40'000U);
}

BOOST_AUTO_TEST_CASE(invalid_utf8_error_reports_file_line_and_option) {
  const std::string config = "{type: table, path: a.csv}";
  write_file("a.csv", latin1_table);
  check_load_fails(config, {"a.csv:3:", "`encoding`"});
  check_load_fails("{type: table, path: a.csv, where: {label: sain}}", {"a.csv:3:", "`encoding`"});
  write_file("a.csv", "title\nid,label,\xB5m\n1,a,0.5\n");
  check_load_fails(config, {"a.csv:2:", "`encoding`"});
  write_file("a.csv", encode_latin1_as_utf16(latin1_table));
  check_load_fails(config, {"a.csv:1:", "`encoding`"});
  write_file("a.ts", "@classLabel true \xE9\n@data\n1,2:\xE9\n");
  check_load_fails("{type: ts, path: a.ts}", {"a.ts:3:", "`encoding`"});
  BOOST_TEST(load("{type: ts, path: a.ts, encoding: latin1}").join_field(&ItemMetadata::label) ==
             "é");
}

BOOST_AUTO_TEST_CASE(invalid_utf8_in_unused_column_is_not_stored) {
  write_file("a.csv", "id,label,x,r\xE9gion\n1,a,0.5,Gen\xE8ve\n");
  const Dataset dataset = load("{type: table, path: a.csv}").dataset;
  BOOST_TEST(dataset.input_schema.get_strings("columns") == (StringVector{"id", "label", "x", ""}));
  check_contains(dataset.notes.at(0), {"r\uFFFDgion"});
}

BOOST_AUTO_TEST_CASE(invalid_utf8_directory_name_is_an_error) {
  write_file("data/bless\xE9/1.csv", "0.5,1.5\n");
  check_load_fails("{type: files, path: data}", {"bless\uFFFD", "rename the file or directory"});
}

BOOST_AUTO_TEST_CASE(list_encoding_option_applies_only_to_file_list) {
  write_file("1.csv", "x\n0.5\n");
  write_file("list.txt", encode_latin1_as_utf16("file\tlabel\n1.csv\t\xE9\n"));
  const LoadedDataset loaded = load("{type: files, path: list.txt, list_encoding: utf-16}");
  BOOST_TEST(loaded.join_field(&ItemMetadata::label) == "é");
}

BOOST_AUTO_TEST_CASE(unknown_encoding_is_an_error) {
  write_file("a.csv", latin1_table);
  check_load_fails("{type: table, path: a.csv, encoding: utf-9}", {"'utf-9' is unknown"});
}

BOOST_AUTO_TEST_CASE(unknown_encoding_error_locates_the_option_in_every_reader) {
  write_file("set/A_TRAIN.tsv", "1\t0.5\t2\n");
  for (const char* type : {"ts", "files"}) {
    check_load_fails(fmt::format("{{type: {}, path: set, encoding: utf-9}}", type),
                     {"test.yaml:1", "'utf-9' is unknown"});
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
