#pragma once

#include <ballast/core/exit_hook.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace ballast {

/// A hidden file that marks a directory as in use by this process, without file locking. A lease
/// expires when this object is destroyed or its process exits. The same host detects the exit
/// immediately; other hosts detect it when the file has not been renewed for two minutes.
class Lease {
 public:
  struct Holder {
    std::string process;  ///< such as "process 4711 on node12"
    std::vector<std::string> values;
  };

  /// `scope` consists of lower-case letters. No entry of `values` may contain a line break.
  Lease(const std::filesystem::path& directory, std::string_view scope,
        const std::vector<std::string>& values);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// Returns the holders of the unexpired leases in `directory` with this `scope`, including this
  /// process.
  static std::vector<Holder> list_holders(const std::filesystem::path& directory,
                                          std::string_view scope);

 private:
  std::filesystem::path file_;
  ExitHook cleanup_hook_;
  std::jthread renewal_thread_;
};

/// Creates the output directory and takes a lease on it. Throws an InputError if a lease with the
/// same `scope` and another `identity` exists. Processes with equal `identity` share the directory.
std::unique_ptr<Lease> claim_directory(const std::filesystem::path& directory,
                                       std::string_view scope, const std::string& identity);

}  // namespace ballast
