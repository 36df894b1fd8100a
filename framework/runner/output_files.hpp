#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/runner/run_options.hpp>

// Distinguishes the files that Ballast wrote in an output directory from a user's files with the
// same names.
namespace ballast {

/// The first line of the copy of a suite file. It identifies existing copies, so it must not
/// change.
inline constexpr std::string_view suite_copy_header =
    "# Ballast's copy of the suite that was run into this folder.\n";

bool is_suite_copy(const std::filesystem::path& file);
/// Returns whether `file` is HDF5 with Ballast's version attribute: a results.h5, manifest.h5 or
/// model.h5.
bool is_versioned_file(const std::filesystem::path& file);

ReplacePolicy make_replace_policy(const RunOptions& run_options, const DataTree& fingerprint);

/// Throws an InputError if the output or cache directory of `run_options` contains scanned data
/// files.
void require_separate_directories(const RunOptions& run_options, const DataTree& fingerprint);

/// Throws an InputError if `policy` forbids replacing a file that a run writes in `directory`.
void require_replaceable_results(const std::filesystem::path& directory,
                                 const ReplacePolicy& policy);

}  // namespace ballast
