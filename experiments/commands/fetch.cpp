#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/formats/download/download.hpp>
#include <ballast/formats/download/zenodo.hpp>

#include "commands/commands.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// A public dataset repository that serves NAME.zip.
struct DatasetRepository {
  const char* directory;
  const char* dataset_type;
  const char* url;
  const char* zenodo_community;  // searched first; may be null
};

constexpr std::array<DatasetRepository, 2> dataset_repositories{{
    {"graphs", "tu", "https://www.chrsmrrs.com/graphkerneldatasets", nullptr},
    {"timeseries", "ts", "https://timeseriesclassification.com/aeon-toolkit", "tsml"},
}};

struct FetchRequest {
  std::string name;
  std::vector<DatasetRepository> repositories;
};

// A candidate download location of a dataset.
struct FetchSource {
  DatasetRepository repository;
  std::string url;
  // Downloads the dataset's files into `directory`. Returns false if the location does not have the
  // dataset.
  std::function<bool(const fs::path& directory)> download_into;
};

FetchRequest parse_request(const std::string& argument) {
  const size_t slash_position = argument.find('/');
  FetchRequest request{argument.substr(slash_position + 1)};
  for (const DatasetRepository& repository : dataset_repositories) {
    if (slash_position == std::string::npos ||
        argument.substr(0, slash_position) == repository.directory) {
      request.repositories.push_back(repository);
    }
  }
  const auto is_name_character = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  if (request.repositories.empty() || request.name.empty() ||
      !std::ranges::all_of(request.name, is_name_character)) {
    throw InputError(
        "invalid dataset name '{}'; expected graphs/NAME or timeseries/NAME, where NAME is the "
        "dataset's name in its repository",
        argument);
  }
  return request;
}

bool download_archive(const std::string& url, const fs::path& directory) {
  const fs::path archive = directory / ".download";
  if (!download_file(url, archive)) return false;
  extract_flat_archive(archive, directory);
  fs::remove(archive);
  return true;
}

// A Zenodo record contains either NAME_TRAIN.ts and NAME_TEST.ts, or NAME.zip.
bool download_record(const std::string& server, const char* community, const std::string& name,
                     std::optional<size_t> record_id, const fs::path& directory) {
  const StringVector file_names{name + "_TRAIN.ts", name + "_TEST.ts"};
  const auto has_series = [&](const ZenodoRecord& record) {
    return record.contains(file_names[0]) && record.contains(file_names[1]);
  };
  const auto has_dataset = [&](const ZenodoRecord& record) {
    return has_series(record) || record.contains(name + ".zip");
  };
  const ZenodoClient client{server, directory / ".response"};
  auto record = record_id ? client.fetch_record(*record_id)
                          : client.find_record(community, name, has_dataset);
  // A record's title and description need not contain the name of its files.
  if (!record && !record_id) record = client.find_record(community, "", has_dataset);
  if (!record || !has_dataset(*record)) return false;
  if (!has_series(*record)) return download_archive(record->at(name + ".zip").url, directory);
  return std::ranges::all_of(file_names, [&](const std::string& file_name) {
    const ZenodoFile& file = record->at(file_name);
    if (!download_file(file.url, directory / file_name)) return false;
    const size_t size = fs::file_size(directory / file_name);
    if (file.size == 0 || file.size == size) return true;
    throw InputError("{} has {} bytes, expected {} according to its Zenodo record", file_name, size,
                     file.size);
  });
}

