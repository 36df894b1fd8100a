#include "commands/region_listing.hpp"

#include <ballast/core/json.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/text_table.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t max_class_column_count = 4;

// JSON has no infinity, but parsers round an overflowing number to it.
std::string format_json_number(double value) {
  if (std::isinf(value)) return value > 0 ? "1e999" : "-1e999";
  return std::isnan(value) ? "null" : fmt::format("{}", value);
}

std::string format_json_array(std::span<const double> values) {
  StringVector elements;
  for (const double value : values) elements.push_back(format_json_number(value));
  return '[' + join(elements) + ']';
}

std::string format_json_value(const RegionListing::Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? quote_json(*text) : format_json_number(std::get<double>(value));
}

class JsonObject {
 public:
  void add(const std::string& key, const std::string& json) {
    members_.push_back(quote_json(key) + ": " + json);
  }
  [[nodiscard]] std::string format() const { return '{' + join(members_) + '}'; }

 private:
  StringVector members_;
};

// An open end is NaN.
std::array<double, 2> get_finite_ends(const RegionDescription::AxisBounds& bounds) {
  return {bounds.low == -infinity ? not_a_number : bounds.low,
          bounds.high == infinity ? not_a_number : bounds.high};
}

void add_region_members(JsonObject& object, const RegionDescription& region) {
  object.add("channel", quote_json(region.channel));
  object.add("shape", quote_json(region.shape));
  object.add("weighting", quote_json(region.weighting));
  JsonObject coordinates;
  JsonObject units;
  for (const auto& side : region.bounds) {
    coordinates.add(side.axis, format_json_array(get_finite_ends(side)));
    if (!side.unit.empty()) units.add(side.axis, quote_json(side.unit));
  }
  for (size_t axis = 0; axis < region.centre.size(); ++axis) {
    coordinates.add(region.axes[axis], format_json_number(region.centre[axis]));
    if (!region.unit.empty()) units.add(region.axes[axis], quote_json(region.unit));
  }
  if (region.parameters.contains("normal")) {
    for (const std::string& axis : region.axes) {
      if (!region.unit.empty()) units.add(axis, quote_json(region.unit));
    }
  } else {
    object.add(region.centre.empty() ? "bounds" : "centre", coordinates.format());
  }
  if (region.radius) object.add("radius", format_json_number(*region.radius));
  object.add("units", units.format());
  JsonObject parameters;
  for (const auto& [name, values] : region.parameters)
    parameters.add(name, format_json_array(values));
  if (!region.parameters.empty()) object.add("parameters", parameters.format());
}

std::string format_json_row(const RegionListing& listing, const RegionListing::Row& row) {
  JsonObject object;
  for (size_t c = 0; c < row.values.size(); ++c)
    object.add(listing.column_names[c], format_json_value(row.values[c]));
  add_region_members(object, row.region);
  JsonObject means;
  for (size_t k = 0; k < row.class_means.size(); ++k)
    means.add(listing.classes[k], format_json_number(row.class_means[k]));
  object.add("class_means", row.class_means.empty() ? "null" : means.format());
  JsonObject quartiles;
  for (size_t k = 0; k < row.class_quartiles.size() / 3; ++k) {
    quartiles.add(listing.classes[k],
                  format_json_array(std::span(row.class_quartiles).subspan(3 * k, 3)));
  }
  object.add("class_quartiles", row.class_quartiles.empty() ? "null" : quartiles.format());
  return object.format();
}

// Returns the name and the text of each of the cells that differ between shapes.
std::vector<std::pair<std::string, std::string>> list_shape_cells(const RegionDescription& region) {
  std::vector<std::pair<std::string, std::string>> cells;
  for (const auto& side : region.bounds) {
    const auto [low, high] = get_finite_ends(side);
    cells.emplace_back("low:" + side.axis, format_csv_number(low));
    cells.emplace_back("high:" + side.axis, format_csv_number(high));
    if (!side.unit.empty()) cells.emplace_back("unit:" + side.axis, side.unit);
  }
  for (size_t axis = 0; axis < region.centre.size(); ++axis) {
    cells.emplace_back("centre:" + region.axes[axis], format_csv_number(region.centre[axis]));
    if (!region.unit.empty()) cells.emplace_back("unit:" + region.axes[axis], region.unit);
  }
  if (region.radius) cells.emplace_back("radius", format_csv_number(*region.radius));
  for (const auto& [name, values] : region.parameters) {
    cells.emplace_back(
        name, values.size() == 1 ? format_csv_number(values[0]) : format_json_array(values));
  }
  return cells;
}

}  // namespace

std::string format_json(const RegionListing& listing) {
  std::string json = fmt::format("{{\n  \"verdict\": {},\n", quote_json(listing.verdict));
  for (const auto& [name, value] : listing.summary)
    json += fmt::format("  {}: {},\n", quote_json(name), format_json_value(value));
  StringVector rows;
  for (const RegionListing::Row& row : listing.rows)
    rows.push_back("\n    " + format_json_row(listing, row));
  return json + "  \"regions\": [" + join(rows, ",") + "\n  ]\n}\n";
}

std::string format_csv(const RegionListing& listing) {
  StringVector header = listing.column_names;
  for (const std::string& name : listing.classes) header.push_back("mean:" + name);
  header.insert(header.end(), {"channel", "shape", "weighting"});
  std::map<std::string, size_t> shape_columns;
  std::vector<StringVector> lines;
  for (const RegionListing::Row& row : listing.rows) {
    StringVector& cells = lines.emplace_back();
    for (const RegionListing::Value& value : row.values) {
      const auto* text = std::get_if<std::string>(&value);
      cells.push_back(text != nullptr ? *text : format_csv_number(std::get<double>(value)));
    }
    for (size_t k = 0; k < listing.classes.size(); ++k)
      cells.push_back(row.class_means.empty() ? "" : format_csv_number(row.class_means[k]));
    cells.insert(cells.end(), {row.region.channel, row.region.shape, row.region.weighting});
    for (const auto& [name, text] : list_shape_cells(row.region)) {
      const auto [entry, is_new] = shape_columns.try_emplace(name, header.size());
      if (is_new) header.push_back(name);
      cells.resize(header.size());
      cells[entry->second] = text;
    }
  }
  std::string csv = format_csv_line(header);
  for (StringVector& cells : lines) {
    cells.resize(header.size());
    csv += format_csv_line(cells);
  }
  return csv;
}

StringVector format_class_mean_headings(const StringVector& classes) {
  if (classes.size() > max_class_column_count) return {"highest mean", "lowest mean"};
  StringVector headings;
  for (const std::string& name : classes) headings.push_back("mean in " + name);
  return headings;
}

StringVector format_class_means(const StringVector& classes, const DoubleVector& means) {
  StringVector cells;
  if (classes.size() <= max_class_column_count) {
    for (const double mean : means) cells.push_back(fmt::format("{:.4g}", mean));
    return cells;
  }
  const auto [lowest, highest] = std::ranges::minmax_element(means);
  for (const auto& mean : {highest, lowest})
    cells.push_back(fmt::format("{:.4g} in {}", *mean, classes[mean - means.begin()]));
  return cells;
}

}  // namespace ballast
