#pragma once

#include <ballast/formats/source.hpp>

// File format detection, from a single table of extensions and magic bytes.
namespace ballast {

enum class FileFormat {
  table,
  pers,
  off,
  obj,
  npy,
  npz,
  png,
  tiff,
  fcs,
  hdf5,
  series,
  unsupported
};

struct FormatDescription {
  FileFormat format = FileFormat::table;
  std::string_view name = "a table";  ///< includes the indefinite article
  std::string_view hint;              ///< the suggested fix when the format is rejected

  /// Returns the suffix of an error message: "is a GIF image, a format that is not supported; ...".
  [[nodiscard]] std::string format_error_message() const;
};

/// Identifies the format from the lower-case `extension` and the `first_bytes` of a file.
FormatDescription identify_format(std::string_view extension, std::string_view first_bytes);

/// Identifies the format of `source`. Opens the file only if its extension is unknown.
FormatDescription identify_format(const Source& source);

/// Throws an InputError that names the file's format unless it is a table.
void check_is_table(const Source& source);

}  // namespace ballast
