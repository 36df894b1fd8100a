#include <ballast/core/error.hpp>
#include <ballast/formats/download/download.hpp>
#include <ballast/formats/download/zenodo.hpp>

// yaml-cpp rejects the surrogate pairs that JSON writes for some characters.
#define BOOST_BIND_GLOBAL_PLACEHOLDERS
#include <boost/property_tree/json_parser.hpp>

namespace ballast {
namespace {

using Json = boost::property_tree::ptree;

// Calls `handle_response` on the JSON at `url`. Returns false if the resource does not exist.
bool read_response(const std::string& url, const std::filesystem::path& file,
                   const std::function<void(const Json&)>& handle_response) {
  const bool exists = download_file(url, file);
  try {
    if (exists) {
      Json response;
      boost::property_tree::read_json(file.string(), response);
      handle_response(response);
    }
  } catch (const boost::property_tree::ptree_error& error) {
    throw InputError("{}: the response is not a Zenodo record: {}", url, error.what());
  }
  std::filesystem::remove(file);
  return exists;
}

ZenodoRecord parse_record(const Json& json) {
  ZenodoRecord record;
  const Json empty_list;
  for (const auto& [index, file] : json.get_child("files", empty_list)) {
    record[file.get("key", "")] = {file.get("links.self", ""), file.get<size_t>("size", 0)};
  }
  return record;
}

}  // namespace

std::optional<ZenodoRecord> ZenodoClient::fetch_record(size_t id) const {
  std::optional<ZenodoRecord> record;
  read_response(fmt::format("{}/api/records/{}", server, id), temporary_file,
                [&](const Json& response) { record = parse_record(response); });
  return record;
}

std::optional<ZenodoRecord> ZenodoClient::find_record(
    const std::string& community, const std::string& query,
    const std::function<bool(const ZenodoRecord&)>& predicate) const {
  constexpr size_t page_size = 25;  // the maximum without an access token
  constexpr size_t max_page_count = 80;
  std::optional<ZenodoRecord> record;
  bool has_next_page = true;
  for (size_t page = 1; !record && has_next_page && page <= max_page_count; ++page) {
    has_next_page = false;
    const std::string url =
        fmt::format("{}/api/communities/{}/records?q={}&sort=newest&size={}&page={}", server,
                    community, query, page_size, page);
    read_response(url, temporary_file, [&](const Json& response) {
      const Json& hits = response.get_child("hits.hits");
      has_next_page = hits.size() >= page_size;
      for (const auto& [index, hit] : hits) {
        if (ZenodoRecord candidate = parse_record(hit); !record && predicate(candidate))
          record = std::move(candidate);
      }
    });
  }
  return record;
}

}  // namespace ballast
