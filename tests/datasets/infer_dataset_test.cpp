#include <ballast/datasets/infer_dataset.hpp>

#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(dataset_inference, DatasetFixture)

BOOST_AUTO_TEST_CASE(infer_dataset_finds_group_column_of_integer_targets) {
  std::string text = "id,source,label,x\n";
  for (int i = 0; i < 12; ++i)
    text += fmt::format("i{},s{},{},{}.5\n", i, i / 2, 30 + i / 2, i % 5);
  const auto file = write_file("ages.csv", text);
  BOOST_CHECK(infer_dataset(file, {}).config.find("group") == nullptr);
  const InferredDataset inferred =
      infer_dataset(file, {.detect_regression = [](auto /*items*/) { return true; }});
  BOOST_TEST(inferred.is_regression);
  BOOST_TEST(inferred.dataset.items.back().group == "s5");
}

BOOST_AUTO_TEST_CASE(infer_dataset_reports_unknown_encoding_flag) {
  write_file("set/A_TRAIN.tsv", "1\t0.5\t2\n");
  check_throws_input_error([&] { infer_dataset(get_path() / "set", {.encoding = "utf-9"}); },
                           {"--encoding", "'utf-9' is unknown"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
