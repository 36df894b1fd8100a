#include "http_server.hpp"

#include <chrono>

namespace ballast::testing {
namespace {

const std::string series_text = "@data\n7,8\n";
const ArchiveMembers series_members{{"Wave_TRAIN.ts", series_text}};

// Returns Zenodo's JSON for a record whose files all have the size of `series_text`.
std::string make_zenodo_record(const HttpServer& server, const StringVector& file_names) {
  std::string files;
  for (const std::string& name : file_names) {
    files += fmt::format(R"({0}{{"key": "{1}", "size": {2}, "links": {{"self": "{3}/f/{1}"}}}})",
                         files.empty() ? "" : ",", name, series_text.size(), server.get_address());
  }
  return R"({"title": "\ud83c\udf0a", "files": [)" + files + "]}";
}

std::string make_search_response(const std::string& records) {
  return make_response(200, R"({"hits": {"hits": [)" + records + "]}}");
}

BOOST_FIXTURE_TEST_SUITE(fetch_sources, FetchFixture)

BOOST_AUTO_TEST_CASE(fetch_honours_retry_after_header) {
  const HttpServer server(
      {make_response(429, "", "Retry-After: 2\r\n"), make_zip_response(series_members)});
  const auto start = std::chrono::steady_clock::now();
  run(server.make_fetch_command("timeseries/Wave"));
  BOOST_CHECK(std::chrono::steady_clock::now() - start >= std::chrono::seconds(2));
}

BOOST_AUTO_TEST_CASE(excessive_retry_after_is_reported_without_waiting) {
  const HttpServer server({make_response(503, "", "Retry-After: 86400\r\n")});
  check_contains(try_run(server.make_fetch_command("timeseries/Wave")).err,
                 {"cannot download", "retry after 86400 s"});
}

BOOST_AUTO_TEST_CASE(interrupted_download_resumes_with_a_range_request) {
  const std::string zip = make_zip(series_members);
  const std::string full_response = make_response(200, zip, "ETag: \"v1\"\r\n");
  const std::string range_header =
      fmt::format("Content-Range: bytes 50-{}/{}\r\n", zip.size() - 1, zip.size());
  HttpServer server({full_response.substr(0, full_response.size() - zip.size() + 50),
                     make_response(206, zip.substr(50), range_header)});
  run(server.make_fetch_command("timeseries/Wave"));
  server.stop();
  check_contains(server.requests.at(1), {"Range: bytes=50-", "If-Range: \"v1\""});
  BOOST_TEST(read_file(get_path() / "data/timeseries/Wave/Wave_TRAIN.ts") == series_text);
}

BOOST_AUTO_TEST_CASE(fetch_unqualified_name_tries_next_collection_after_error) {
  for (const std::string& response : {make_response(403), make_response(200, "<p>No</p>")}) {
    const HttpServer server({response, make_zip_response(series_members)});
    BOOST_TEST(run(server.make_fetch_command("Wave")).out == "data/timeseries/Wave\n");
    std::filesystem::remove_all(get_path() / "data");
  }
}

BOOST_AUTO_TEST_CASE(fetch_rejects_duplicate_names_only_for_data_files) {
  const HttpServer server(
      {make_zip_response({{"a/Wave_TRAIN.ts", series_text}, {"b/Wave_TRAIN.ts", series_text}}),
       make_zip_response({{"Wave_TRAIN.ts", series_text}, {"a/NOTES", "a"}, {"b/NOTES", "b"}})});
  check_fails(server.make_fetch_command("timeseries/Wave"), {"several datasets"});
  run(server.make_fetch_command("timeseries/Wave"));
  BOOST_TEST(read_file(get_path() / "data/timeseries/Wave/2/NOTES") == "b");
}

BOOST_AUTO_TEST_CASE(corrupt_download_is_rejected) {
  std::string zip = make_zip(series_members);
  zip[zip.find("PK\x07\x08") + 4] ^= 1;
  zip[zip.find("PK\x01\x02") + 16] ^= 1;
  const HttpServer server({make_response(200, zip)});
  check_fails(server.make_fetch_command("timeseries/Wave"), {"checksum"});
}

BOOST_AUTO_TEST_CASE(fetch_passes_ca_bundle_variables_to_libcurl) {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const HttpServer server;  // libcurl loads the bundle once it has connected
    const ProcessResult result = run_shell(fmt::format(
        "env -u CURL_CA_BUNDLE {}=missing.pem {} fetch graphs/G --data-dir data --from {}",
        variable, get_program_path(), server.get_address("https")));
    check_contains(result.err, {"missing.pem"});
  }
}

BOOST_AUTO_TEST_CASE(zenodo_search_selects_the_record_by_its_file_names) {
  HttpServer server;
  const std::string other_record = make_zenodo_record(server, {"Wave2_TRAIN.ts", "Wave2_TEST.ts"});
  const std::string matching_record =
      make_zenodo_record(server, {"Wave.png", "Wave_TRAIN.ts", "Wave_TEST.ts", "Wave_eq_TRAIN.ts"});
  server.start({make_search_response(other_record + "," + matching_record),
                make_response(200, series_text), make_response(200, series_text)});
  run(server.make_fetch_command("timeseries/Wave", "--zenodo"));
  BOOST_TEST(server.stop() ==
             (StringVector{"/api/communities/tsml/records?q=Wave&sort=newest&size=25&page=1",
                           "/f/Wave_TRAIN.ts", "/f/Wave_TEST.ts"}));
  BOOST_TEST(list_fetched_paths() ==
             (StringVector{"timeseries", "timeseries/Wave", "timeseries/Wave/Wave_TEST.ts",
                           "timeseries/Wave/Wave_TRAIN.ts"}));
}

BOOST_AUTO_TEST_CASE(zenodo_community_is_listed_when_the_search_finds_nothing) {
  HttpServer server;
  std::string full_page = "{}";
  for (int i = 1; i < 25; ++i) full_page += ",{}";
  server.start({make_search_response(""), make_search_response(full_page),
                make_search_response(make_zenodo_record(server, {"Wave.zip"})),
                make_zip_response(series_members)});
  run(server.make_fetch_command("timeseries/Wave", "--zenodo"));
  check_contains(server.stop().at(2), {"?q=&", "page=2"});
}

BOOST_AUTO_TEST_CASE(zenodo_file_must_have_the_size_in_its_record) {
  HttpServer server;
  server.start({make_response(200, make_zenodo_record(server, {"Wave_TRAIN.ts", "Wave_TEST.ts"})),
                make_response(200, "@data\n7\n")});
  check_fails(server.make_fetch_command("timeseries/Wave --record 42", "--zenodo"),
              {"Wave_TRAIN.ts has 8 bytes"});
  BOOST_TEST(server.stop().at(0) == "/api/records/42");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ballast::testing
