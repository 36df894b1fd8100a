#include "http_server.hpp"

namespace ballast::testing {
namespace {

BOOST_FIXTURE_TEST_CASE(fetch_retries_and_extracts_inside_data_directory, FetchFixture) {
  const std::string zip_response = make_zip_response(
      {{"G/G_A.txt", "1, 2\n"}, {"G/G_graph_indicator.txt", "1\n1\n"}, {"../../../note.txt", "?"}});
  HttpServer server(
      {make_response(503), zip_response.substr(0, zip_response.size() - 9), zip_response});
  BOOST_TEST(run(server.make_fetch_command("graphs/G")).out == "data/graphs/G\n");
  BOOST_TEST(run(server.make_fetch_command("G")).out == "data/graphs/G\n");
  BOOST_TEST(server.stop() == StringVector(3, "/graphs/G.zip"));
  BOOST_TEST(list_fetched_paths() ==
             (StringVector{"graphs", "graphs/G", "graphs/G/G_A.txt",
                           "graphs/G/G_graph_indicator.txt", "graphs/G/note.txt"}));
}

BOOST_FIXTURE_TEST_CASE(fetch_searches_both_collections_for_unqualified_name, FetchFixture) {
  HttpServer server({make_response(404), make_zip_response({{"S_TRAIN.ts", "@data\n1,2\n"}})});
  BOOST_TEST(run(server.make_fetch_command("S")).out == "data/timeseries/S\n");
  BOOST_TEST(server.stop() == (StringVector{"/graphs/S.zip", "/timeseries/S.zip"}));
}

BOOST_FIXTURE_TEST_CASE(fetch_leaves_no_files_on_failure, FetchFixture) {
  const HttpServer server({make_response(404), make_response(403), make_response(200, "<html>"),
                           make_zip_response({{"G_A.txt", "1, 2\n"}})});
  check_fails(server.make_fetch_command("graphs/G"), {"dataset 'G' not found at http://127.0.0.1"});
  const ProcessResult forbidden_result = try_run(server.make_fetch_command("graphs/G"));
  BOOST_TEST(forbidden_result.exit_status == 1);
  check_contains(forbidden_result.err, {"cannot download", "403"});
  check_fails(server.make_fetch_command("graphs/G"), {"serves no valid dataset"});
  check_fails(server.make_fetch_command("graphs/G"), {"graph_indicator"});
  check_fails(server.make_fetch_command("graphs/../G"), {"invalid dataset name"});
  BOOST_TEST(list_fetched_paths() == StringVector{"graphs"});
}

}  // namespace
}  // namespace ballast::testing
