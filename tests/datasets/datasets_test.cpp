#include <ballast/core/error.hpp>

#include "dataset_fixture.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_SUITE(data_context, DatasetFixture)

BOOST_AUTO_TEST_CASE(missing_data_error_lists_searched_paths_and_fetch_command) {
  const std::string missing_data_config = "{type: tu, path: graphs/X}";
  BOOST_CHECK_THROW(std::ignore = load(missing_data_config), MissingDataError);
  check_load_fails(missing_data_config,
                   {"test.yaml:1", (get_path() / "graphs/X").string(), "ballast fetch graphs/X"});
}

BOOST_AUTO_TEST_CASE(resolve_path_searches_source_then_config_then_data_directory) {
  const DataContext context{.config_dir = get_path() / "run", .data_dir = get_path() / "data"};
  const ConfigNode option = ConfigNode::from_scalar("a.csv", {get_path() / "base/base.yaml", 3, 1});
  for (const char* name : {"data/a.csv.gz", "run/a.csv", "base/a.csv"}) {
    const auto expected_path = write_file(name, "");
    BOOST_TEST(context.resolve_path(option) == expected_path);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