std::vector<FetchSource> list_sources(const FetchRequest& request, const Arguments& arguments) {
  const bool has_mirror = arguments.has("--from");
  const bool is_zenodo_only = arguments.has("--zenodo") || arguments.has("--record");
  if (has_mirror && is_zenodo_only)
    throw InputError("--from cannot be combined with --zenodo or --record");
  const auto record_id =
      arguments.has("--record") ? std::optional(arguments.get_integer("--record")) : std::nullopt;
  std::vector<FetchSource> sources;
  for (const DatasetRepository& repository : request.repositories) {
    if (repository.zenodo_community != nullptr && !has_mirror) {
      const std::string server = arguments.get_string("--zenodo", "https://zenodo.org");
      const std::string url =
          record_id ? fmt::format("{}/records/{}", server, *record_id)
                    : fmt::format("{}/communities/{}", server, repository.zenodo_community);
      sources.push_back({repository, url, [=, name = request.name](const fs::path& directory) {
                           return download_record(server, repository.zenodo_community, name,
                                                  record_id, directory);
                         }});
    }
    if (is_zenodo_only) continue;
    const std::string base_url =
        has_mirror ? fmt::format("{}/{}", arguments.get_string("--from"), repository.directory)
                   : repository.url;
    const std::string url = fmt::format("{}/{}.zip", base_url, request.name);
    sources.push_back({repository, url, std::bind_front(download_archive, url)});
  }
  if (sources.empty()) throw InputError("--zenodo and --record apply only to timeseries/NAME");
  return sources;
}

// Throws MissingData if `source` does not have the dataset.
void fetch_into(const fs::path& directory, const FetchSource& source) {
  write_directory_atomically(directory, [&](const fs::path& temporary_directory) {
    run_with_error_context([&] { return source.url + " serves no valid dataset"; },
                           [&] {
                             if (!source.download_into(temporary_directory))
                               throw MissingDataError("not found");
                             make_dataset(
                                 make_dataset_config({{"type", source.repository.dataset_type},
                                                      {"path", temporary_directory}}),
                                 {});
                           });
  });
}

fs::path fetch_dataset(const FetchRequest& request, const fs::path& data_directory,
                       const Arguments& arguments) {
  for (const DatasetRepository& repository : request.repositories) {
    fs::path directory = data_directory / repository.directory / request.name;
    if (fs::exists(directory)) return directory;
  }
  StringVector attempted_urls;
  std::exception_ptr last_error;
  const std::vector<FetchSource> sources = list_sources(request, arguments);
  for (const FetchSource& source : sources) {
    fs::path directory = data_directory / source.repository.directory / request.name;
    fmt::print(stderr, "fetching {}\n", attempted_urls.emplace_back(source.url));
    try {
      fetch_into(directory, source);
      return directory;
    } catch (const MissingDataError&) {
      continue;
    } catch (const std::system_error&) {
      throw;  // a local failure, such as a full disk
    } catch (const std::runtime_error& error) {
      // Some servers respond to an unknown name with status 403 or an HTML page.
      if (&source != &sources.back()) fmt::print(stderr, "{}\n", error.what());
      last_error = std::current_exception();
    }
  }
  if (last_error) std::rethrow_exception(last_error);
  throw InputError("dataset '{}' not found at {}; names are case-sensitive", request.name,
                   join(attempted_urls, " or "));
}

void fetch_datasets(const Arguments& arguments, const Communicator& communicator) {
  communicator.run_on_root([&] {
    const char* const default_directory = std::getenv("BALLAST_DATA");
    const fs::path data_directory = arguments.get_string(
        "--data-dir", default_directory != nullptr ? default_directory : "data");
    std::vector<FetchRequest> requests;
    for (const std::string& name : arguments.get_all("NAME"))
      requests.push_back(parse_request(name));
    for (const FetchRequest& request : requests) {
      fmt::print("{}\n", fetch_dataset(request, data_directory, arguments).string());
    }
    if (default_directory == nullptr)
      fmt::print(stderr, "to use it in a config, pass --data-dir {}\n", data_directory.string());
  });
}

}  // namespace

Command make_fetch_command() {
  return {
      "fetch",
      "Downloads public graph and time-series datasets into the data directory.",
      {{"NAME",
        "For example graphs/MUTAG or timeseries/Epilepsy. A name without a prefix is looked up in "
        "both repositories.",
        Argument::Arity::many},
       {"--data-dir", "The data directory. Default: $BALLAST_DATA, else `data`."},
       {"--from", "The URL of a mirror that serves graphs/NAME.zip and timeseries/NAME.zip."},
       {"--zenodo", "Query only this Zenodo server for time series. Default: https://zenodo.org."},
       {"--record", "The id of the Zenodo record that contains the time series, to pin a version.",
        Argument::Arity::one_integer}},
      fetch_datasets};
}

}  // namespace ballast
