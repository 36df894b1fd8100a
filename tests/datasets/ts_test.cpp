#include "dataset_fixture.hpp"
#include "sample_files.hpp"

namespace ballast::testing {
namespace {

struct SeriesFilesFixture : DatasetFixture {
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

BOOST_FIXTURE_TEST_SUITE(ts, SeriesFilesFixture)

BOOST_AUTO_TEST_CASE(ts_reads_split_from_file_names) {
  write_file("S/S_TEST.ts", "@classLabel true a b\n@data\n5,6,7:b\n");
  write_file("S/S_TRAIN.ts", "@classLabel true a b\n@data\n1,2:a\n3,4:b\n");
  write_file("S/S_eq_TRAIN.ts", "a variant");
  write_file("S/S_TRAIN.arff", "another format");
  const LoadedDataset data = load("{type: ts, path: S}");
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "train_1 train_2 test_1");
  BOOST_CHECK(data.dataset.items[1].split == SplitAssignment::train &&
              data.dataset.items[2].split == SplitAssignment::test);
  BOOST_CHECK(data.dataset.channels[0] == (Channel{"series", Kind::series, {"dim1"}}));
  BOOST_CHECK(data.get_measure(1) == (Measure{1, {3, 4}, {0.5, 0.5}}));
  BOOST_CHECK(data.dataset.make_loader(std::vector<size_t>{2})(2) == data.items[2]);
  write_archive(get_path() / "new.ts.zip", {{"new.ts", "@classLabel false\n@data\n5,6,7\n"}});
  BOOST_CHECK(load_for_prediction("{type: ts, path: S}", "new.ts").items.at(0) == data.items[2]);
  write_file("S/S_TEST.ts", "@classLabel true a b\n@data\n5:6:b\n");
  check_load_fails("{type: ts, path: S}", {"S_TEST.ts:3: 2 dimensions"});
  write_file("S/T_TRAIN.ts", "");
  check_load_fails("{type: ts, path: S}", {"contains several datasets"});
}

BOOST_AUTO_TEST_CASE(ts_reads_same_multivariate_series_from_every_syntax) {
  for (const auto& [name, text] : ArchiveMembers{
           {"a.ts",
            "#caf\xE9\r\n@PROBLEMNAME a\r\n@problemName b\r\n@ClassLabel TRUE Up down\r\n"
            "@DATA\r\n-.5, 2 : 3,4e0 : up\r\n"},
           {"a.ts",
            "@timeStamps true\n@classLabel true Up\n@data\n"
            "(2007-01-01 00:00,-.5),(2007-01-01 00:01,2):(2007-01-01 00:00,3),(2007-01-01 "
            "00:01,4):Up\n"},
           {"a.arff",
            "% a\n@relation a\n@attribute 'the series' relational\n@attribute t1 numeric\n"
            "@attribute t2 REAL\n@end 'the series'\n@attribute class {'a, b', Up}\n@data\n"
            "'-.5,2\\n3,4','Up'\n"}}) {
    BOOST_TEST_CONTEXT(text) {
      const LoadedDataset data = load_series(name, text);
      BOOST_CHECK(data.get_measure(0) == counting_measure(2, {-0.5, 3, 2, 4}));
      BOOST_TEST(data.join_field(&ItemMetadata::label) == "Up");
    }
  }
}

BOOST_AUTO_TEST_CASE(ts_reads_regression_target_from_every_syntax) {
  for (const auto& [name, text] : ArchiveMembers{
           {"a.ts", "@targetLabel true\n@data\n1,2:0.250\n"},
           {"a.arff",
            "@attribute a numeric\n@attribute b numeric\n@attribute y numeric\n@data\n1,2,.25\n"},
           {"a.tsv", "0.25\t1\t2\tNaN\n"},
           {"a.txt", "  2.5e-01  1.0  2.0\n"}}) {
    const LoadedDataset data = load_series(name, text);
    BOOST_CHECK_MESSAGE(data.get_measure(0) == counting_measure(1, {1, 2}) &&
                            data.join_field(&ItemMetadata::label) == "0.25",
                        text);
  }
}

BOOST_AUTO_TEST_CASE(ts_applies_missing_option) {
  const std::string text = "@data\n?,1,?,NaN,4,?,?:0,0,0,0,0,0,?\n";
  BOOST_TEST(load_series("a.ts", text).get_measure(0).coordinates ==
             (DoubleVector{1, 0, 1, 0, 2, 0, 3, 0, 4, 0, 4, 0}));
  BOOST_TEST(load_series("a.ts", text, "missing: drop").get_measure(0).coordinates ==
             (DoubleVector{1, 0, 4, 0}));
  check_throws_input_error([&] { std::ignore = load_series("a.ts", text, "missing: refuse"); },
                           {"a.ts:2: a value is missing"});
  BOOST_TEST(load_series("a.tsv", "\"a\"\t\"1\"\t\t#N/A\t4\t\n").get_measure(0).coordinates ==
             (DoubleVector{1, 2, 3, 4}));
  check_rejected("a.ts", "@data\n?,?:1,2\n", ":2: dimension 1 has no value");
}

BOOST_AUTO_TEST_CASE(ts_rejects_inconsistent_series_with_line_number) {
  const std::string header = "@seriesLength 2\n@classLabel true a b\n@data\n1,2:3,4:a\n";
  check_rejected("a.ts", header + "1,2:3,", ":5: this series has 1 dimensions");
  check_rejected("a.ts", header + "1,", ":5: expected a series and its label");
  check_rejected("a.ts", header + "1,2:3:b\n", ":5: dimension 2 has 1 values");
  check_rejected("a.ts", header + "1,2:3,x:b\n", ":5: expected a finite number, found 'x'");
  check_rejected("a.ts", header + "1,2:3,4:c\n", ":5: the label 'c' is not among the classes");
  check_rejected("a.ts", "@classLabel true {a b}\n@data\n1:a\n",
                 ":3: the label 'a' is not among the classes");
  check_rejected("a.ts", "@univariate true\n", ":1: the file ends before @data");
  check_rejected("a.ts", "@data\n", "before its first series");
  check_rejected("a.ts", "@timestamps true\n@data\n(2,1),(1,1)\n",
                 ":3: the timestamps are not in order");
  check_rejected("a.ts", "@timestamps true\n@data\n(1,1):(2,1)\n",
                 ":3: the dimensions have different timestamps");
  check_rejected("a.arff", "@attribute y {a}\n@attribute x numeric\n@data\n",
                 ":1: only the last attribute");
  check_rejected("a.arff", "@attribute x numeric\n@attribute y {a}\n@data\n1,2,a\n",
                 ":4: dimension 1 has 2 values");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(ts_datasets_match_published_sizes) {
  struct ExpectedSizes {
    std::string path;
    size_t series_count;
    size_t dimension;
    size_t first_length;
  };
  for (const ExpectedSizes& expected :
       std::vector<ExpectedSizes>{{"timeseries/Epilepsy", 275, 3, 206},
                                  {"timeseries/FingerMovements", 416, 28, 50},
                                  {"timeseries/JapaneseVowels", 640, 12, 20},
                                  {"timeseries/RacketSports", 303, 6, 30},
                                  {"timeseries/SelfRegulationSCP1", 561, 6, 896},
                                  {"timeseries/SelfRegulationSCP2", 380, 7, 1152},
                                  {"timeseries/StandWalkJump", 27, 4, 2500},
                                  {"formats/ts/Covid3Month_TEST.ts", 61, 1, 84},
                                  {"formats/ts/DodgerLoopGame_TRAIN.ts", 20, 1, 288},
                                  {"formats/ts/ItalyPowerDemand_TRAIN.ts", 67, 1, 24},
                                  {"formats/ts/UnequalMinimalChinatown_TRAIN.ts", 20, 1, 21},
                                  {"formats/ts/UnitTestTimeStamps_TRAIN.ts", 4, 1, 4},
                                  {"formats/ts/UnitTest_TEST.ts", 22, 1, 24}}) {
    BOOST_TEST_CONTEXT(expected.path) {
      const LoadedDataset data = load_real_dataset("{type: ts, path: " + expected.path + "}");
      BOOST_TEST(data.items.size() == expected.series_count);
      BOOST_TEST(data.get_axes().size() == expected.dimension);
      BOOST_TEST(data.get_measure(0).size() == expected.first_length);
    }
  }
  const LoadedDataset regression_data =
      load_real_dataset("{type: ts, path: formats/ts/Covid3Month_TEST.ts}");
  BOOST_TEST(regression_data.dataset.items.back().label == "0.04326923076923077");
}

BOOST_AUTO_TEST_CASE(arff_and_ts_files_give_equal_series) {
  for (const auto& [arff, ts] : ArchiveMembers{
           {"formats/ts/ItalyPowerDemand_TRAIN.arff", "formats/ts/ItalyPowerDemand_TRAIN.ts"},
           {"formats/ts/RacketSports_TRAIN.arff",
            "timeseries/RacketSports/RacketSports_TRAIN.ts"}}) {
    const LoadedDataset arff_data = load_real_dataset("{type: ts, path: " + arff + "}");
    const LoadedDataset ts_data = load_real_dataset("{type: ts, path: " + ts + "}");
    BOOST_CHECK(arff_data.items == ts_data.items);
    BOOST_TEST(arff_data.join_field(&ItemMetadata::label) ==
               ts_data.join_field(&ItemMetadata::label));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
