#pragma once

#include <ballast/datasets/reader_options.hpp>

namespace ballast {

/// One input file of an item.
struct ListedFile {
  std::filesystem::path path;
  std::string channel;  ///< empty: use the file's default channel name
};

/// The mapping from items to their input files.
struct FileList {
  std::vector<ItemMetadata> items;
  std::vector<std::vector<ListedFile>> files;      ///< indexed by item
  std::optional<std::filesystem::path> list_path;  ///< the CSV file list, if there is one
  InputSchema schema{.has_ids = false};
  StringVector notes;  ///< about skipped directories that may contain data
  StringVector warnings;
};

/// Lists the input files of a `files` config, whose `path` is a CSV file list, a directory with a
/// subdirectory per class, or a single file.
FileList list_files(const ConfigNode& options, const DataContext& context);

/// Returns whether `source` is documentation, metadata or a script. All other files are read as
/// data, so that none is skipped silently.
bool is_auxiliary_file(const Source& source);

/// Returns whether `file` is a table with the columns that the `file` option in `options` refers
/// to.
bool is_file_list(const std::filesystem::path& file, const ConfigNode& options);

}  // namespace ballast
