#include <ballast/formats/source.hpp>

#include "dataset_fixture.hpp"
#include "sample_files.hpp"

namespace ballast::testing {
namespace {

struct ArchiveFixture : DatasetFixture {
  [[nodiscard]] std::string make_archive(const std::string& name,
                                         const ArchiveMembers& members) const {
    const auto file = write_file(name, "");
    write_archive(file, members);
    return read_file(file);
  }

  void write_with_flipped_bit(const std::string& name, std::string bytes, size_t index) const {
    bytes.at(index) ^= 1;
    write_file(name, bytes);
  }

  // Corrupts both copies of the first member's CRC.
  void write_corrupt_zip(const std::string& name, const ArchiveMembers& members) const {
    std::string bytes = make_archive(name, members);
    bytes.at(bytes.find("PK\x07\x08") + 4) ^= 1;
    write_with_flipped_bit(name, bytes, bytes.find("PK\x01\x02") + 16);
  }
};

// gzip's trailer is the CRC and the length, of four bytes each.
constexpr size_t gzip_trailer_bytes = 8;

BOOST_FIXTURE_TEST_SUITE(archives, ArchiveFixture)

BOOST_AUTO_TEST_CASE(gzip_crc_mismatch_is_an_error) {
  for (const auto& [name, config, text] : std::vector<std::array<std::string, 3>>{
           {"a.csv.gz", "{type: table, path: a.csv}", "id,x\na,1\n"},
           {"a.ts.gz", "{type: ts, path: a.ts}", "@data\n1,2\n"},
           {"a.npy.gz", "{type: files, path: a.npy}",
            make_npy_file("1,", to_bytes(DoubleVector{1}))},
           {"a.fcs.gz", "{type: files, path: a.fcs}",
            make_fcs_file("$TOT/1/", to_bytes<float>({1, 2})) + std::string(200'000, ' ')}}) {
    const std::string bytes = make_archive(name, {{"a", text}});
    BOOST_TEST(load(config).items.size() == 1);
    write_with_flipped_bit(name, bytes, bytes.size() - gzip_trailer_bytes);
    check_load_fails(config, {name, "checksum"});
  }
}

BOOST_AUTO_TEST_CASE(checksum_error_takes_precedence_over_a_parse_error) {
  const std::string bytes =
      make_archive("a.pers.gz", {{"a", "0 1\n0 x\n" + std::string(200'000, '\n')}});
  write_with_flipped_bit("a.pers.gz", bytes, bytes.size() - gzip_trailer_bytes);
  check_load_fails("{type: files, path: a.pers}", {"checksum"});
}

BOOST_AUTO_TEST_CASE(gzip_verifies_each_concatenated_member) {
  const std::string first_member = make_archive("a.csv.gz", {{"a", "x\n1\n"}});
  const std::string both_members = first_member + make_archive("a.csv.gz", {{"a", "2\n"}});
  write_file("a.csv.gz", both_members + std::string(9, '\0'));
  write_file("list.csv", "file\na.csv.gz\n");
  BOOST_TEST(load("{type: files, path: list.csv}").get_measure(0).coordinates ==
             (DoubleVector{1, 2}));
  write_with_flipped_bit("a.csv.gz", both_members, first_member.size());
  check_load_fails("{type: files, path: list.csv}", {"a.csv.gz", "checksum"});
}

BOOST_AUTO_TEST_CASE(compressed_tar_is_verified_past_its_last_member) {
  const std::string tar = make_archive("a.tar", {{"W_TRAIN.ts", "@data\n1,2\n"}});
  for (const std::string suffix : {"gz", "xz", "bz2"}) {
    const std::string bytes =
        make_archive("raw." + suffix, {{"a", tar + std::string(300'000, '\0')}});
    const std::string name = "a.tar." + suffix;
    write_file(name, bytes);
    BOOST_TEST(load("{type: ts, path: " + name + "}").items.size() == 1);
    write_with_flipped_bit(name, bytes, bytes.size() - (suffix == "bz2" ? 3 : gzip_trailer_bytes));
    check_load_fails("{type: ts, path: " + name + "}", {name, "checksum"});
  }
}

BOOST_AUTO_TEST_CASE(zip_crc_mismatch_is_an_error) {
  write_corrupt_zip("a.npz", {{"p.npy", make_npy_file("1,", to_bytes(DoubleVector{1}))}});
  check_load_fails("{type: files, path: a.npz}", {"a.npz(p.npy)", "checksum"});
}

BOOST_AUTO_TEST_CASE(zip_member_names_may_be_non_ascii) {
  std::string bytes = make_archive("a.zip", {{"XX/W_TRAIN.ts", "@data\n1,2\n"}});
  for (size_t position = 0; (position = bytes.find("XX/")) != std::string::npos;)
    bytes.replace(position, 2, "ø");
  // Bit 11 of the flags declares UTF-8, in the local header and in the central directory.
  bytes.at(7) |= 8;
  bytes.at(bytes.find("PK\x01\x02") + 9) |= 8;
  BOOST_TEST(list_sources(write_file("a.zip", bytes)).at(0).member == "ø/W_TRAIN.ts");
  BOOST_TEST(load("{type: ts, path: a.zip}").get_measure(0).coordinates == (DoubleVector{1, 2}));
}

BOOST_AUTO_TEST_CASE(tar_rejects_duplicate_member_names) {
  std::ignore = make_archive("a.tar", {{"W_TRAIN.ts", "@data\n1\n"}, {"W_TRAIN.ts", "@data\n2\n"}});
  check_load_fails("{type: ts, path: a.tar}", {"two members named 'W_TRAIN.ts'"});
}

BOOST_AUTO_TEST_CASE(source_listing_skips_output_directories) {
  for (const char* name : {"set/a/1.csv", "set/out/results.h5", "set/out/summary.csv",
                           "set/export/.ballast", "set/export/0/1.csv"})
    write_file(name, "");
  BOOST_TEST(list_sources(get_path() / "set").size() == 1);
}

BOOST_AUTO_TEST_CASE(npy_64_bit_integers_do_not_saturate) {
  write_file("u.npy",
             make_npy_file("2,", to_bytes<std::uint64_t>({1ULL << 63, 3ULL << 62}), "<u8"));
  BOOST_TEST(load("{type: files, path: u.npy}").get_measure(0).coordinates ==
             (DoubleVector{0x1p63, 0x3p62}));
  write_file("i.npy", make_npy_file("1,", to_bytes<std::int64_t>({-(1LL << 62)}), "<i8"));
  BOOST_TEST(load("{type: files, path: i.npy}").get_measure(0).coordinates ==
             DoubleVector{-0x1p62});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
