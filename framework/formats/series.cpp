#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/imputation.hpp>
#include <ballast/formats/series.hpp>
#include <ballast/formats/timestamps.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

bool is_nan(double value) { return std::isnan(value); }

bool is_decreasing(std::string_view earlier, std::string_view later) {
  if (const auto earlier_time = parse_double(earlier), later_time = parse_double(later);
      earlier_time && later_time)
    return *later_time < *earlier_time;
  // Dates in the same format sort lexicographically, unless their UTC offsets differ.
  if (later >= earlier) return false;
  const auto earlier_time = parse_timestamp(earlier);
  const auto later_time = parse_timestamp(later);
  // A time without a date may wrap around at midnight.
  return earlier_time && later_time && *later_time < *earlier_time &&
         earlier.find_first_of("-/") == 4;
}

}  // namespace

SeriesReader::SeriesReader(const Source& source) : lines_(source) {
  const std::string extension = source.get_extension();
  if (extension == ".tsf") {
    lines_.throw_error_at_line(
        0,
        "the .tsf format of the Monash forecasting archive is not supported; convert "
        "it to .ts, or to a table with a row for each step");
  }
  if (extension == ".ts") header_ = read_ts_header(lines_);
  if (extension == ".arff") header_ = read_arff_header(lines_);
}

// Fills `fields_`, and returns the label.
std::string_view SeriesReader::split_line() {
  constexpr auto npos = std::string_view::npos;
  const Syntax syntax = header_.syntax;
  std::string_view remaining = lines_.get_line();
  fields_.clear();
  if (syntax == Syntax::plain) {
    remaining.remove_prefix(remaining.find_first_not_of(' '));
    if (remaining.starts_with('@'))
      throw_error("this line starts a .ts or ARFF header; rename the file to end in .ts or .arff");
    const size_t closing_quote =
        is_quote(remaining.front()) ? remaining.find(remaining.front(), 1) : 0;
    const std::string_view label =
        remaining.substr(0, remaining.find_first_of(" \t,;", closing_quote));
    fields_.push_back(remaining.substr(std::min(label.size() + 1, remaining.size())));
    return strip_quotes(label);
  }
  remaining = trim(remaining);
  if (remaining.starts_with('{'))
    throw_error("sparse ARFF is not supported; save the file as dense ARFF");
  const std::string_view label =
      header_.has_label ? pop_last_cell(remaining, syntax == Syntax::ts ? ':' : ',') : "";
  if (syntax == Syntax::ts && !header_.has_timestamps) {
    split_cells(':', remaining, fields_);
    return label;
  }
  if (syntax == Syntax::relational_arff) remaining = strip_quotes(remaining);
  if (has_bags()) {
    std::string_view id = trim(remaining);
    remaining = pop_last_cell(id, ',');
    bag_id_ = strip_quotes(id);
  }
  // Timestamps may contain colons.
  const std::string_view separator = syntax == Syntax::ts ? "):" : "\\n";
  for (size_t end = 0; end != npos; remaining.remove_prefix(end == npos ? 0 : end + 2)) {
    end = remaining.find(separator);
    fields_.push_back(remaining.substr(0, header_.has_timestamps && end != npos ? end + 1 : end));
  }
  return label;
}

// Tests the first line of a plain file. A header must name the first column as the label.
bool SeriesReader::is_column_header(std::string_view label) const {
  constexpr std::array<std::string_view, 5> label_names{"label", "class", "target", "y", "labels"};
  Cells timestamps;
  const Cells cells = split_values(fields_.front(), timestamps);
  const bool has_names = std::ranges::any_of(cells, is_text);
  const auto is_next_integer = [](std::string_view first, std::string_view second) {
    return parse_double(first).value_or(not_a_number) + 1 == parse_double(second);
  };
  const bool is_numbered =
      cells.size() > 1 && (cells[0] == "0" || cells[0] == "1") &&
      std::ranges::adjacent_find(cells, std::not_fn(is_next_integer)) == cells.end();
  if (std::ranges::contains(label_names, to_lower(label))) return has_names || is_numbered;
  const bool has_only_names =
      has_names && std::ranges::none_of(cells, [](auto cell) { return is_number(cell); });
  if (!is_number(label) && (has_only_names || (label.empty() && (has_names || is_numbered)))) {
    throw_error(
        "this header or title is not supported: each row must hold the label, then the values, "
        "and a header must start with `label`; for a row for each step, use `type: table` with "
        "`kind: series`");
  }
  return false;
}

bool SeriesReader::next_series() {
  std::string_view label;
  // Spreadsheets write an empty row as a sequence of separators.
  do {
    if (!read_content_line(lines_)) return false;
    label = split_line();
  } while (lines_.get_line().find_first_not_of(" \t,;") == std::string_view::npos ||
           (header_.syntax == Syntax::plain && std::exchange(is_first_line_, false) &&
            is_column_header(label)));
  if (fields_.front().empty())
    throw_error("expected a series and its label, found " + quote_text(lines_.get_line()));
  if (header_.dimension == 0) header_.dimension = fields_.size();
  if (!has_bags() && fields_.size() != get_dimension())
    throw_error(
        fmt::format("this series has {} dimensions, expected {}", fields_.size(), get_dimension()));
  set_label(label);
  return true;
}

void SeriesReader::set_label(std::string_view cell) {
  const StringVector& classes = header_.classes;
  label_ = normalise_label(cell);
  if (label_.empty() || classes.empty() || std::ranges::contains(classes, label_)) return;
  // sktime may write a class in different letter case in the header and in the data.
  const auto declared_class = std::ranges::find(classes, to_lower(label_), to_lower);
  if (declared_class == classes.end()) {
    throw_error(fmt::format("the label {} is not among the classes in the header: {}",
                            quote_text(cell), join(classes)));
  }
  label_ = *declared_class;
}

