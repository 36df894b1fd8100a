#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/adjacency.hpp>
#include <ballast/formats/csv.hpp>
#include <ballast/formats/data_file.hpp>
#include <ballast/formats/diagrams.hpp>
#include <ballast/formats/distances.hpp>
#include <ballast/formats/file_format.hpp>
#include <ballast/formats/npy.hpp>
#include <ballast/formats/obj.hpp>
#include <ballast/formats/off.hpp>
#include <ballast/formats/perseus.hpp>
#include <ballast/formats/raster.hpp>
#include <ballast/formats/unused_columns.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

FileContents make_single_channel_contents(Kind kind, Item::Value value, StringVector axes = {}) {
  const std::string name = get_default_channel_name(kind);
  return {{{name, kind, std::move(axes)}}, make_item(name, std::move(value))};
}

// Converts `rows`, the selected columns of a table, to an item of `kind`.
FileContents make_table_contents(Kind kind, Measure rows, const ColumnSelection& selection,
                                 const FileOptions& options) {
  if (kind == Kind::diagram) {
    const bool is_ordered =
        !options.columns.coordinates.empty() || has_diagram_columns(selection.axes);
    if (!is_ordered) move_dimension_first(rows);
    return make_diagram_contents(rows, options);
  }
  if (is_measure(kind)) return make_single_channel_contents(kind, std::move(rows), selection.axes);
  return make_array_contents({{rows.size(), rows.dimension}, std::move(rows.coordinates)}, options);
}

Image validate_image(Image image) {
  if (image.values.empty()) throw InputError("the image is empty");
  std::erase(image.shape, 1);
  if (image.shape.empty()) image.shape = {1};
  if (image.shape.size() > 3) {
    throw InputError("expected an image with 1 to 3 axes, found an array of {}",
                     format_shape(image.shape));
  }
  const auto non_finite =
      std::ranges::find_if_not(image.values, [](double x) { return std::isfinite(x); });
  if (non_finite == image.values.end()) return image;
  throw InputError("value {} of the image is {}; it must be finite",
                   non_finite - image.values.begin() + 1, *non_finite);
}

// GUDHI's programs write `field dimension birth death`, with any file extension.
bool has_field_column(const CsvLayout& layout, const ColumnOptions& column_options) {
  return layout.separator == ' ' && layout.columns == StringVector(4) &&
         column_options.coordinates.empty() && column_options.ignore.empty() &&
         column_options.weight.empty();
}

// A table without column names may start with a numeric header: Perseus extents or a row count.
std::optional<Image> parse_numeric_header(const Measure& rows, const FileOptions& options) {
  constexpr size_t min_row_count = 8;
  if (options.uses_format_1_rules || options.csv.header || rows.size() == 0) return std::nullopt;
  if (rows.dimension == 1 && options.kind.value_or(Kind::image) == Kind::image) {
    if (auto image = parse_perseus(rows.coordinates)) return image;
  }
  const auto first_row = rows.get_point(0);
  const auto body_row_count = static_cast<double>(rows.size() - 1);
  const bool is_count_header = first_row.size() == 1
                                   ? first_row[0] == body_row_count
                                   : first_row.size() == 2 &&
                                         std::ranges::max(first_row) == body_row_count &&
                                         std::ranges::min(first_row) == 2;
  if (!is_count_header || rows.size() <= min_row_count) return std::nullopt;
  throw InputError(
      "the first row contains {}, the number of rows below it; set `header: true` if it is a "
      "header, or `header: false` if it is data",
      body_row_count);
}

