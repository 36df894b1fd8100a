#pragma once

#include <ballast/runner/sweep_point.hpp>

// A fingerprint records the inputs of a run: the build, the resolved config, and the data files
// with their digests. Manifests, results and models store one, so that a later run that cannot
// reuse them can report what has changed.
namespace ballast {

DataTree make_fingerprint(const Study& study, const DatasetCache& dataset_cache,
                          const RunOptions& run_options);

/// Reads the fingerprint of a manifest.h5, results.h5 or model.h5; empty if `file` cannot be read.
/// If the file stores no fingerprint, the result has the build and no data files.
DataTree read_fingerprint(const std::filesystem::path& file);

/// Returns a description such as "another config (seed was 1, is 2) and other data (a.csv has
/// changed)", or an empty string if `previous` and `current` do not differ.
std::string describe_changes(const DataTree& previous, const DataTree& current);

/// Returns the config files and data files of `fingerprint`.
std::vector<std::filesystem::path> list_input_files(const DataTree& fingerprint);

/// Throws an InputError if `directory`, the value of the flag `option`, contains data files that
/// were found by a directory scan: later scans would skip them, or read the outputs as data.
void require_no_scanned_data(const std::filesystem::path& directory, std::string_view option,
                             const DataTree& fingerprint);

}  // namespace ballast
