#include <ballast/core/random.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/library_lock.hpp>
#include <ballast/formats/hdf5/ragged.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include "support/support.hpp"

#include <future>

using namespace ballast;
using namespace ballast::testing;
using hdf5::Group;

BOOST_AUTO_TEST_CASE(data_tree_round_trips_empty_and_non_square_arrays) {
  DataTree tree{.attributes = {{"text", std::string(100'000, 'x')},
                               {"count", std::int64_t{-3}},
                               {"share", 0.25}},
                .arrays = {{"table", {DoubleVector{1, 2, 3, 4, 5, infinity}, 3}},
                           {"none", {DoubleVector{}}},
                           {"no_names", {StringVector{}}}}};
  tree.groups["inner"].arrays = {{"names", {StringVector{"", "µ", "a,b"}}},
                                 {"ids", {Int64Vector{7}}}};
  const TemporaryDirectory directory;
  const auto file = directory.get_path() / "a.h5";
  Group::write_file(file, [&](const Group& root) { hdf5::write_tree(root, tree); });
  BOOST_CHECK(hdf5::read_tree(Group::open(file)) == tree);
  BOOST_CHECK(Group::open(file).read_shape("table") == (hdf5::Shape{2, 3}));
}

BOOST_AUTO_TEST_CASE(ragged_reader_reads_any_item_range) {
  Random random{Seed(1)};
  std::vector<Measure> measures;
  size_t total_point_count = 0;
  for (const size_t size : {0, 3, 40'000, 9000, 9000, 0, 1}) {
    Measure& measure = measures.emplace_back(Measure{2});
    for (size_t i = 0; i < size; ++i)
      measure.add({random.uniform(), random.uniform()}, random.uniform());
    total_point_count += size;
  }
  const TemporaryDirectory directory;
  const auto file = directory.get_path() / "a.h5";
  Group::write_file(file, [&](const Group& root) {
    hdf5::RaggedWriter writer(root, make_diagram_channel("H1", "radius"), total_point_count);
    for (const Measure& measure : measures) writer.append(measure);
    writer.finish();
  });
  const hdf5::RaggedReader reader(Group::open(file));
  BOOST_CHECK(reader.read(0, 7) == measures);
  BOOST_CHECK(reader.read(3, 6) == std::vector(measures.begin() + 3, measures.begin() + 6));
}

BOOST_AUTO_TEST_CASE(write_file_is_atomic_on_failure) {
  const TemporaryDirectory directory;
  const auto file = directory.write_file("a.h5", "old");
  BOOST_CHECK_THROW(
      Group::write_file(file, [](const Group& root) { root.create_link("a", "/missing"); }),
      std::runtime_error);
  BOOST_TEST(read_file(file) == "old");
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(directory.get_path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(data_trees_round_trip_on_concurrent_threads) {
  const TemporaryDirectory directory;
  const auto count_mismatches = [&](std::int64_t thread_index) {
    const auto file = directory.get_path() / (std::to_string(thread_index) + ".h5");
    size_t mismatch_count = 0;
    for (std::int64_t round = 0; round < 10; ++round) {
      DataTree tree{.attributes = {{"round", round}}};
      tree.groups["inner"].arrays["values"] = {Int64Vector(1000, thread_index)};
      Group::write_file(file, [&](const Group& root) { hdf5::write_tree(root, tree); });
      if (hdf5::read_tree(Group::open(file)) != tree) ++mismatch_count;
    }
    return mismatch_count;
  };
  std::vector<std::future<size_t>> results;
  for (int i = 0; i < 4; ++i)
    results.push_back(std::async(std::launch::async, count_mismatches, i));
  for (std::future<size_t>& result : results) BOOST_TEST(result.get() == 0U);
}

BOOST_AUTO_TEST_CASE(group_calls_wait_for_the_library_lock) {
  const TemporaryDirectory directory;
  const auto file = directory.get_path() / "a.h5";
  Group::write_file(file, [](const Group& root) { root.write("a", {DoubleVector{1}}); });
  std::optional<Group> group = Group::open(file);
  const auto check_blocks = [](const std::function<void()>& call) {
    std::future<void> result;
    {
      const hdf5::LibraryLock lock;
      result = std::async(std::launch::async, call);
      BOOST_CHECK(result.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
    }
    result.get();
  };
  check_blocks([&] { std::ignore = group->contains("a"); });
  check_blocks([&] { group.reset(); });
}

BOOST_AUTO_TEST_CASE(write_file_callback_may_wait_for_another_thread) {
  const TemporaryDirectory directory;
  const auto file = directory.get_path() / "a.h5";
  Group::write_file(file, [](const Group& root) {
    std::async(std::launch::async, [&] { root.write("a", {DoubleVector{1}}); }).get();
  });
  BOOST_TEST(Group::open(file).contains("a"));
}

BOOST_AUTO_TEST_CASE(group_open_rejects_non_hdf5_file) {
  const TemporaryDirectory directory;
  check_throws_input_error([&] { Group::open(directory.write_file("a.h5", "text")); },
                           {"a.h5", "cannot be read as HDF5"});
}

BOOST_AUTO_TEST_CASE(open_versioned_file_rejects_newer_format) {
  const TemporaryDirectory directory;
  const auto file = directory.get_path() / "b.h5";
  Group::write_file(file, [](const Group& root) {
    root.set_attribute("format_version", format_version + 1);
    root.set_attribute("ballast_version", "9.0");
  });
  check_throws_input_error([&] { hdf5::open_versioned_file(file); },
                           {"b.h5", "Ballast 9.0", "upgrade"});
}