FileContents read_table(const Source& source, const FileOptions& options) {
  if (options.kind == Kind::distances) {
    if (auto matrix = read_triangular_distances(source))
      return make_single_channel_contents(Kind::distances, std::move(*matrix));
  }
  CsvReader reader(source, options.csv);
  const StringVector& columns = reader.get_columns();
  const Kind kind =
      options.kind.value_or(has_diagram_columns(columns) ? Kind::diagram : Kind::cloud);
  if (columns.empty() && kind == Kind::diagram) return {};
  if (columns.empty()) reader.throw_file_error("the file is empty");
  if (kind == Kind::diagram && has_field_column(reader.get_layout(), options.columns))
    return make_diagram_contents(read_pers(source), options);
  const ColumnSelection selection =
      select_columns_by_kind(kind, columns, reader.get_layout().is_numeric, options.columns);
  UnusedColumns unused_columns(reader.get_layout(), selection, kind, options);
  Measure rows{selection.axes.size()};
  reader.select_columns(selection, kind == Kind::diagram || kind == Kind::distances);
  while (reader.next_row()) {
    unused_columns.add_row(reader);
    reader.add_point(rows);
    reader.add_matching_rows(rows);
  }
  unused_columns.check_constant(reader);
  if (columns == StringVector(rows.dimension)) {
    if (auto image = parse_numeric_header(rows, options))
      return make_single_channel_contents(Kind::image, validate_image(std::move(*image)));
  }
  FileContents contents = make_table_contents(kind, std::move(rows), selection, options);
  contents.column_labels = get_column_labels(columns, selection);
  contents.unused_columns = unused_columns.get_labels();
  return contents;
}

FileContents read_npz(const Source& source, const FileOptions& options) {
  if (source.file.extension() != std::filesystem::path(source.get_name()).extension()) {
    throw InputError("an NPZ file is already compressed; remove the outer compression");
  }
  const std::vector<Source> arrays = list_sources(source.file);
  StringVector names;
  for (const Source& array : arrays) names.push_back(std::filesystem::path(array.member).stem());
  const auto read_array = [&](size_t index) {
    return run_with_source_context(
        arrays[index], [&] { return make_array_contents(read_npy(arrays[index]), options); });
  };
  if (!options.array.empty()) {
    const auto found = std::ranges::find(names, options.array);
    if (found != names.end()) return read_array(found - names.begin());
    throw InputError("the file has no array '{}'; {}", options.array,
                     suggest_name(options.array, names));
  }
  if (arrays.size() == 1) return read_array(0);
  if (options.kind != Kind::diagram)
    throw InputError("the file contains the arrays {}; select one with `array`", join(names));
  FileContents contents;
  for (size_t i = 0; i < arrays.size(); ++i) {
    FileContents array_contents = read_array(i);
    if (array_contents.channels.empty()) continue;
    if (array_contents.channels[0].name != default_diagram_name) {
      throw InputError("array '{}' has a dimension column; select it with `array`", names[i]);
    }
    contents.channels.push_back(make_imported_diagram_channel(names[i], options));
    contents.item.set(names[i], std::move(array_contents.item.get(default_diagram_name)));
  }
  return contents;
}

FileContents read_cytometry(const Source& source, const FileOptions& options) {
  FcsData fcs_data = read_fcs(source, options.fcs);
  auto [selection, panel] =
      select_channels(fcs_data, options.columns, options.auxiliary_markers, options.encoding);
  FileContents contents =
      make_table_contents(options.kind.value_or(Kind::cloud),
                          selection.apply(std::move(fcs_data.events)), selection, options);
  for (Channel& channel : contents.channels) channel.unit = to_string(fcs_data.scaling);
  contents.column_labels = selection.axes;
  contents.panel = std::move(panel);
  return contents;
}

FileContents read_image_file(const Source& source, const FileOptions& options) {
  if (options.kind.value_or(Kind::image) != Kind::image)
    throw InputError("is an image, but `kind` is {}",
                     to_string(options.kind.value_or(Kind::image)));
  const StringVector names = options.splits_colours
                                 ? StringVector{"red", "green", "blue"}
                                 : StringVector{get_default_channel_name(Kind::image)};
  std::vector<Image> images = read_raster(source, options.splits_colours);
  FileContents contents;
  for (size_t i = 0; i < names.size(); ++i) {
    contents.channels.push_back({names[i], Kind::image});
    contents.item.set(names[i], validate_image(std::move(images[i])));
  }
  return contents;
}

FileContents make_vertex_contents(Measure vertices, const FileOptions& options) {
  const StringVector empty_names(vertices.dimension);
  return make_point_contents(std::move(vertices), options, empty_names);
}

