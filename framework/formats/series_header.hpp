#pragma once

#include <ballast/formats/lines.hpp>

namespace ballast {

/// The metadata that precedes the data lines of a series file.
struct SeriesHeader {
  enum class Syntax {
    plain,                ///< the label, then the values
    ts,                   ///< sktime and aeon
    flat_arff,            ///< an attribute for each step
    relational_arff,      ///< UEA: a row of the relation for each dimension
    multi_instance_arff,  ///< Weka: a bag id, then a row of the relation for each point
  };

  Syntax syntax = Syntax::plain;
  bool has_label = true;
  bool has_timestamps = false;
  StringVector classes;          ///< as declared; empty for regression
  StringVector attribute_names;  ///< ARFF only: the value attributes
  size_t length = 0;             ///< 0: variable length
  size_t dimension = 0;          ///< 0: inferred from the first series
};

/// Reads a `.ts` header, up to and including the line `@data`.
SeriesHeader read_ts_header(LineReader& lines);
/// Reads an ARFF header, up to and including the line `@data`.
SeriesHeader read_arff_header(LineReader& lines);

/// Advances `lines` to the next line that is not a comment. Returns false at the end of the file.
bool read_content_line(LineReader& lines);

/// Removes the last cell, which may be quoted, and its `separator` from `text`, and returns the
/// cell.
std::string_view pop_last_cell(std::string_view& text, char separator);

}  // namespace ballast
