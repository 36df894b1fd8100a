#pragma once

#include <filesystem>

// File names in an output directory that several modules depend on.
namespace ballast {

inline constexpr const char* results_file_name = "results.h5";
inline constexpr const char* manifest_file_name = "manifest.h5";
inline constexpr const char* model_file_name = "model.h5";
/// The copy of a suite's config file in its output directory.
inline constexpr const char* suite_file_name = "suite.yaml";

inline bool is_run_directory(const std::filesystem::path& directory) {
  return exists(directory / manifest_file_name) || exists(directory / results_file_name);
}

inline bool is_suite_directory(const std::filesystem::path& directory) {
  return is_regular_file(directory / suite_file_name) && !is_run_directory(directory);
}

}  // namespace ballast