FileContents read_by_format(const Source& source, const FileOptions& options) {
  const FormatDescription description = identify_format(source);
  switch (description.format) {
    case FileFormat::npy:
      return make_array_contents(read_npy(source), options);
    case FileFormat::npz:
      return read_npz(source, options);
    case FileFormat::png:
    case FileFormat::tiff:
      return read_image_file(source, options);
    case FileFormat::fcs:
      return read_cytometry(source, options);
    case FileFormat::off:
      return make_vertex_contents(read_off(source), options);
    case FileFormat::pers:
      return make_diagram_contents(read_pers(source), options);
    case FileFormat::table:
      break;
    default:
      if (options.uses_format_1_rules) break;  // format 1 read any other text file as a table
      if (description.format != FileFormat::obj)
        throw InputError(description.format_error_message());
      return make_vertex_contents(read_obj(source), options);
  }
  // GUDHI's files often have no extension.
  const bool is_pers = source.get_extension().empty() && options.kind == Kind::diagram;
  return is_pers ? make_diagram_contents(read_pers(source), options) : read_table(source, options);
}

}  // namespace

FileContents make_diagram_contents(const Measure& bars, const FileOptions& options) {
  FileContents contents;
  for (auto& [name, diagram] :
       split_diagrams(bars, options.unit == "squared_radius", options.infinite_death)) {
    contents.channels.push_back(make_imported_diagram_channel(name, options));
    contents.item.set(name, std::move(diagram));
  }
  return contents;
}

ColumnSelection select_columns_by_kind(Kind kind, const StringVector& columns,
                                       const std::vector<bool>& is_candidate,
                                       const ColumnOptions& column_options) {
  return kind == Kind::diagram ? select_bar_columns(columns, is_candidate, column_options)
                               : select_columns(columns, is_candidate, column_options);
}

FileContents make_array_contents(Image array, const FileOptions& options) {
  const Kind kind = options.kind.value_or(Kind::cloud);
  if (kind == Kind::image)
    return make_single_channel_contents(kind, validate_image(std::move(array)));
  if (kind == Kind::distances)
    return make_single_channel_contents(kind, parse_distance_matrix(array));
  if (kind == Kind::graph) return make_single_channel_contents(kind, parse_adjacency_matrix(array));
  // giotto-tda returns a single diagram as a batch of size 1.
  if (kind == Kind::diagram && array.shape.size() == 3 && array.shape[0] == 1)
    array.shape.erase(array.shape.begin());
  if (kind == Kind::diagram && array.values.empty() && array.shape.size() == 1) return {};
  const size_t column_count = array.shape.size() == 2 ? array.shape[1] : 1;
  if (array.shape.empty() || array.shape.size() > 2 || column_count == 0 ||
      column_count > max_column_count) {
    throw InputError(
        "expected an array of points x coordinates, found one of {}; for a volume, set `kind: "
        "image`",
        format_shape(array.shape));
  }
  return make_point_contents(counting_measure(column_count, std::move(array.values)), options,
                             StringVector(column_count));
}

FileContents make_point_contents(Measure table, const FileOptions& options,
                                 const StringVector& columns) {
  const Kind kind =
      options.kind.value_or(has_diagram_columns(columns) ? Kind::diagram : Kind::cloud);
  const ColumnSelection selection =
      select_columns_by_kind(kind, columns, std::vector(columns.size(), true), options.columns);
  FileContents contents =
      make_table_contents(kind, selection.apply(std::move(table)), selection, options);
  contents.column_labels = get_column_labels(columns, selection);
  return contents;
}

FileContents read_data_file(const std::filesystem::path& file, const FileOptions& options) {
  Source source = resolve_source(file);
  source.encoding = options.encoding;
  return run_with_source_context(source, [&] { return read_by_format(source, options); });
}

Channel make_imported_diagram_channel(std::string name, const FileOptions& options) {
  Channel channel = make_diagram_channel(
      std::move(name), options.unit == "squared_radius" ? "radius" : options.unit);
  channel.homology_dimension = parse_homology_dimension(channel.name);
  return channel;
}

bool has_item_format(const Source& source) {
  return identify_format(source).format != FileFormat::table;
}

std::string get_default_channel_name(Kind kind) {
  return kind == Kind::cloud ? "points" : std::string(to_string(kind));
}

}  // namespace ballast
