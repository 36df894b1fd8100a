#include <ballast/runner/extent_copy.hpp>

#include "support/support.hpp"
#include "support/thread_backend.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_FIXTURE_TEST_SUITE(extent_copy_test, TemporaryDirectory)

BOOST_AUTO_TEST_CASE(boundaries_are_aligned_and_balanced) {
  constexpr size_t block = copy_block_bytes;
  const std::vector<ExtentCopy> copies{{{"a", 0, 6 * block}, 100},
                                       {{"b", 0, 3 * block}, 20 * block + 7}};
  BOOST_TEST(find_copy_boundary(copies, 0, 3) == 0);
  BOOST_TEST(find_copy_boundary(copies, 1, 3) == 3 * block);
  BOOST_TEST(find_copy_boundary(copies, 2, 3) == 20 * block);
  BOOST_TEST(find_copy_boundary(copies, 3, 3) == SIZE_MAX);
}

BOOST_AUTO_TEST_CASE(hdf5_reads_array_that_several_ranks_copied) {
  const DoubleVector values = make_iota<double>(500'000);
  const auto source = get_path() / "source.h5";
  hdf5::Group::write_file(source, [&](const hdf5::Group& root) { root.write("x", {values}); });
  const auto [offset, byte_count] = hdf5::Group::open(source).locate_array("x");
  const auto file = get_path() / "a.h5";
  std::vector<ExtentCopy> copies;
  hdf5::Group::write_file(file, [&](const hdf5::Group& root) {
    const std::vector<FileExtent> sources{{source, offset + 80, byte_count - 80},
                                          {source, offset, 80}};
    add_copied_array(root, "rotated", {values.size() / 2, 2}, sources, copies);
    root.write("after", {DoubleVector{7}});
  });
  for (auto& rank_result : run_on_thread_ranks(3, [&](const Communicator& communicator) {
         copy_extents(communicator, communicator.is_root() ? copies : std::vector<ExtentCopy>{},
                      file, file);
       }))
    rank_result.get();
  DoubleVector expected = values;
  std::ranges::rotate(expected, expected.begin() + 10);
  BOOST_CHECK(hdf5::Group::open(file).read("rotated") == (Array{expected, 2}));
  BOOST_CHECK(hdf5::Group::open(file).read("after") == Array{DoubleVector{7}});
}

BOOST_AUTO_TEST_CASE(truncated_source_is_an_error) {
  const auto file = write_file("a.h5", "");
  check_throws_input_error(
      [&] { copy_extents({}, {{{write_file("short", "abc"), 0, 8}, 0}}, file, file); },
      {"short", "truncated"});
}

BOOST_AUTO_TEST_SUITE_END()
