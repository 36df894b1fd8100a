#pragma once

#include <ballast/datasets/datasets.hpp>
#include <ballast/formats/data_file.hpp>

// Option declarations shared by several dataset types, each with the function that parses it.
namespace ballast {

Options concatenate_options(std::initializer_list<Options> parts);

/// Declares the options `path`, with the help string `help`, and `source`.
Options make_path_options(std::string help);
/// Resolves the `path` option. If the data is missing, the error message ends with the `source`
/// option if set, else with `hint`.
std::filesystem::path locate_data(const ConfigNode& options, const DataContext& context,
                                  const std::string& hint = "");
/// Returns the suffix of a missing-data message: the `source` option if set, else `hint`.
std::string format_missing_data_hint(const ConfigNode& options, const std::string& hint = "");
/// Returns a hint that suggests `ballast fetch` for a public dataset in `collection`.
std::string format_fetch_hint(const ConfigNode& options, std::string_view collection);

/// Declares the options that select the coordinate and weight columns.
Options make_column_options();
ColumnOptions parse_column_options(const ConfigNode& options, const DataContext& context);

/// Declares the `encoding` option.
Option make_encoding_option();
/// Returns the value of `encoding_option`. Throws an error with its location if it is unknown.
std::string parse_encoding(const ConfigNode& encoding_option);
/// Returns the source at `path`, decoded with the encoding that `encoding_option` names.
Source make_text_source(const std::filesystem::path& path, const ConfigNode& encoding_option);

/// Declares the CSV dialect options, including `encoding`.
Options make_csv_options();
CsvOptions parse_csv_options(const ConfigNode& options);

/// The detected structure of a table or file list. It is stored with a model, so that prediction
/// data is read in the same way.
struct InputSchema {
  StringVector columns;            ///< of the table or list; empty strings without a header
  StringVector point_columns;      ///< vary within an item; for `files`, the first header
  bool has_ids = true;             ///< a column or the directory layout provides item ids
  bool pools_files = false;        ///< some item has several files in one channel
  StringVector auxiliary_markers;  ///< FCS channels dropped as auxiliary, based on their values

  [[nodiscard]] DataTree to_tree() const;
  /// Returns the schema of the training data in `context`; the default schema for generated data.
  static InputSchema from_context(const DataContext& context);
};

/// Declares the options that determine how an array is interpreted.
Options make_kind_options();
/// Parses the options declared by `make_kind_options` and `make_column_options`.
FileOptions parse_array_options(const ConfigNode& options, const DataContext& context);

}  // namespace ballast
