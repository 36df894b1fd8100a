#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/hdf5/group.hpp>

#include "dataset_fixture.hpp"
#include "sample_files.hpp"

#include <cfloat>

namespace ballast::testing {
namespace {

DoubleVector convert_bars(DoubleVector bars, const std::string& rule = "auto") {
  return split_diagrams(counting_measure(2, std::move(bars)), false, InfiniteDeath::parse(rule))
      .at(default_diagram_name)
      .coordinates;
}

BOOST_AUTO_TEST_SUITE(diagram_sentinels)

BOOST_AUTO_TEST_CASE(infinite_death_converts_known_sentinels) {
  for (const double sentinel :
       {DBL_MAX, 1e308, double{FLT_MAX}, 3.4e38, 0x1p31 - 1, 0x1p63, -0x1p63, -1.0, -9999.0}) {
    BOOST_TEST(convert_bars({3, 5, 4, sentinel, 0, 0}) == (DoubleVector{3, 5, 4, infinity}));
  }
}

BOOST_AUTO_TEST_CASE(infinite_death_keeps_ordinary_values_finite) {
  BOOST_TEST(convert_bars({-4, -1, 0, 2}) == (DoubleVector{-4, -1, 0, 2}));
  BOOST_TEST(convert_bars({0, 9999, 10, 5000}) == (DoubleVector{0, 9999, 10, 5000}));
  BOOST_TEST(convert_bars({0, 1e20, 1e19, 2e19}) == (DoubleVector{0, 1e20, 1e19, 2e19}));
}

BOOST_AUTO_TEST_CASE(infinite_death_rejects_ambiguous_values) {
  check_throws_input_error([] { convert_bars({5, 3, 6, -1}); },
                           {"point 2", "`infinite_death: -1`"});
  check_throws_input_error([] { convert_bars({-3, 0, 6, -1}); },
                           {"point 2", "`infinite_death: none`"});
  check_throws_input_error([] { convert_bars({0, 9999, 1, 2}); },
                           {"point 1", "`infinite_death: 9999`"});
  check_throws_input_error([] { convert_bars({0, 1e10, 1, 2}); }, {"point 1", "sentinel"});
}

BOOST_AUTO_TEST_CASE(infinite_death_option_resolves_ambiguity) {
  BOOST_TEST(convert_bars({5, 3, 6, -1}, "-1") == (DoubleVector{3, 5, 6, infinity}));
  BOOST_TEST(convert_bars({5, 3, 6, -1}, "none") == (DoubleVector{-1, 6, 3, 5}));
}

BOOST_AUTO_TEST_CASE(diagram_conversion_reports_unsupported_values) {
  check_throws_input_error([] { convert_bars({-infinity, 1}); }, {"birth is -inf"});
  check_throws_input_error([] { convert_bars({-DBL_MAX, 1}); }, {"birth is -inf"});
  check_throws_input_error([] { convert_bars({1, -DBL_MAX}); }, {"death is -inf", "superlevel"});
  check_throws_input_error([] { convert_bars({1, not_a_number}); }, {"death is NaN", "write inf"});
}

BOOST_FIXTURE_TEST_CASE(infinite_death_applies_to_every_format, DatasetFixture) {
  for (const double sentinel : {DBL_MAX, -1.0}) {
    const DoubleVector bars{1, 2.25, 4, sentinel};
    write_file("a.pers", fmt::format("1 2.25\n4 {}\n", sentinel));
    write_file("set/a/a.csv", fmt::format("birth,death\n1,2.25\n4,{}\n", sentinel));
    write_file("table.csv", fmt::format("id,birth,death\na,1,2.25\na,4,{}\n", sentinel));
    write_file("a.npy", make_npy_file("2, 2", to_bytes(bars)));
    write_archive(get_path() / "a.npz", {{"H1.npy", read_file(get_path() / "a.npy")}});
    hdf5::Group::write_file(get_path() / "a.h5", [&](const hdf5::Group& root) {
      root.write("points", {bars, 2});
      root.write("offsets", {Int64Vector{0, 2}});
    });
    for (const std::string source :
         {"files, path: a.pers", "files, path: set", "table, path: table.csv", "files, path: a.npy",
          "files, path: a.npz", "hdf5, path: a.h5"}) {
      BOOST_TEST_CONTEXT(source << ", sentinel " << sentinel) {
        BOOST_TEST(
            load("{unit: squared_radius, type: " + source + "}").get_measure(0).coordinates ==
            (DoubleVector{1, 1.5, 2, infinity}));
      }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(format_1_model_reads_sentinels_as_numbers, DatasetFixture) {
  write_file("a.pers", "2 -1\n");
  const LoadedDataset data(make_dataset(parse_dataset_config("{type: files, path: a.pers}"),
                                        {.data_dir = get_path(), .uses_format_1_rules = true}));
  BOOST_TEST(data.get_measure(0).coordinates == (DoubleVector{-1, 2}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
