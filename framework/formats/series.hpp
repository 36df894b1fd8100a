#pragma once

#include <ballast/formats/series_header.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// The handling of a missing value within a series. Trailing missing steps are padding, and are
/// always removed.
enum class MissingValuePolicy {
  interpolate,           ///< linearly in time; at either end, the nearest value
  interpolate_by_index,  ///< linearly in the step index
  drop,                  ///< removes the entire step
  reject,
};

/// Reads the time series of a file, one per line: `.ts`, ARFF (flat or relational), or else the UCR
/// archive's plain rows, which start with the label. Multi-instance ARFF contains bags of points.
class SeriesReader {
 public:
  struct ValueCounts {
    size_t step_count = 0;           ///< padding included
    size_t missing_value_count = 0;  ///< padding excluded
  };

  explicit SeriesReader(const Source& source);

  /// Advances to the next series without parsing its values. Returns false at the end of the file.
  bool next_series();
  /// Returns the class or the regression target, or an empty string if there is none.
  [[nodiscard]] const std::string& get_label() const { return label_; }
  /// Returns whether the items are unordered bags of points, which have ids and named axes.
  [[nodiscard]] bool has_bags() const { return header_.syntax == Syntax::multi_instance_arff; }
  [[nodiscard]] const std::string& get_bag_id() const { return bag_id_; }
  [[nodiscard]] StringVector get_axes() const;
  [[nodiscard]] size_t get_dimension() const { return header_.dimension; }
  /// Counts the steps and missing values. Parses the numbers only if some may be missing.
  [[nodiscard]] ValueCounts count_values() const;
  /// Returns one point of weight 1 per step, in order. Timestamps are used only for interpolation.
  [[nodiscard]] Measure parse_series(MissingValuePolicy policy) const;

  [[noreturn]] void throw_error(std::string_view cause) const { lines_.throw_error(cause); }

 private:
  using Syntax = SeriesHeader::Syntax;

  std::string_view split_line();
  [[nodiscard]] bool is_column_header(std::string_view label) const;
  void set_label(std::string_view cell);
  [[nodiscard]] Cells split_values(std::string_view field, Cells& timestamps) const;
  [[nodiscard]] Measure parse_values(Cells& timestamps) const;
  [[nodiscard]] std::vector<long double> parse_times(const Cells& timestamps) const;

  LineReader lines_;
  SeriesHeader header_;
  bool is_first_line_ = true;
  std::string label_;
  std::string bag_id_;
  Cells fields_;  // the current line's dimensions, or the points of its bag
};

}  // namespace ballast
