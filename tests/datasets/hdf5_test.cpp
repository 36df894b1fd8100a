#include <ballast/core/threads.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(hdf5_files, DatasetFixture)

BOOST_AUTO_TEST_CASE(hdf5_reads_dense_item_array) {
  hdf5::Group::write_file(get_path() / "a.h5", [](const hdf5::Group& root) {
    root.create_array("X", {2, 2, 2});
    root.write_rows("X", 0, DoubleVector{1, 2, 3, 4, 5, 6, 7, 9});
    root.write("labels", {DoubleVector{1, 0}});
    root.write("short", {Int64Vector{1}});
    root.create_group("claims").create_array("huge", {1, 1 << 20, 1 << 20});
  });
  const LoadedDataset data = load("{type: hdf5, path: a.h5}");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "1 0");
  BOOST_CHECK(data.items[1] == make_item("points", Measure{2, {5, 6, 7, 9}, {0.5, 0.5}}));
  BOOST_CHECK(load("{type: hdf5, path: a.h5, kind: image}").items[0] ==
              make_item("image", Image{{2, 2}, {1, 2, 3, 4}}));
  check_load_fails("{type: hdf5, path: a.h5, label: short}",
                   {"a.h5:/short: has shape 1, but there are 2 items"});
  check_load_fails("{type: hdf5, path: a.h5, data: Y}", {"a.h5:/Y is missing"});
  check_load_fails("{type: hdf5, path: a.h5, data: claims/huge}", {"exceeds the limit"});
  write_file("b.h5", read_file(get_path() / "a.h5").substr(0, 300));
  check_load_fails("{type: hdf5, path: b.h5}", {"b.h5: cannot be read"});
}

BOOST_AUTO_TEST_CASE(hdf5_loader_supports_concurrent_random_access) {
  constexpr size_t item_count = 5000;
  hdf5::Group::write_file(get_path() / "a.h5", [](const hdf5::Group& root) {
    root.create_array("X", {item_count, 1, 2});
    root.write_rows("X", 0, make_iota<double>(2 * item_count));
  });
  std::vector<size_t> requested_indices = make_iota(item_count);
  std::erase_if(requested_indices,
                [](size_t item) { return item < 3 || item == 2000 || item == 2002; });
  const ItemLoader loader =
      make_dataset(make_dataset_config({{"type", "hdf5"}, {"path", get_path() / "a.h5"}}), {})
          .make_loader(requested_indices);
  Random(Seed(1)).shuffle(requested_indices);
  std::vector<size_t> loaded_indices(requested_indices.size());
  parallel_for(requested_indices.size(), [&](size_t i) {
    loaded_indices[i] =
        static_cast<size_t>(loader(requested_indices[i]).get("points").coordinates[0] / 2);
  });
  BOOST_TEST(loaded_indices == requested_indices);
}

BOOST_AUTO_TEST_CASE(hdf5_loader_rejects_items_that_were_not_requested) {
  hdf5::Group::write_file(get_path() / "a.h5", [](const hdf5::Group& root) {
    root.create_array("X", {3, 1, 2});
    root.write_rows("X", 0, make_iota<double>(6));
  });
  const ItemLoader loader =
      load("{type: hdf5, path: a.h5}").dataset.make_loader(std::vector<size_t>{1});
  BOOST_CHECK_THROW(loader(0), std::logic_error);
  BOOST_CHECK_THROW(loader(2), std::logic_error);
  BOOST_TEST(loader(1).get("points").coordinates == (DoubleVector{2, 3}));
}

BOOST_AUTO_TEST_CASE(hdf5_reads_diagrams_from_results_file) {
  const Measure bars{2, {0, 1, 0, infinity}, {3, 1}};
  Channel channel = make_diagram_channel("H0", "radius");
  channel.homology_dimension = 0;
  hdf5::Group::write_file(get_path() / "results.h5", [&](const hdf5::Group& root) {
    hdf5::write_version(root);
    const hdf5::Group base = root.create_group("cases").create_group("1");
    const hdf5::Group items = base.create_group("items");
    items.write("id", {StringVector{"p", "q"}});
    items.write("label", {StringVector{"yes", ""}});
    hdf5::RaggedWriter writer(base.create_group("diagrams").create_group("H0"), channel, 2);
    writer.append(Measure{2});
    writer.append(bars);
    writer.finish();
  });
  const LoadedDataset data =
      load(fmt::format("{{type: hdf5, path: {}, case: 1}}", get_path().string()));
  BOOST_CHECK(data.dataset.channels == Channels{channel});
  BOOST_TEST(data.join_field(&ItemMetadata::id) == "p q");
  BOOST_TEST(data.join_field(&ItemMetadata::label) == "yes ");
  BOOST_CHECK(data.get_measure(0) == Measure{2} && data.get_measure(1) == bars);
  check_load_fails("{type: hdf5, path: results.h5}", {"cases/0 is missing"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
