#include <ballast/formats/hdf5/group.hpp>
#include <ballast/formats/hdf5/handle.hpp>

#include "dataset_fixture.hpp"
#include "sample_files.hpp"

namespace ballast::testing {
namespace {

using hdf5::Handle;

const DoubleVector stored_values{1, 2, 3, 4};

Handle create_space(const std::vector<hsize_t>& shape = {2, 1, 2}) {
  return Handle(H5Screate_simple(checked_cast<int>(shape.size()), shape.data(), nullptr));
}

// Adds the array `name`, by default with two items of one 2D point. Writes no data if `values` is
// null.
void add_dataset(hid_t file, const char* name, const void* values,
                 hid_t creation_properties = H5P_DEFAULT, hid_t type = H5T_NATIVE_DOUBLE,
                 const std::vector<hsize_t>& shape = {2, 1, 2}) {
  const Handle array(H5Dcreate2(file, name, type, create_space(shape), H5P_DEFAULT,
                                creation_properties, H5P_DEFAULT));
  BOOST_REQUIRE(array >= 0);
  if (values != nullptr)
    BOOST_REQUIRE(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
}

struct Hdf5Fixture : DatasetFixture {
  const std::string config = "{type: hdf5, path: a.h5}";
  const Handle creation_properties{H5Pcreate(H5P_DATASET_CREATE)};

  [[nodiscard]] Handle create_file(const char* name) const {
    return Handle(H5Fcreate((get_path() / name).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  }
  void write_link(const char* file, const char* target_file) const {
    H5Lcreate_external(target_file, "p", create_file(file), "p", H5P_DEFAULT, H5P_DEFAULT);
  }
  void write_virtual(const char* source_file) const {
    H5Pset_virtual(creation_properties, create_space(), source_file, "p", create_space());
    add_dataset(create_file("a.h5"), "p", nullptr, creation_properties);
  }
  void write_labels(hid_t type, const void* labels) const {
    const Handle file = create_file("a.h5");
    add_dataset(file, "p", stored_values.data());
    add_dataset(file, "label", labels, H5P_DEFAULT, type, {2});
  }
  void check_source_files(const StringVector& expected) const {
    const LoadedDataset data = load(config);
    StringVector names;
    for (const auto& file : data.dataset.files) {
      BOOST_TEST(std::filesystem::equivalent(file, get_path() / file.filename()));
      names.push_back(file.filename());
    }
    BOOST_TEST(names == expected);
    BOOST_TEST(data.get_measure(1).coordinates == (DoubleVector{3, 4}));
  }
};

BOOST_FIXTURE_TEST_SUITE(hdf5_inputs, Hdf5Fixture)

BOOST_AUTO_TEST_CASE(hdf5_source_files_include_external_link_chain) {
  write_link("a.h5", "b.h5");
  write_link("b.h5", "c.h5");
  check_load_fails(config, {"c.h5:p", "is missing"});
  add_dataset(create_file("c.h5"), "p", stored_values.data());
  check_source_files({"a.h5", "b.h5", "c.h5"});
}

BOOST_AUTO_TEST_CASE(hdf5_external_storage_must_be_complete) {
  H5Pset_external(creation_properties, "values.bin", 0, H5F_UNLIMITED);
  add_dataset(create_file("a.h5"), "p", nullptr, creation_properties);
  check_load_fails(config, {"external storage", "values.bin"});
  write_file("values.bin", to_bytes(DoubleVector{1, 2, 3}));
  check_load_fails(config, {"values.bin has 24 bytes, expected at least 32"});
  write_file("values.bin", to_bytes(stored_values));
  check_source_files({"a.h5", "values.bin"});
}

BOOST_AUTO_TEST_CASE(virtual_dataset_sources_must_exist) {
  write_virtual("b.h5");
  check_load_fails(config, {"b.h5:p of this virtual dataset is missing"});
  add_dataset(create_file("b.h5"), "other", stored_values.data());
  check_load_fails(config, {"b.h5:p of this virtual dataset is missing"});
  add_dataset(create_file("b.h5"), "p", stored_values.data());
  check_source_files({"a.h5", "b.h5"});
}

BOOST_AUTO_TEST_CASE(gzip_rows_are_exact_for_any_chunk_shape_and_type) {
  const std::vector<hsize_t> shape{7, 5, 3};
  const DoubleVector values = make_iota<double>(105);
  for (const std::vector<hsize_t>& chunk_shape : {shape, {2, 2, 2}, {3, 5, 1}, {1, 3, 3}}) {
    for (const hid_t type : {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_UINT8,
                             H5T_NATIVE_UINT16, H5T_NATIVE_INT64, H5T_IEEE_F32BE}) {
      const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
      H5Pset_chunk(properties, 3, chunk_shape.data());
      if (chunk_shape[0] % 2 == 1) H5Pset_shuffle(properties);
      H5Pset_deflate(properties, 1);
      {
        const Handle array(H5Dcreate2(create_file("a.h5"), "p", type, create_space(shape),
                                      H5P_DEFAULT, properties, H5P_DEFAULT));
        H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
      }
      const auto root = hdf5::Group::open(get_path() / "a.h5");
      DoubleVector actual(values.size());
      root.read_rows("p", 4, std::span(actual).subspan(60));
      root.read_rows("p", 0, std::span(actual).first(60));
      BOOST_TEST(actual == values);
    }
  }
}

BOOST_AUTO_TEST_CASE(gzip_chunks_that_are_missing_read_as_zero_and_corrupt_ones_fail) {
  const std::array<hsize_t, 3> chunk_shape{1, 1, 2};
  H5Pset_chunk(creation_properties, 3, chunk_shape.data());
  H5Pset_deflate(creation_properties, 1);
  add_dataset(create_file("a.h5"), "p", nullptr, creation_properties);
  BOOST_TEST(load(config).get_measure(1).coordinates == (DoubleVector{0, 0}));
  {
    const Handle file = create_file("a.h5");
    add_dataset(file, "p", stored_values.data(), creation_properties);
    const std::array<hsize_t, 3> origin{1, 0, 0};
    H5Dwrite_chunk(Handle(H5Dopen2(file, "p", H5P_DEFAULT)), H5P_DEFAULT, 0, origin.data(), 8,
                   "not zlib");
  }
  check_load_fails(config, {"a.h5:/p", "cannot be read as HDF5"});
}

BOOST_AUTO_TEST_CASE(hdf5_uint64_labels_are_exact) {
  const std::array<std::uint64_t, 2> labels{UINT64_MAX, UINT64_MAX - 1};
  write_labels(H5T_NATIVE_UINT64, labels.data());
  BOOST_TEST(load(config).join_field(&ItemMetadata::label) ==
             "18446744073709551615 18446744073709551614");
}

BOOST_AUTO_TEST_CASE(hdf5_enum_labels_use_member_names) {
  const std::array<std::int8_t, 2> labels{-3, 7};
  const Handle type(H5Tenum_create(H5T_NATIVE_INT8));
  H5Tenum_insert(type, "sick", labels.data());
  H5Tenum_insert(type, "healthy", &labels[1]);
  write_labels(type, labels.data());
  BOOST_TEST(load(config).join_field(&ItemMetadata::label) == "sick healthy");
  const LoadedDataset format_1_data(make_dataset(
      parse_dataset_config(config), {.data_dir = get_path(), .uses_format_1_rules = true}));
  BOOST_TEST(format_1_data.join_field(&ItemMetadata::label) == "-3 7");
}

BOOST_AUTO_TEST_CASE(unrelated_attributes_are_ignored) {
  {
    const Handle file = create_file("a.h5");
    const Int64Vector offsets{0, 1, 2};
    add_dataset(file, "points", stored_values.data(), H5P_DEFAULT, H5T_NATIVE_DOUBLE, {2, 2});
    add_dataset(file, "offsets", offsets.data(), H5P_DEFAULT, H5T_NATIVE_INT64, {3});
    const Handle opaque(H5Tcreate(H5T_OPAQUE, 4));
    const Handle scalar(H5Screate(H5S_SCALAR));
    H5Aclose(H5Acreate2(file, "blob", opaque, scalar, H5P_DEFAULT, H5P_DEFAULT));
    H5Aclose(H5Acreate2(file, "unit", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT));
  }
  check_source_files({"a.h5"});
}

BOOST_AUTO_TEST_CASE(hdf5_reader_leaves_the_error_handler_of_the_process_unchanged) {
  H5E_auto2_t original_handler = nullptr;
  void* original_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &original_handler, &original_data);
  int error_count = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t /*stack*/, void* count) { return ++*static_cast<int*>(count); },
      &error_count);
  const auto file = write_file("a.h5", "text");
  check_load_fails(config, {"cannot be read as HDF5"});
  BOOST_TEST(error_count == 0);
  BOOST_TEST(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT) < 0);
  BOOST_TEST(error_count == 1);
  H5Eset_auto2(H5E_DEFAULT, original_handler, original_data);
}

BOOST_AUTO_TEST_CASE(hdf5_parses_homology_dimension_from_name) {
  add_dataset(create_file("a.h5"), "H2", stored_values.data());
  const Channel channel = load("{type: hdf5, path: a.h5, kind: diagram}").dataset.channels.at(0);
  BOOST_CHECK(channel.homology_dimension == 2);
}

// An identity filter that counts the chunks that it decodes.
struct FilterFixture : Hdf5Fixture {
  static constexpr H5Z_filter_t filter_id = 300;  // in the range reserved for tests
  static inline size_t decode_count = 0;

