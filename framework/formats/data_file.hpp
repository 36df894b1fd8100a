#pragma once

#include <ballast/formats/columns.hpp>
#include <ballast/formats/csv_layout.hpp>
#include <ballast/formats/fcs_panel.hpp>
#include <ballast/formats/infinite_death.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>

namespace ballast {

/// The options for reading files that contain one item each.
struct FileOptions {
  /// If unset: a diagram for `.pers` and for a table with birth and death columns, else a cloud.
  std::optional<Kind> kind;
  std::string unit;  ///< the unit of a diagram; `squared_radius` is converted to `radius`
  InfiniteDeath infinite_death;
  CsvOptions csv;
  ColumnOptions columns;
  std::string array;  ///< the name of an array in an NPZ file
  FcsOptions fcs;
  /// FCS channels whose values show that they are not measurements
  StringVector auxiliary_markers;
  std::string encoding;
  bool uses_format_1_rules = false;  ///< see `DataContext`
  bool splits_colours = false;       ///< PNG and TIFF give the channels red, green and blue
};

struct FileContents {
  Channels channels;
  Item item;
  StringVector column_labels;   ///< by axis; see `get_column_label`
  StringVector unused_columns;  ///< tables only: the columns that no option mentions
  Panel panel;                  ///< FCS files only
};

/// Reads one item from `file`, in the format that `identify_format` detects.
FileContents read_data_file(const std::filesystem::path& file, const FileOptions& options);

/// Converts `array` to an item of `options.kind`.
FileContents make_array_contents(Image array, const FileOptions& options);
/// Converts `table`, which has one point per row, to an item of `options.kind`. The names in
/// `columns` may be empty.
FileContents make_point_contents(Measure table, const FileOptions& options,
                                 const StringVector& columns);

/// Calls `select_bar_columns` if `kind` is a diagram, else `select_columns`.
ColumnSelection select_columns_by_kind(Kind kind, const StringVector& columns,
                                       const std::vector<bool>& is_candidate,
                                       const ColumnOptions& column_options);

/// Converts `bars`, points ([dimension,] birth, death), to one diagram per homology dimension.
FileContents make_diagram_contents(const Measure& bars, const FileOptions& options);
/// Returns the channel of a diagram that is read with `options`.
Channel make_imported_diagram_channel(std::string name, const FileOptions& options);

/// Returns whether `source` has a format other than a table, and therefore contains one item.
bool has_item_format(const Source& source);

/// Returns the name of the input channel for `kind`, such as `points`, `series` or `image`.
std::string get_default_channel_name(Kind kind);

}  // namespace ballast
