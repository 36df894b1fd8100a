#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/output_directory.hpp>

#include <filesystem>
#include <optional>

namespace ballast {

/// Writes report.html and figures/ in `directory`, the output directory of a run or a suite. Reads
/// only its results.h5 files. Call it on one rank.
void write_report(const std::filesystem::path& directory, const ReplacePolicy& policy);

/// Writes one report on all `directories` in `output_directory`. If `selected_case` is set, only
/// that case is shown in detail. Returns the path of the page.
std::filesystem::path write_report(const StringVector& directories,
                                   const std::filesystem::path& output_directory,
                                   std::optional<size_t> selected_case,
                                   const ReplacePolicy& policy);

}  // namespace ballast
