#include <ballast/core/digest.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/merged_models.hpp>
#include <ballast/runner/run_directory.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct RunDirectoryFixture : TemporaryDirectory {
  using TaskState = RunDirectory::TaskState;

  RunDirectoryFixture() { directory.prepare(); }

  const RunDirectory directory{get_path()};
  const std::string key = compute_digest("first");
  const std::string other_key = compute_digest("second");
  const DataTree task_result{.attributes = {{"seconds", 1.5}}};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(run_directory_test, RunDirectoryFixture)

BOOST_AUTO_TEST_CASE(get_task_state_reflects_files) {
  BOOST_CHECK(directory.get_task_state(key) == TaskState::missing);
  write_file(directory.get_checkpoint_file(key), "");
  BOOST_CHECK(directory.get_task_state(key) == TaskState::started);
  directory.write_task_result(key, task_result);
  BOOST_CHECK(directory.get_task_state(key) == TaskState::complete);
  resize_file(directory.get_task_file(key), 100);
  BOOST_CHECK(directory.get_task_state(key) == TaskState::corrupt);
}

BOOST_AUTO_TEST_CASE(get_task_state_detects_file_of_other_task) {
  directory.write_task_result(key, task_result);
  copy_file(directory.get_task_file(key), directory.get_task_file(other_key));
  BOOST_CHECK(directory.get_task_state(other_key) == TaskState::corrupt);
}

BOOST_AUTO_TEST_CASE(read_task_result_returns_written_tree) {
  directory.write_task_result(key, task_result);
  BOOST_CHECK(directory.read_task_result(key) == task_result);
}

BOOST_AUTO_TEST_CASE(require_no_foreign_results_rejects_other_task_unless_overwriting) {
  directory.write_task_result(other_key, task_result);
  directory.require_no_foreign_results({key, other_key}, {}, /*overwrite=*/false, "");
  directory.require_no_foreign_results({key}, {}, /*overwrite=*/true, "");
  check_throws_input_error(
      [&] { directory.require_no_foreign_results({key}, {}, /*overwrite=*/false, ""); },
      {other_key, "--overwrite"});
}

BOOST_AUTO_TEST_CASE(remove_stale_files_keeps_current_tasks_and_user_files) {
  directory.write_task_result(key, task_result);
  directory.write_task_result(other_key, task_result);
  write_file(directory.get_checkpoint_file(other_key), "");
  const auto user_file = write_file("parts/notes.h5", "");
  directory.remove_stale_files({key});
  BOOST_CHECK(directory.get_task_state(key) == TaskState::complete);
  BOOST_CHECK(directory.get_task_state(other_key) == TaskState::missing);
  BOOST_TEST(exists(user_file));
}

BOOST_AUTO_TEST_CASE(merged_model_is_stored_only_in_the_results) {
  DataTree result = task_result;
  result.groups["model"].arrays["values"] = make_int64_array(make_iota(20'000));
  directory.write_task_result(key, result);
  DataTree results{.groups = {{"task", result}}};
  record_model_path(key, result, "/task", results.groups["run"]);
  hdf5::Group::write_file(directory.get_results_file(),
                          [&](const hdf5::Group& root) { hdf5::write_tree(root, results); });
  remove_merged_models(directory, results.groups["run"]);
  BOOST_TEST(!hdf5::Group::open(directory.get_task_file(key)).contains("model"));
  BOOST_CHECK(directory.get_task_state(key) == TaskState::complete);
  BOOST_CHECK(directory.read_task_result(key) == result);
  std::filesystem::remove(directory.get_results_file());
  BOOST_CHECK(directory.get_task_state(key) == TaskState::missing);
}

BOOST_AUTO_TEST_CASE(model_arrays_are_compact_and_exact) {
  constexpr size_t size = 5000;
  DataTree result;
  auto& arrays = result.groups["model"].arrays;
  for (const std::int64_t value : {-1L, 255L, 256L, 1L << 15, 1L << 31}) {
    Int64Vector values(size);
    values.back() = value;
    arrays[std::to_string(value)] = {values, 4};
  }
  for (const double value : {0.5, 0.1, 1e300, -infinity}) {
    DoubleVector values(size, 1);
    values.back() = value;
    arrays[fmt::format("real {}", value)] = {values};
  }
  StringVector names(size, "box");
  names[1] = "";
  names[2] = "größer";
  arrays["names"] = {names};
  directory.write_task_result(key, result);
  BOOST_CHECK(directory.read_task_result(key) == result);
  BOOST_TEST(file_size(directory.get_task_file(key)) < 3 * size * sizeof(double));
}

BOOST_AUTO_TEST_CASE(remove_errors_removes_only_named_worker) {
  directory.record_error("merge", "disk full");
  directory.record_error(make_shard_worker_name(1), "invalid item");
  directory.remove_errors("merge");
  BOOST_CHECK(directory.read_errors() ==
              (std::map<std::string, std::string>{{"shard-1", "invalid item"}}));
}

BOOST_AUTO_TEST_CASE(claim_excludes_other_tasks_until_released) {
  auto lease = directory.claim({key});
  check_throws_input_error([&] { std::ignore = directory.claim({other_key}); }, {"is in use"});
  lease.reset();
  BOOST_CHECK(directory.claim({other_key}) != nullptr);
}

BOOST_AUTO_TEST_SUITE_END()
