#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace ballast {

struct ZenodoFile {
  std::string url;
  size_t size = 0;  ///< in bytes; 0 if the record does not state it
};

/// The files of a record, by name.
using ZenodoRecord = std::map<std::string, ZenodoFile>;

/// A client of Zenodo's REST API.
struct ZenodoClient {
  std::string server;
  std::filesystem::path temporary_file;  ///< receives each response

  [[nodiscard]] std::optional<ZenodoRecord> fetch_record(size_t id) const;
  /// Returns the newest record of `community` that satisfies `predicate`, among the results for
  /// `query`. An empty query lists all records.
  [[nodiscard]] std::optional<ZenodoRecord> find_record(
      const std::string& community, const std::string& query,
      const std::function<bool(const ZenodoRecord&)>& predicate) const;
};

}  // namespace ballast
