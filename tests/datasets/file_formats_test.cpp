#include <ballast/formats/fcs.hpp>

#include "dataset_fixture.hpp"
#include "sample_files.hpp"

namespace ballast::testing {
namespace {

using boost::test_tools::per_element;
using boost::test_tools::tolerance;

// Loads one file as the only item of a directory.
struct SingleFileFixture : DatasetFixture {
  [[nodiscard]] LoadedDataset load_file(const std::string& name, std::string_view bytes,
                                        const std::string& options = "") const {
    std::filesystem::remove_all(get_path() / "one");
    write_file("one/" + name, bytes);
    return load("{type: files, path: one, mass: count, " + options + "}");
  }
  void check_rejected(const std::string& name, std::string_view bytes,
                      std::string_view expected_message, const std::string& options = "") const {
    check_throws_input_error([&] { std::ignore = load_file(name, bytes, options); },
                             {name, expected_message});
  }
  [[nodiscard]] std::string make_archive(const std::string& name,
                                         const ArchiveMembers& members) const {
    write_archive(get_path() / name, members);
    return read_file(get_path() / name);
  }
};

BOOST_FIXTURE_TEST_SUITE(file_formats, SingleFileFixture)

BOOST_AUTO_TEST_CASE(files_reads_same_cloud_from_every_format) {
  const DoubleVector values{1.5, -2, 3, 4, 0.5, 6};
  const std::string csv = "x,y,z\n1.5,-2,3\n4,0.5,6\n";
  ArchiveMembers files{
      {"a.csv", csv},
      {"a.CSV", "1.5,-2,3\n4,0.5,6"},
      {"a.tsv", "1,5\t-2\t3\r\n4\t0,5\t6\r\n"},
      {"a.xyz", "# x y z\n1.5e0 -2  3\n4 .5 6\n"},
      {"a.txt", "Scan\n1.5 -2 3\n4 .5 6\n"},
      {"a.off", "# a mesh\nOFF\n\n2 1 0 # counts\n1.5 -2 3\n# next\n4 0.5 6\n2 0 1\n"},
      {"a.off", "OFF2 0 0\n1.5 -2 3\n4 0.5 6\n"},
      {"a.off", "nOFF\n3\n2 0 0\n1.5 -2 3\n4 0.5 6\n"},
      {"a.off", "COFF\n2 0 0\n1.5 -2 3 255 0 0 1\n4 0.5 6 0 0 0 1\n"},
      {"a.npy", make_npy_file("2, 3", to_bytes(values))},
      {"a.npy", make_npy_file("2, 3", to_bytes<float>({1.5, 4, -2, 0.5, 3, 6}, true), ">f4", true)},
      {"a.npy",
       make_npy_file("2, 3",
                     to_bytes<std::uint16_t>({0x3e00, 0xc000, 0x4200, 0x4400, 0x3800, 0x4600}),
                     "<f2")},
      {"a.npz", make_archive("a.npz", {{"arr_0.npy", make_npy_file("2, 3", to_bytes(values))}})},
  };
  for (const char* name : {"a.csv.gz", "a.csv.xz", "a.csv.bz2", "a.csv.zst", "a.csv.zip"}) {
    files.emplace_back(name, make_archive(name, {{"a.csv", csv}}));
  }
  for (const auto& [name, bytes] : files) {
    BOOST_TEST_CONTEXT(name << ": " << bytes.substr(0, 20)) {
      const LoadedDataset data = load_file(name, bytes);
      BOOST_CHECK(data.get_measure(0) == counting_measure(3, values));
      BOOST_TEST(data.get_axes() == (StringVector{"x", "y", "z"}));
    }
  }
  BOOST_TEST(load_file("a.off", "nOFF\n2 1 0 0\n5 6\n").get_measure(0).coordinates ==
             (DoubleVector{5, 6}));
  BOOST_TEST(load_file("a.npy", make_npy_file("2,", to_bytes<std::int16_t>({-3, 7}), "<i2"))
                 .get_measure(0)
                 .coordinates == (DoubleVector{-3, 7}));
  BOOST_CHECK(
      load_file("a.npy", make_npy_file("2, 3", to_bytes(values)), "weight: 3").get_measure(0) ==
      (Measure{2, {1.5, -2, 4, 0.5}, {3, 6}}));
  BOOST_TEST(load_file("a.csv", ",0,1\n0,5,6\n").get_measure(0).coordinates ==
             (DoubleVector{5, 6}));
}

BOOST_AUTO_TEST_CASE(files_rejects_malformed_csv) {
  check_rejected("a.csv", "1,2\n3,4\n5", ":3: this row has 1 cells");
  check_rejected("a.csv", "NA,2\n3,4\n", ":1: column 1: expected a number");
  check_rejected("a.csv", "0,1\n.5,.5\n.1,.2\n.3,.4\n",
                 ":1: this row, which begins with '0', may be a header");
  check_rejected("a.csv", "", "is empty");
}

BOOST_AUTO_TEST_CASE(files_rejects_malformed_off) {
  check_rejected("a.off", "OFF\n3 0 0\n1 2 3\n", ":3: the file ends after 1 of its 3 vertices");
  check_rejected("a.off", "OFF\n9000000000000 0 0\n1 2 3\n4 5\n", ":4: this vertex has 2 numbers");
  check_rejected("a.off", "OFF\n1 0 0\n1 2 3\n4 5 6\n", "1 lines follow the 1 vertices");
  check_rejected("a.off", "OFF\n1 0 0\n1,5 2,5\n", ":3: expected a finite number, found '5 2'");
  check_rejected("a.off", "ply\n", ":1: expected OFF");
}

BOOST_AUTO_TEST_CASE(files_rejects_malformed_npy) {
  check_rejected("a.npy", make_npy_file("100000000, 3", to_bytes(DoubleVector{1})), "is truncated");
  check_rejected("a.npy", make_npy_file("4294967296, 4294967296", ""), "maximum of 2^31 values");
  check_rejected("a.npy", make_npy_file("1,", to_bytes(DoubleVector{1, 2})), "trailing bytes");
  check_rejected("a.npy", make_npy_file("1,", "pickle", "|O"), "unsupported dtype '|O'");
  check_rejected("a.npy", make_npy_file("1, 1, 1", to_bytes(DoubleVector{1})), "`kind: image`");
  check_rejected("a.npy", make_npy_file("1, 2", to_bytes(DoubleVector{1, not_a_number})),
                 "point 1 has y = nan");
  check_rejected("a.npy", make_npy_file("1, 2", to_bytes(DoubleVector{1, -1})),
                 "point 1 has weight -1", "weight: 2");
}

BOOST_AUTO_TEST_CASE(read_npy_rejects_non_integer_extent) {
  check_rejected("a.npy", make_npy_file("2.5,", to_bytes(DoubleVector{1, 2})), "found '2.5'");
}

BOOST_AUTO_TEST_CASE(files_rejects_truncated_compressed_file) {
  std::string rows;
  for (int row = 0; row < 40000; ++row) rows += fmt::format("{},1\n", row);
  for (const char* name : {"a.csv.gz", "a.csv.xz", "a.csv.zip"}) {
    const std::string complete_file = make_archive(name, {{"a.csv", rows}});
    check_rejected(name, complete_file.substr(0, complete_file.size() * 3 / 4), "cannot be read");
  }
}

BOOST_AUTO_TEST_CASE(files_reads_same_diagram_from_every_format) {
  const Measure h0{2, {0, 0.5, 0, infinity}, {2, 1}};
  const Measure h1{2, {1, 1.5}, {1}};
  const auto make_array = [](const char* shape, const DoubleVector& values) {
    return make_npy_file(shape, to_bytes(values));
  };
  for (const auto& [name, bytes] : ArchiveMembers{
           {"a.pers", "#field dim\n2 0 0 inf\n2 0 0 0.5\n\t2 1 1.5 1\n2 1 4 4\n2 0 0 .5"},
           {"a.csv", "dimension,Birth,Death\n0,0,0.5\n0,0,Inf\n1,1,1.5\n0,0,0.5\n"},
           {"a.csv", "death,birth,dim,weight\n0.5,0,0,2\ninf,0,0,1\n1.5,1,1,1\n"},
           {"a.txt", "0 0 0.5\n0 0 0.5\n0 0 inf\n1 1 1.5\n"},
           {"a.npy", make_array("4, 3", {0, 0.5, 0, 0, 0.5, 0, 0, infinity, 0, 1, 1.5, 1})},
           {"a.npz",
            make_archive("a.npz", {{"H0.npy", make_array("3, 2", {0, 0.5, 0, 0.5, 0, infinity})},
                                   {"H1.npy", make_array("1, 2", {1, 1.5})}})}}) {
    BOOST_TEST_CONTEXT(name << ": " << bytes.substr(0, 20)) {
      const LoadedDataset data = load_file(name, bytes, "kind: diagram");
      BOOST_CHECK(data.dataset.channels ==
                  (Channels{make_homology_channel(0), make_homology_channel(1)}));
      BOOST_CHECK(data.items[0].get("H0") == h0 && data.items[0].get("H1") == h1);
    }
  }
  const LoadedDataset squared_radii =
      load_file("a.csv", "1,2.25\n", "unit: squared_radius, dimensions: 1");
  BOOST_CHECK(squared_radii.dataset.channels == Channels{make_homology_channel(1, "radius")});
  BOOST_CHECK(squared_radii.get_measure(0) == h1);
  BOOST_CHECK(load_file("a.csv", "birth,death\n1,1.5\n").items[0].get("diagram") == h1);
  BOOST_TEST(load_file("a.pers", "# no bars\n").get_measure(0).size() == 0);
}

BOOST_AUTO_TEST_CASE(files_rejects_malformed_diagram) {
  check_rejected("a.pers", "0 0 1\n0 0", ":2: expected 3 numbers");
  check_rejected("a.pers", "0.5 0 1\n", ":1: expected a dimension");
  check_rejected("a.pers", "0 nan\n", ":1: expected a number");
  check_rejected("a.pers", "0 1\n#DIV/0! 2\n", ":2: expected a number");
  check_rejected("a.pers", "3 -inf\n", "superlevel");
  check_rejected("a.csv", "0,1,1\n", "the dimension column is ambiguous", "kind: diagram");
  check_rejected("a.csv", "k,birth,death\n0,0,1\n", "found k, birth, death");
}

BOOST_AUTO_TEST_CASE(kind_image_reads_arrays_as_images) {
  const auto load_image = [&](const char* name, const std::string& bytes) {
    return load_file(name, bytes, "kind: image").items[0].get<Image>("image");
  };
  BOOST_CHECK(load_image("a.csv", "1,2,3\n4,5,6\n") == (Image{{2, 3}, {1, 2, 3, 4, 5, 6}}));
  BOOST_CHECK(load_image("a.csv", "3\n1\n") == (Image{{2}, {3, 1}}));
  BOOST_CHECK(load_image("a.npy", make_npy_file("2, 2, 2", "\1\5\3\7\2\6\4\xff", "|u1", true)) ==
              (Image{{2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 255}}));
}

BOOST_AUTO_TEST_CASE(kind_distances_reads_every_matrix_layout) {
  for (const auto& [name, bytes] :
       ArchiveMembers{{"a.csv", "0,3,4,6\n3,0,5,7\n4,5,0,8\n6,7,8,0\n"},
                      {"a.csv", ",a,b,c,d\na,0,3,4,6\nb,0,0,5,7\nc,0,0,0,8\nd,0,0,0,0\n"},
                      {"a.csv", "\n3;\n4;5;\n6;7;8;\n"},
                      {"a.txt", "0\n3 0\n4 5 0\n6 7 8 0\n"},
                      {"a.npy", make_npy_file("6,", to_bytes(DoubleVector{3, 4, 6, 5, 7, 8}))}}) {
    BOOST_CHECK_MESSAGE(
        load_file(name, bytes, "kind: distances").items[0].get<DistanceMatrix>("distances") ==
            (DistanceMatrix{4, {3, 4, 5, 6, 7, 8}}),
        bytes);
  }
}

BOOST_AUTO_TEST_CASE(kind_distances_rejects_invalid_matrix) {
  check_rejected("a.csv", "0,3\n4,0\n", "is not symmetric", "kind: distances");
  check_rejected("a.csv", "1,0.3\n0.3,1\n", "similarities", "kind: distances");
  check_rejected("a.csv", "3\n4,5\n6,7\n", ":3: row 3 of a triangle", "kind: distances");
}

BOOST_AUTO_TEST_CASE(kind_image_rejects_nan) {
  check_rejected("a.npy", make_npy_file("1,", to_bytes(DoubleVector{not_a_number})),
                 "value 1 of the image", "kind: image");
}

BOOST_AUTO_TEST_CASE(read_fcs_masks_scales_and_compensates_values) {
  const std::string integer_file = make_fcs_file(
      "$DATATYPE/I/$BYTEORD/4,3,2,1/$tot/1/EMPTY//$P1B/16/$P1R/1024/$P1E/4,0/$P1S/CD4//8/"
      "$P2B/8/$P2R/256/$P2E/0,0/$P2G/2/",
      std::string("\x82\x00\x0a", 3));
  BOOST_TEST(load_file("a.fcs", integer_file, "scaling: stored").get_measure(0).coordinates ==
             (DoubleVector{512, 10}));
  const LoadedDataset linear = load_file("a.fcs", integer_file);
  BOOST_TEST(linear.get_measure(0).coordinates == (DoubleVector{100, 5}));
  BOOST_CHECK(linear.dataset.channels[0] ==
              (Channel{"points", Kind::cloud, {"CD4/8", "FL2"}, "linear"}));
  BOOST_TEST(load_file("a.fcs", integer_file, "columns: FL1").get_axes() == StringVector{"CD4/8"});

  // FL2 = 100 spills 10% into FL1, and FL1 = 10 spills 50% into FL2.
  const std::string spillover_file =
      make_fcs_file("$SPILLOVER/2,FL2,FL1,1,0.1,0.5,1/", to_bytes<float>({20, 105}));
  const DoubleVector compensated =
      load_file("a.fcs", spillover_file, "scaling: compensated").get_measure(0).coordinates;
  BOOST_TEST(compensated == (DoubleVector{10, 100}), tolerance(1e-12) << per_element());
  check_rejected("a.fcs", integer_file, "no spillover matrix", "scaling: compensated");
}

BOOST_AUTO_TEST_CASE(read_fcs_names_axes_by_marker_and_drops_time) {
  const std::string event = to_bytes<float>({1, 2});
  BOOST_TEST(load_file("a.fcs", make_fcs_file("$P1N/Time/", event)).get_axes() ==
             StringVector{"FL2"});
  BOOST_TEST(load_file("a.fcs", make_fcs_file("$P1S/GFP/$P2S/GFP/", event)).get_axes() ==
             (StringVector{"GFP (FL1)", "GFP (FL2)"}));
}

BOOST_AUTO_TEST_CASE(read_fcs_rejects_malformed_file) {
  const std::string event = to_bytes<float>({1, 2});
  const std::string complete_file = make_fcs_file("$TOT/1/", event);
  check_rejected("a.fcs", complete_file.substr(0, complete_file.size() - 1), "is truncated");
  check_rejected("a.fcs", complete_file.substr(0, 70), "in the TEXT segment");
  check_rejected("a.fcs", make_fcs_file("$TOT/900000000000/", event), "corresponds to 1");
  check_rejected("a.fcs", make_fcs_file("$PAR/900000000000/", event), "1 to 4096 parameters");
  check_rejected("a.fcs", make_fcs_file("$P2B/0/", event), "$P2B");
  check_rejected("a.fcs", make_fcs_file("$BYTEORD/3,4,1,2/", event), "$BYTEORD");
  check_rejected("a.fcs", make_fcs_file("$MODE/C/", event), "list mode");
  check_rejected("a.fcs", "x,y\n1,2\n", "not a file of FCS");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(real_data)

BOOST_AUTO_TEST_CASE(read_fcs_matches_reference_readers) {
  const ConfigNode expected = read_yaml(get_real_data_path("formats/fcs/expected.json"));
  BOOST_TEST(expected.children.size() == 8);
  for (const ConfigNode& entry : expected.children) {
    const std::string name = "formats/fcs/" + entry["file"].as_string();
    BOOST_TEST_CONTEXT(name) {
      const FcsData file = read_fcs({get_real_data_path(name)}, {FcsScaling::stored});
      const Measure& events = file.events;
      BOOST_TEST(file.detectors == entry["channels"].as_strings());
      BOOST_TEST_REQUIRE(events.size() == entry["events"].as_size());
      BOOST_CHECK(std::ranges::equal(events.get_point(0), entry["first_row"].as_doubles()));
      BOOST_CHECK(
          std::ranges::equal(events.get_point(events.size() - 1), entry["last_row"].as_doubles()));
      DoubleVector sums(events.dimension);
      for (size_t i = 0; i < events.coordinates.size(); ++i)
        sums[i % sums.size()] += events.coordinates[i];
      BOOST_TEST(sums == entry["column_sums"].as_doubles(), tolerance(1e-9) << per_element());
      BOOST_TEST(load_real_dataset("{type: files, path: " + name + "}").get_measure(0).size() ==
                 events.size());
    }
  }
}

BOOST_FIXTURE_TEST_CASE(files_reads_gudhi_diagrams, SingleFileFixture) {
  const auto load_diagrams = [&](const std::string& entry_count) {
    const std::string name = "persistence_file_with_" + entry_count + "_entries_per_line";
    return load_file(name, read_file(get_real_data_path("gudhi") / name), "kind: diagram").items[0];
  };
  BOOST_CHECK(load_diagrams("two").get("diagram") ==
              counting_measure(2, {0, 1, 1, 4, 4, 10, 4, infinity}));
  BOOST_CHECK(load_diagrams("three").get("H1") ==
              counting_measure(2, {0, 1, 1, infinity, 4, infinity, 10, 90}));
  BOOST_CHECK(load_diagrams("four").get("H2") == counting_measure(2, {0, 50, 10, infinity}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