StringVector SeriesReader::get_axes() const {
  if (has_bags()) return header_.attribute_names;
  StringVector axes;
  while (axes.size() < get_dimension()) axes.push_back(fmt::format("dim{}", axes.size() + 1));
  return axes;
}

SeriesReader::ValueCounts SeriesReader::count_values() const {
  Cells timestamps;
  const Cells cells = split_values(fields_.front(), timestamps);
  ValueCounts counts{has_bags() ? fields_.size() : cells.size()};
  // Every missing-value marker is empty or contains one of these characters.
  const auto has_marker = [](std::string_view field) {
    return field.contains('?') || field.contains('n') || field.contains('N');
  };
  if (std::ranges::any_of(fields_, has_marker) || std::ranges::contains(cells, "", strip_quotes))
    counts.missing_value_count =
        std::ranges::count_if(parse_values(timestamps).coordinates, is_nan);
  return counts;
}

Cells SeriesReader::split_values(std::string_view field, Cells& timestamps) const {
  Cells cells;
  if (header_.syntax != Syntax::plain) {
    split_cells(',', field, cells);
  } else if (field.contains('\t')) {
    split_cells('\t', field, cells);  // keeps empty cells
  } else {
    split_tokens(field, cells);
  }
  if (!header_.has_timestamps) return cells;
  Cells values;
  Cells field_timestamps;
  for (size_t i = 0; i < cells.size(); i += 2) {
    if (i + 1 == cells.size() || !cells[i].starts_with('(') || !cells[i + 1].ends_with(')')) {
      throw_error("expected (time,value), found " + quote_text(cells[i]));
    }
    field_timestamps.push_back(trim(cells[i].substr(1)));
    values.push_back(trim(cells[i + 1].substr(0, cells[i + 1].size() - 1)));
  }
  if (std::ranges::adjacent_find(field_timestamps, is_decreasing) != field_timestamps.end())
    throw_error("the timestamps are not in order");
  if (!timestamps.empty() && timestamps != field_timestamps) {
    throw_error(
        "the dimensions have different timestamps, which is not supported; list every timestamp in "
        "each dimension, with ? for a missing value");
  }
  timestamps = std::move(field_timestamps);
  return values;
}

// Missing values are NaN, and missing steps at the end are removed.
Measure SeriesReader::parse_values(Cells& timestamps) const {
  const size_t width = get_dimension();
  const size_t declared_count = has_bags() ? width : header_.length;
  size_t cell_count = declared_count;
  DoubleVector values;
  for (size_t field = 0; field < fields_.size(); ++field) {
    const Cells cells = split_values(fields_[field], timestamps);
    if (cell_count == 0) cell_count = cells.size();
    if (cells.size() != cell_count) {
      throw_error(
          fmt::format("{} {} has {} values, expected {}{}", has_bags() ? "point" : "dimension",
                      field + 1, cells.size(), cell_count,
                      declared_count > 0 ? ""
                                         : "; dimensions of different lengths are not supported, "
                                           "so resample them to one rate"));
    }
    // A line that is too short for all fields fails at a later field; skipping avoids a large
    // allocation.
    if (cell_count * fields_.size() > lines_.get_line().size()) continue;
    values.resize(cell_count * fields_.size());
    for (size_t i = 0; i < cell_count; ++i) {
      double& value = values[has_bags() ? field * width + i : i * width + field];
      const std::string_view cell = strip_quotes(cells[i]);
      if (try_parse_double(cell, value) && !std::isinf(value)) continue;
      // pandas writes a missing value as an empty cell; in the other syntaxes that indicates
      // truncation.
      const bool is_missing_value =
          cell.empty() ? header_.syntax == Syntax::plain : is_missing(cell);
      value = is_missing_value ? not_a_number : lines_.parse_finite(cell);
    }
  }
  const auto last_value = std::find_if_not(values.rbegin(), values.rend(), is_nan);
  values.resize(width * ceil_div(values.rend() - last_value, width));
  if (values.empty()) throw_error("this series has no value");
  return counting_measure(width, std::move(values));
}

std::vector<long double> SeriesReader::parse_times(const Cells& timestamps) const {
  std::vector<long double> times;
  for (const std::string_view timestamp : timestamps) {
    const auto time = parse_timestamp(timestamp);
    if (!time) {
      throw_error(
          fmt::format("cannot interpolate by the timestamp {}; write numbers or ISO 8601 dates, or "
                      "set `missing: drop`",
                      quote_text(timestamp)));
    }
    times.push_back(*time);
  }
  if (!std::ranges::is_sorted(times)) throw_error("the timestamps are not in order");
  return times;
}

Measure SeriesReader::parse_series(MissingValuePolicy policy) const {
  Cells timestamps;
  Measure series = parse_values(timestamps);
  if (std::ranges::none_of(series.coordinates, is_nan)) return series;
  if (policy == MissingValuePolicy::drop) return drop_incomplete_points(series);
  if (has_bags()) throw_error("a value of this bag is missing; `missing: drop` drops such points");
  if (policy == MissingValuePolicy::reject)
    throw_error("a value is missing; set `missing` to interpolate or drop");
  const auto times = parse_times(policy == MissingValuePolicy::interpolate ? timestamps : Cells{});
  for (size_t axis = 0; axis < get_dimension(); ++axis) {
    if (!interpolate_axis(series, axis, times))
      throw_error(fmt::format("dimension {} has no value", axis + 1));
  }
  return series;
}

}  // namespace ballast