  FilterFixture() {
    const auto apply_filter = [](unsigned flags, size_t, const unsigned*, size_t size, size_t*,
                                 void**) {
      decode_count += (flags & H5Z_FLAG_REVERSE) != 0 ? 1 : 0;
      return size;
    };
    const H5Z_class2_t filter{H5Z_CLASS_T_VERS, filter_id, 1,       1,
                              "identity",       nullptr,   nullptr, apply_filter};
    H5Zregister(&filter);
    const std::vector<hsize_t> shape{8, 40'000, 1};
    H5Pset_chunk(creation_properties, 3, shape.data());
    H5Pset_filter(creation_properties, filter_id, 0, 0, nullptr);
    add_dataset(create_file("a.h5"), "p", DoubleVector(320'000, 1).data(), creation_properties,
                H5T_NATIVE_DOUBLE, shape);
    decode_count = 0;
  }
};

BOOST_FIXTURE_TEST_CASE(large_chunk_is_decoded_once, FilterFixture) {
  BOOST_TEST(load(config).items.size() == 8);
  BOOST_TEST(decode_count == 1);
}

BOOST_FIXTURE_TEST_CASE(hdf5_error_names_unavailable_filter, FilterFixture) {
  BOOST_REQUIRE(H5Zunregister(filter_id) >= 0);
  check_load_fails(config, {"a.h5:/p", "filter 'identity' (id 300) is not supported"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
