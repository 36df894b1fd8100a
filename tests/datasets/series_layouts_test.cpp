#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

struct SeriesFixture : DatasetFixture {
  [[nodiscard]] LoadedDataset load_series(const std::string& name, const std::string& text,
                                          const std::string& options = "") const {
    write_file(name, text);
    return load("{type: ts, mass: count, path: " + name + ", " + options + "}");
  }
  void check_rejected(const std::string& name, const std::string& text,
                      std::string_view expected_message) const {
    check_throws_input_error([&] { std::ignore = load_series(name, text); },
                             {name, expected_message});
  }
};

// Returns a .ts file with the values 10, missing and 50 at `times`.
std::string make_timestamped_series(const std::array<const char*, 3>& times) {
  return fmt::format("@timeStamps true\n@data\n({},10),({},?),({},50)\n", times[0], times[1],
                     times[2]);
}

BOOST_FIXTURE_TEST_SUITE(series_layouts, SeriesFixture)

BOOST_AUTO_TEST_CASE(ts_interpolates_by_timestamp) {
  for (const auto& times : std::vector<std::array<const char*, 3>>{
           {"-1", "-0.5", "1"},
           {"1700000000000000001", "1700000000000000002", "1700000000000000005"},
           {"2024-02-27", "2024-02-28", "2024-03-02"},
           {"2023/12/31 23:59", "2024/01/01 00:00", "2024/01/01 00:03"},
           {"2024-05-01T10:00:00.25Z", "2024-05-01T10:00:00.50Z", "2024-05-01T10:00:01.25Z"},
           {"2024-10-27 02:30:00+02:00", "2024-10-27 02:00:00+01:00", "2024-10-27 03:30:00+01:00"},
           {"09:00:00", "09:15:00", "10:00:00"}}) {
    BOOST_TEST_CONTEXT(times[0]) {
      check_near(load_series("a.ts", make_timestamped_series(times)).get_measure(0).coordinates,
                 {10, 20, 50});
    }
  }
}

BOOST_AUTO_TEST_CASE(equal_timestamps_interpolate_by_index) {
  BOOST_TEST(
      load_series("a.ts", make_timestamped_series({"5", "5", "5"})).get_measure(0).coordinates[1] ==
      30);
}

BOOST_AUTO_TEST_CASE(ambiguous_dates_cannot_be_interpolated) {
  check_rejected("a.ts", make_timestamped_series({"01/02/2024", "02/02/2024", "05/02/2024"}),
                 ":3: cannot interpolate by the timestamp '01/02/2024'");
}

BOOST_AUTO_TEST_CASE(format_1_model_interpolates_by_index) {
  write_file("a.ts", make_timestamped_series({"0", "1", "4"}));
  const LoadedDataset data(make_dataset(parse_dataset_config("{type: ts, path: a.ts}"),
                                        {.data_dir = get_path(), .uses_format_1_rules = true}));
  BOOST_TEST(data.get_measure(0).coordinates[1] == 30);
}

BOOST_AUTO_TEST_CASE(imputed_value_count_excludes_padding) {
  const std::string text = "@data\n1,?,3,?:1,NaN,?,?\n1,2:3,4\n";
  check_contains(load_series("a.ts", text).dataset.notes.at(0),
                 {"a.ts: imputed 3 missing values in 1 of 2 series"});
  check_contains(load_series("a.tsv", "a\t1\t\t3\n").dataset.notes.at(0), {"imputed 1 missing"});
  BOOST_TEST(load_series("a.tsv", "a\t1\t3\tNaN\n").dataset.notes.empty());
}

BOOST_AUTO_TEST_CASE(ts_reads_multi_instance_arff_as_clouds) {
  const LoadedDataset data =
      load_series("a.arff",
                  "@attribute molecule {m1,m2}\n@attribute shapes relational\n@attribute u real\n"
                  "@attribute v real\n@end shapes\n@attribute active {no,yes}\n@data\n"
                  "m1,'7,8',yes\nm2,\"1,0\\n2,9\\n4,6\",no\n");
  BOOST_CHECK(data.dataset.channels == (Channels{{"points", Kind::cloud, {"u", "v"}}}));
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "m1 m2");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "yes no");
  BOOST_CHECK(data.get_measure(1) == counting_measure(2, {1, 0, 2, 9, 4, 6}));
}

BOOST_AUTO_TEST_CASE(ts_skips_csv_header_row) {
  for (const std::string header : {"label,0,1\n", "Class,t1,t2\n"}) {
    const LoadedDataset data = load_series("a.csv", header + "\"a b\",5,6\n,,\n");
    BOOST_TEST(data.join_field(&ItemMetadata::label) == "a b");
    BOOST_TEST(data.get_measure(0).coordinates == (DoubleVector{5, 6}));
  }
}

BOOST_AUTO_TEST_CASE(ts_reports_unsupported_layouts) {
  check_rejected("a.tsf", "@attribute name string\n@data\nT1:4,5\n", ".tsf format");
  check_rejected("a.txt", "@data\n1,2\n", "rename the file");
  check_rejected("a.ts", "@data\n1,2,3,4,5,6,7,8:1\n", "different lengths are not supported");
  check_rejected("a.csv", "t1,t2,label\n1,2,0\n", "header or title is not supported");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
